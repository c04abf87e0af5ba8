"""What a fitted topic model remembers of its training data, so that it prepares new data in the same way."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lightning_topics.text.coding import Column, encode_metadata
from lightning_topics.text.counts import as_counts, as_texts, in_vocabulary_order
from lightning_topics.text.passages import split_passages
from lightning_topics.text.tokenizer import OwnTokenizer, Tokenize, Tokenizer, as_tokenizer
from lightning_topics.text.vocabulary import count_words


@dataclass(frozen=True)
class Preprocessing:
    """From texts or a table to a model's inputs.

    Attributes:
        tokenizer: with its stop words, its phrases and the version of its rules.
        text_column: one name, or several whose texts are joined.
        num_documents: training documents that have a known word.
        columns: the label, then prior covariates, then topic covariates.
        decimal: the decimal mark of covariates, if one was stated.
        passage_words: the length of the passages that the training texts were split into; 0 for none.
    """

    vocabulary: list[str]
    tokenizer: Tokenizer
    text_column: str | list[str]
    num_documents: int
    columns: list[Column]
    decimal: str | None = None
    passage_words: int = 0

    def __post_init__(self) -> None:
        vars(self)["tokenizer"] = as_tokenizer(self.tokenizer)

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

    def passages(self, texts: Sequence[str]) -> pd.DataFrame:
        """Columns `document` (a position in `texts`) and `text`, split as the training texts were."""
        return split_passages(texts, self.passage_words, self.tokenizer.rules)

    def with_tokenizer(self, function: Tokenize | None) -> Self:
        """With the user's own tokenizer, which no file can hold. The stored lists of words apply after it."""
        if function is None:
            return self
        tokenizer = as_tokenizer(function)
        if isinstance(tokenizer, OwnTokenizer) and isinstance(self.tokenizer, OwnTokenizer):
            tokenizer = OwnTokenizer(tokenizer.function, **self.tokenizer.settings())
        return replace(self, tokenizer=tokenizer)

    def to_dict(self) -> dict[str, Any]:
        """As builtins, which a checkpoint can hold."""
        return vars(self) | {
            "tokenizer": self.tokenizer.settings(),
            "own_tokenizer": isinstance(self.tokenizer, OwnTokenizer),
            "columns": [asdict(column) for column in self.columns],
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any], tokenizer: Tokenize | None = None) -> Self:
        """The inverse of `to_dict`. `tokenizer` stands in for the user's own."""
        fields: dict[str, Any] = stored | {"columns": [Column(**column) for column in stored["columns"]]}
        settings = fields.pop("tokenizer")
        if not fields.pop("own_tokenizer"):
            return cls(**fields, tokenizer=Tokenizer(**settings))
        return cls(**fields, tokenizer=OwnTokenizer(None, **settings)).with_tokenizer(tokenizer)
