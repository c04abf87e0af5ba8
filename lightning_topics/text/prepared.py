"""Fitting the preprocessing to texts in memory, and choosing what a model learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch

from lightning_topics.errors import InputError
from lightning_topics.functional.segments import coherence, summing
from lightning_topics.progress import tracked
from lightning_topics.tables.lengths import CHUNK_CHARACTERS, CHUNK_ROWS, batched
from lightning_topics.text.corpus.splits import Rows
from lightning_topics.text.cutting import clauses_of, lists_subjects, under_stock_headings
from lightning_topics.text.embeddings.vectors import VectorSource
from lightning_topics.text.options import TextOptions
from lightning_topics.text.passages.by_length import mostly_long
from lightning_topics.text.passages.pieces import Pieces
from lightning_topics.text.preprocessing import Preprocessing
from lightning_topics.text.reservoir import sample_texts
from lightning_topics.text.words.tokenizer import Tokenizer
from lightning_topics.text.words.vocabulary import Tally, WordFilter, counts_over
from lightning_topics.text.words.workers import processes_for, tallies_of

# What a change of subject costs, where texts mostly have one, where they are long, and where they are mixed.
_USUAL_COST, _LONG_COST, _MIXED_COST = 0.25, 0.15, 0.08
_MIXED_COHERENCE = 1 / 3  # texts whose sentences have less `coherence` are mixed
# A few texts of many pieces, such as interviews, give too few units to learn from. Each piece is then one.
_FEW_TEXTS, _FEW_UNITS, _MANY_PIECES = 50, 500, 10


@dataclass(frozen=True)
class Prepared:
    """A fitted preprocessing, and the texts that it was fitted to.

    A model first learns from units. They are whole texts where a text mostly has one subject. Elsewhere
    they are clauses, or chunks of a few sentences. Topics would otherwise learn which subjects happen to be
    raised together.
    """

    schema: Preprocessing
    pieces: Pieces
    rows: Rows  # a row for each piece
    units: np.ndarray  # (pieces,) in order
    learned: np.ndarray  # (pieces,) whether the model learns from it
    text_vectors: np.ndarray | None = None  # (texts, width), where it is not the pieces that are embedded

    @classmethod
    def from_counts(cls, schema: Preprocessing, rows: Rows) -> Self:
        numbers = rows.numbers
        return cls(
            schema,
            Pieces.whole([""] * len(numbers))._replace(owners=numbers),
            rows,
            numbers,
            np.ones(len(numbers), bool),
        )

    @classmethod
    def from_texts(
        cls,
        texts: Sequence[str],
        options: TextOptions,
        keywords: Sequence[str] = (),
        learned: np.ndarray | None = None,
        passage_words: int | None = None,
    ) -> Self:
        """Learn the words from the `learned` texts, and count all. Passages follow the subject by default."""
        learner = options.learner
        learned = np.ones(len(texts), bool) if learned is None else learned
        own = list(compress(texts, learned))
        if not own:
            raise InputError("There are no documents to train on.")
        tokenizer = learner.fitted_tokenizer(
            sample_texts(batched(own), learner.sample_characters).texts, keywords
        )
        texts = list(map(tokenizer.cleaner.blanked, texts))
        if passage_words is None and under_stock_headings(own):
            passage_words = 0
        by_clause = passage_words is None and lists_subjects(list(compress(texts, learned)), tokenizer)
        if by_clause:
            pieces = Pieces.by_clause(texts, clauses_of(tokenizer))
            units, cost = np.arange(len(pieces.owners)), 0.0
        elif passage_words is None:
            pieces = Pieces.by_sentence(texts)
            units, cost = (pieces.chunks(), _LONG_COST) if mostly_long(own) else (pieces.owners, _USUAL_COST)
            if len(own) < _FEW_TEXTS and units[-1] < _FEW_UNITS and len(units) >= _MANY_PIECES * len(texts):
                units, cost = np.arange(len(units)), _MIXED_COST
        else:
            pieces = Pieces.by_length(texts, passage_words, tokenizer.rules)
            units, cost = np.arange(len(pieces.owners)), 0.0
        learned = learned[pieces.owners]
        vocabulary, counts = _counted(pieces, units, learned, tokenizer, learner.word_filter(tokenizer))
        if cost == _USUAL_COST and coherence(counts[learned], pieces.owners[learned]) < _MIXED_COHERENCE:
            units, cost = pieces.chunks(), _MIXED_COST
        schema = Preprocessing(
            vocabulary, tokenizer, "text", 0, [], None, passage_words or 0, cost, by_clause
        )
        return cls(schema, pieces, Rows(counts, np.arange(len(units))), units, learned)

    @property
    def in_chunks(self) -> bool:
        """Whether the units are no more than a first guess at the passages."""
        return bool(self.schema.switch_cost) and self.units[-1] > self.pieces.owners[-1]

    def embedded(
        self,
        source: VectorSource,
        embeddings: Any,
        table: pd.DataFrame | None = None,
        device: torch.device | None = None,
        cache: Path | None = None,
    ) -> Self:
        """With pretrained vectors. `embeddings` is needed where `source` has no encoder.

        A text on one subject is embedded whole, which takes less time than its pieces and tells more.
        """
        by_piece = self.in_chunks or not self.schema.switch_cost
        texts = self.pieces.texts if by_piece else self.unit_texts()
        schema = replace(self.schema, vectors=source, embeds_pieces=bool(by_piece))
        vectors = schema.embed(
            texts, table, len(texts), None if source.encoder else embeddings, device, cache
        )
        assert vectors is not None
        schema = replace(schema, vectors=replace(source, width=vectors.shape[1]))
        if by_piece:
            return replace(self, schema=schema, rows=self.rows.with_inputs(vectors=vectors))
        return replace(self, schema=schema, text_vectors=vectors)

    def only(self, kept: np.ndarray) -> Self:
        """The pieces of a mask, with the same preprocessing."""
        if kept.all():
            return self
        units = np.unique(self.units[kept], return_inverse=True)[1]
        vectors = (
            None if self.text_vectors is None else self.text_vectors[np.unique(self.pieces.owners[kept])]
        )
        return type(self)(
            self.schema, self.pieces.only(kept), self.rows.only(kept), units, self.learned[kept], vectors
        )

    def unit_rows(self) -> Rows:
        owners = self.pieces.owners if self.schema.by_clause else None
        return self.rows.joined(self.units).with_inputs(vectors=self.text_vectors, owners=owners)

    def unit_texts(self) -> list[str]:
        return self.pieces.joined(self.units)


def _counted(
    pieces: Pieces, units: np.ndarray, learned: np.ndarray, tokenizer: Tokenizer, words: WordFilter
) -> tuple[list[str], sp.csr_matrix]:
    """The vocabulary of the learned units, and every piece's counts. Each text is tokenised once."""
    before = np.append(0, np.bincount(units, pieces.ends - pieces.starts).cumsum())  # characters
    numbers = units // CHUNK_ROWS + before[units] // CHUNK_CHARACTERS  # of blocks, which part no unit
    edges = np.flatnonzero(np.diff(numbers, prepend=-1)).tolist()
    blocks = [slice(start, end) for start, end in pairwise([*edges, len(units)])]
    processes = processes_for(before[-1])
    counting = tallies_of((list(pieces.at(block)) for block in blocks), tokenizer, processes)
    tallies = [
        tally for _, tally in zip(tracked(blocks, "Counting words", len(blocks) > 10), counting, strict=True)
    ]
    vocabulary = words.choose(
        Tally(tally.words, summing(units[block][kept] - units[block.start]) @ tally.counts[kept])
        for tally, block in zip(tallies, blocks, strict=True)
        if (kept := learned[block]).any()
    )
    return vocabulary, counts_over(vocabulary, tallies)
