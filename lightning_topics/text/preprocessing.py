"""The fitted transformer from texts or a table to a model's rows. It holds all that `transform` needs."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch

from lightning_topics.errors import InputError
from lightning_topics.tables.lengths import batched
from lightning_topics.text.corpus.counts import as_counts, as_texts, in_vocabulary_order
from lightning_topics.text.corpus.metadata import Column, encode_metadata
from lightning_topics.text.corpus.splits import Rows
from lightning_topics.text.cutting import clauses_of
from lightning_topics.text.embeddings.vectors import NO_VECTORS_WANTED, Encode, VectorSource
from lightning_topics.text.passages.pieces import Pieces
from lightning_topics.text.words.tokenizer import OwnTokenizer, Tokenize, Tokenizer, as_tokenizer
from lightning_topics.text.words.vocabulary import count_words


@dataclass(frozen=True)
class Preprocessing:
    """From texts or a table to a model's inputs.

    Attributes:
        tokenizer: with its stop words, its phrases and the version of its rules.
        text_column: one name, or several whose texts are joined.
        num_documents: training documents that have a known word.
        columns: the label, then prior covariates, then topic covariates.
        decimal: the decimal mark of covariates, if one was stated.
        passage_words: the length of the passages that texts are cut into; 0 for no such cuts.
        switch_cost: what a change of subject costs, where passages follow the subject; 0 where they do not.
        by_clause: whether each clause gets a topic of its own, in place of both those ways of cutting.
        embeds_pieces: whether each piece of a text is embedded, and not each passage once it is found.
        vectors: where the embeddings come from, if there are any.
    """

    vocabulary: list[str]
    tokenizer: Tokenizer
    text_column: str | list[str]
    num_documents: int
    columns: list[Column]
    decimal: str | None = None
    passage_words: int = 0
    switch_cost: float = 0.0
    by_clause: bool = False
    embeds_pieces: bool = True
    vectors: VectorSource | None = None

    def __post_init__(self) -> None:
        vars(self)["tokenizer"] = as_tokenizer(self.tokenizer)

    @property
    def follows_subjects(self) -> bool:
        """Whether a passage ends where the subject changes."""
        return self.by_clause or self.switch_cost > 0

    def transform(self, documents: Any, embeddings: Any = None, device: torch.device | None = None) -> Rows:
        """Counts, coded covariates and vectors, from texts, a table or counts."""
        if isinstance(documents, Rows):
            return documents
        documents = list(documents) if isinstance(documents, Iterator) else documents
        texts, counts = self.texts(documents), self.count(documents)
        table, size = documents if isinstance(documents, pd.DataFrame) else None, counts.shape[0]
        vectors = self.embed(texts, table, size, embeddings, device)
        return Rows(counts, np.arange(size)).with_inputs(metadata=self.code(table, size), vectors=vectors)

    def embed(
        self,
        texts: Sequence[str] | None,
        table: pd.DataFrame | None,
        rows: int,
        embeddings: Any = None,
        device: torch.device | None = None,
        cache: Path | None = None,
    ) -> np.ndarray | None:
        """(rows, width) pretrained vectors of the texts without their noise, or None without embeddings."""
        if self.vectors is None:
            if embeddings is not None:
                raise InputError(NO_VECTORS_WANTED)
            return None

        def text_chunks() -> Iterator[list[str]]:
            if texts is None:
                raise InputError(
                    "The model was fitted with embeddings. Give it texts, or these counts' `embeddings`."
                )
            cleaned = map(self.tokenizer.clean, texts)
            return batched(map(clauses_of(self.tokenizer).bare, cleaned) if self.by_clause else cleaned)

        tables, device = [] if table is None else [table], device or torch.device("cpu")
        return self.vectors.vectors(embeddings, rows, text_chunks, lambda: tables, device, cache)

    def texts(self, documents: Any) -> list[str] | None:
        """One string a document, or None where `documents` is a matrix of counts."""
        return as_texts(documents, self.text_column)

    def count(self, documents: Any) -> sp.csr_matrix:
        """(documents, words) counts of texts, lists of tokens, a table or counts."""
        if (texts := self.texts(documents)) is None:
            return as_counts(in_vocabulary_order(documents, self.vocabulary), len(self.vocabulary))
        return count_words(texts, self.tokenizer, self.vocabulary)

    def code(self, documents: Any, rows: int) -> np.ndarray | None:
        """(rows, width) coded columns, with no label. Unless `documents` is a table, all are missing."""
        if not self.columns:
            return None
        if not isinstance(documents, pd.DataFrame):
            documents = pd.DataFrame(
                index=range(rows), columns=list({column.name for column in self.columns})
            )
        return encode_metadata(documents, self.columns, decimal=self.decimal)

    def in_pieces(
        self, documents: Any, embeddings: Any = None, device: torch.device | None = None
    ) -> tuple[Pieces, Rows]:
        """As `transform`, with a row for each piece of each text. Counts and own vectors stay whole."""
        texts, source = self.texts(documents), self.vectors
        table = documents if isinstance(documents, pd.DataFrame) else pd.DataFrame()
        whole = source is not None and source.with_argument(embeddings, lambda: table.columns).encoder is None
        if texts is None or whole or not (self.follows_subjects or self.passage_words):
            rows = self.transform(documents, embeddings, device)
            return Pieces.whole(texts or [""] * len(rows.numbers))._replace(owners=rows.numbers), rows
        pieces = self.cut(list(map(self.tokenizer.cleaner.blanked, texts)))
        counts = count_words(pieces.texts, self.tokenizer, self.vocabulary)
        later = source is not None and not self.embeds_pieces
        vectors = None if later else self.embed(pieces.texts, None, counts.shape[0], embeddings, device)
        metadata = self.code(documents, len(texts))
        rows = Rows(counts, np.arange(counts.shape[0])).with_inputs(vectors=vectors)
        return pieces, rows.with_inputs(metadata=None if metadata is None else metadata[pieces.owners])

    def cut(self, texts: Sequence[str]) -> Pieces:
        """The pieces of texts that the cleaner has `blanked`."""
        if self.by_clause:
            return Pieces.by_clause(texts, clauses_of(self.tokenizer))
        if self.switch_cost:
            return Pieces.by_sentence(texts)
        return Pieces.by_length(texts, self.passage_words, self.tokenizer.rules)

    def with_tokenizer(self, function: Tokenize | None) -> Self:
        """With the user's own tokenizer, which no file can hold. The stored lists of words apply after it."""
        if function is None:
            return self
        tokenizer = as_tokenizer(function)
        if isinstance(tokenizer, OwnTokenizer) and isinstance(self.tokenizer, OwnTokenizer):
            tokenizer = OwnTokenizer(tokenizer.function, **self.tokenizer.settings())
        return replace(self, tokenizer=tokenizer)

    def with_encoder(self, embeddings: Any) -> Self:
        """With the function, name or folder that is to embed new texts. None changes nothing."""
        if embeddings is None:
            return self
        if self.vectors is None:
            raise InputError(NO_VECTORS_WANTED)
        return replace(self, vectors=self.vectors.with_encoder(embeddings))

    def to_dict(self) -> dict[str, Any]:
        """As builtins, which a checkpoint can hold."""
        return vars(self) | {
            "tokenizer": self.tokenizer.settings(),
            "own_tokenizer": isinstance(self.tokenizer, OwnTokenizer),
            "columns": [asdict(column) for column in self.columns],
            "vectors": self.vectors and self.vectors.to_dict(),
        }

    @classmethod
    def from_dict(
        cls, stored: dict[str, Any], tokenizer: Tokenize | None = None, encoder: Encode | None = None
    ) -> Self:
        """The inverse of `to_dict`. `tokenizer` and `encoder` stand in for the user's own."""
        fields: dict[str, Any] = stored | {"columns": [Column(**column) for column in stored["columns"]]}
        settings = fields.pop("tokenizer")
        if fields.get("vectors"):
            fields["vectors"] = VectorSource.from_dict(fields["vectors"], encoder)
        if not fields.pop("own_tokenizer"):
            return cls(**fields, tokenizer=Tokenizer(**settings))
        return cls(**fields, tokenizer=OwnTokenizer(None, **settings)).with_tokenizer(tokenizer)
