"""Rows that a fitted preprocessing has already made."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.errors import InputError
from lightning_topics.tables.lengths import batched
from lightning_topics.text.corpus.splits import TRAIN, Corpus, Rows
from lightning_topics.text.preprocessing import Preprocessing


class RowsDataModule(CorpusDataModule):
    """All the rows are for training. Their input "labelled", if they have one, is the metadata with labels.

    Args:
        texts: gives each row's text, for the parts of a model that read those.
        grouped: the most rows that are grouped into topics when training ends. All are trained on.
    """

    def __init__(
        self,
        schema: Preprocessing,
        rows: Rows,
        texts: Callable[[], list[str]],
        grouped: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._schema, self._all, self._texts = schema, rows, texts
        self._grouped = rows.sample(grouped or len(rows.numbers), np.random.default_rng(0))
        self.roles = [(column.name, column.role) for column in schema.columns]

    @property
    def corpus(self) -> Corpus:
        counts = self._all.counts
        return Corpus(counts, self._schema.vocabulary, np.full(counts.shape[0], TRAIN, np.int8))

    def schema(self) -> Preprocessing:
        return replace(self._schema, num_documents=len(self.training_rows().numbers))

    def text_chunks(self) -> Iterator[list[str]]:
        return batched(texts) if any(texts := self._texts()) else super().text_chunks()

    def _rows(self, split: str | None, training: bool) -> Rows:
        if training:
            return self._all.without_empty().with_inputs(metadata=self._all.inputs.get("labelled"))
        return {None: self._all, "train": self._grouped}.get(split, self._all._replace(numbers=np.arange(0)))


class NewRows(RowsDataModule):
    """The documents that a fitted model is to measure, as its `document_inputs` sees them."""

    def __init__(self, schema: Preprocessing, rows: Rows, texts: Callable[[], list[str]], table: Any) -> None:
        super().__init__(schema, rows, texts)
        self._source = table

    def training_rows(self) -> Rows:
        return self._all

    def text_chunks(self) -> Iterator[list[str]]:
        counts = self._all.counts
        if len(texts := self._texts()) != counts.shape[0] or (counts.nnz and not any(texts)):
            raise InputError("This model's `document_inputs` reads texts. Give it texts, and not counts.")
        return batched(texts)

    def table_chunks(self) -> Iterator[pd.DataFrame]:
        if not isinstance(self._source, pd.DataFrame):
            raise InputError("This model's `document_inputs` reads a table. Give `transform` a DataFrame.")
        return iter([self._source])
