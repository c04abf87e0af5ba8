"""`TextDataModule`'s arguments, applied to texts that are already in memory."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch

from lightning_topics.data.text import TextDataModule
from lightning_topics.errors import InputError
from lightning_topics.tables.readers import is_table, read_texts
from lightning_topics.text.corpus.counts import as_texts
from lightning_topics.text.corpus.metadata import Column, encode_metadata
from lightning_topics.text.corpus.splits import TRAIN
from lightning_topics.text.embeddings.vectors import VectorSource
from lightning_topics.text.options import TextOptions
from lightning_topics.text.prepared import Prepared


class Texts(NamedTuple):
    texts: list[str]
    column: str | list[str]
    table: pd.DataFrame  # its other columns may be covariates or vectors


class TextArguments:
    """A `TextDataModule` without a source checks and holds them, so that they are declared once."""

    def __init__(self, given: dict[str, Any]) -> None:
        self._given: dict[str, Any] = {"val_fraction": 0.0, "max_words": TextOptions.max_words} | given
        self.embeddings = given.get("embeddings")
        self.loading = {name: given[name] for name in ("batch_size", "num_workers") if name in given}

    def texts_of(self, X: Any) -> Texts | None:
        """None where X is a matrix of counts."""
        column, table = self._given.get("text_column"), pd.DataFrame()
        numbers = isinstance(X, pd.DataFrame) and all(map(pd.api.types.is_numeric_dtype, X.dtypes))
        if is_table(X) and not numbers and not (isinstance(X, pd.DataFrame) and X.shape[1] == 1):
            names, table = read_texts(X, column)
            X, column = table, names[0] if len(names) == 1 else names
        texts = as_texts(X, column or "text")
        return None if texts is None else Texts(texts, column or "text", table)

    def prepared(
        self,
        texts: Texts,
        keywords: Sequence[str],
        learned: np.ndarray | None,
        passage_words: int | None,
        accelerator: str,
    ) -> Prepared:
        data, table = TextDataModule([], **self._given), texts.table
        if passage_words is not None and passage_words < 0:
            raise InputError(f"passage_words={passage_words} must be 0 or more, or None.")
        if learned is None:
            learned = data.assign_splits(np.array([bool(text.strip()) for text in texts.texts])) == TRAIN
        source = None if self.embeddings is None else VectorSource.of(self.embeddings, lambda: table.columns)
        if data.roles or (source and not source.encoder):
            if passage_words:
                raise InputError(
                    "Vectors, labels and covariates are of whole texts. Leave passage_words out."
                )
            passage_words = 0
        prepared = Prepared.from_texts(texts.texts, data.options, keywords, learned, passage_words)
        schema, rows = replace(prepared.schema, text_column=texts.column, decimal=data.decimal), prepared.rows
        if data.roles:
            training = np.flatnonzero(learned & (rows.lengths() > 0))
            columns = [Column.fit(table, *role, training, data.decimal, data.missing) for role in data.roles]
            schema = replace(schema, columns=columns)
            labelled = encode_metadata(table, columns, training, data.decimal)
            rows = rows.with_inputs(metadata=schema.code(table, len(table)), labelled=labelled)
        prepared = replace(prepared, schema=schema, rows=rows)
        if source is None:
            return prepared
        return prepared.embedded(source, self.embeddings, table, _device(accelerator), data.cache_dir)


def _device(accelerator: str) -> torch.device:
    if accelerator in ("cuda", "gpu", "auto") and torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if accelerator != "cpu" and torch.backends.mps.is_available() else "cpu")
