"""The base of the DataModules that feed topic models."""

import warnings
from collections.abc import Iterator
from typing import Any, Protocol, runtime_checkable

import pandas as pd
import scipy.sparse as sp
from lightning.pytorch import LightningDataModule
from lightning.pytorch.utilities import rank_zero_warn

from lightning_topics.data.budget import automatic_batch_size
from lightning_topics.data.loaders import OrderedLoader, ShuffledLoader
from lightning_topics.text.corpus import Corpus, Rows
from lightning_topics.text.schema import Schema
from lightning_topics.text.tokenizer import Tokenizer
from lightning_topics.text.vocabulary import Tokenize

_EVALUATION_BATCH = 1024


@runtime_checkable
class Reader(Protocol):
    """A topic model, as far as its data needs to know it."""

    schema: Schema | None
    tokenizer: Tokenize | None
    seed: int


class _NoValidation(list[None]):
    """An empty loader, named so that Lightning's warning about it can be told from others."""


class CorpusDataModule(LightningDataModule):
    """Serves a corpus in sparse batches. A model that is already fitted gets it in its own vocabulary.

    Args:
        batch_size: documents a step in each process. None makes fifty batches an epoch, of 32 to 1,024.
        num_workers: loader processes. Slicing a batch is quick, so they help only beside a GPU.
    """

    tokenizer: Tokenize
    text_column = "text"

    def __init__(self, batch_size: int | None = None, num_workers: int = 0) -> None:
        super().__init__()
        if batch_size is not None and batch_size < 1:
            raise ValueError(f"batch_size={batch_size} must be 1 or more, or None for the automatic size.")
        self.batch_size = batch_size
        self.num_workers = num_workers

    @property
    def corpus(self) -> Corpus:
        """The documents, counted over the vocabulary of their own training split."""
        raise NotImplementedError

    def corpus_for(self, vocabulary: list[str], tokenizer: Tokenize | None) -> Corpus:
        """The documents, counted as a fitted model counts them."""
        raise NotImplementedError

    def table_chunks(self) -> Iterator[pd.DataFrame]:
        """The source's rows with all their columns, a few thousand at a time."""
        raise NotImplementedError

    @property
    def vocabulary(self) -> list[str]:
        return self.corpus.vocabulary

    def counts(self, split: str | None = None) -> sp.csr_matrix:
        """(documents, words) counts of "train", "val" or "test"; of every row for None."""
        return self.corpus.rows(split).matrix()

    def rows(self, split: str | None = None) -> Rows:
        """A split as the Trainer's model sees it."""
        model = self._model()
        if model is None or model.schema is None:
            return self.corpus.rows(split)
        return self.corpus_for(model.schema.vocabulary, model.tokenizer).rows(split)

    def training_rows(self) -> Rows:
        """The training documents that have a known word."""
        rows = self.rows("train").without_empty()
        if not len(rows.numbers):
            raise ValueError("There are no documents to train on: none has a word of the vocabulary.")
        return rows

    def schema(self) -> Schema:
        settings = self.tokenizer.settings() if type(self.tokenizer) is Tokenizer else None
        return Schema(self.vocabulary, settings, self.text_column, len(self.training_rows().numbers))

    def train_dataloader(self) -> ShuffledLoader:
        rows, model, trainer = self.training_rows(), self._model(), self.trainer
        return ShuffledLoader(
            rows,
            self.batch_size or automatic_batch_size(len(rows.numbers)),
            seed=model.seed if model else 0,
            position=lambda: trainer.fit_loop.epoch_loop.batch_progress.total.processed if trainer else 0,
            **self._placement(),
        )

    def val_dataloader(self) -> Any:
        rows = self.rows("val")
        if len(rows.numbers):
            return self._ordered(rows)
        if self.trainer and self.trainer.state.fn != "fit":
            raise ValueError("There are no validation documents. Give `val`, or raise `val_fraction`.")
        warnings.filterwarnings("ignore", "Total length of `_NoValidation`")
        return _NoValidation()

    def test_dataloader(self) -> OrderedLoader:
        if len((rows := self.rows("test")).numbers):
            return self._ordered(rows)
        if len((rows := self.rows("val")).numbers):
            rank_zero_warn("There is no test split, so the validation documents are scored in its place.")
            return self._ordered(rows)
        raise ValueError("There are no test documents. Give `test`, or raise `test_fraction`.")

    def predict_dataloader(self) -> OrderedLoader:
        return self._ordered(self.rows())

    def _model(self) -> Reader | None:
        model: object = self.trainer and self.trainer.lightning_module
        return model if isinstance(model, Reader) else None

    def _ordered(self, rows: Rows) -> OrderedLoader:
        return OrderedLoader(rows, self.batch_size or _EVALUATION_BATCH, **self._placement())

    def _placement(self) -> dict[str, Any]:
        if self.trainer is None:
            return {"num_workers": self.num_workers}
        return {
            "num_workers": self.num_workers,
            "rank": self.trainer.global_rank,
            "world_size": self.trainer.world_size,
            "pin_memory": self.trainer.strategy.root_device.type == "cuda",
        }
