"""Rows that a fitted preprocessing has already made."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.tables.lengths import batched
from lightning_topics.text.corpus.splits import Rows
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

    def schema(self) -> Preprocessing:
        return replace(self._schema, num_documents=len(self.training_rows().numbers))

    def text_chunks(self) -> Iterator[list[str]]:
        return batched(texts) if any(texts := self._texts()) else super().text_chunks()

    def _rows(self, split: str | None, training: bool) -> Rows:
        if training:
            return self._all.without_empty().with_inputs(metadata=self._all.inputs.get("labelled"))
        return {None: self._all, "train": self._grouped}.get(split, self._all._replace(numbers=np.arange(0)))
