"""The base of the DataModules that feed topic models."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from lightning.pytorch import LightningDataModule
from lightning.pytorch.callbacks import BatchSizeFinder
from lightning.pytorch.utilities import rank_zero_info, rank_zero_warn

from lightning_topics.data.loaders import OrderedLoader, ShuffledLoader, batches_done
from lightning_topics.data.run_sizes import FULL_BUDGET, Budget, automatic_batch_size
from lightning_topics.errors import InputError, refuse_idle
from lightning_topics.tables.columns import listing, some_columns
from lightning_topics.tables.numbers import check_decimal
from lightning_topics.text.corpus.metadata import Column, Role, encode_metadata
from lightning_topics.text.corpus.splits import Corpus, Rows
from lightning_topics.text.embeddings.vectors import NO_VECTORS_WANTED, VectorSource
from lightning_topics.text.preprocessing import Preprocessing
from lightning_topics.text.words.tokenizer import Tokenizer
from lightning_topics.text.words.vocabulary import Tokenize

_EVALUATION_BATCH = 1024


class Request(NamedTuple):
    """All that a topic model asks of its data."""

    schema: Preprocessing | None = None  # of a model that is already fitted
    keywords: Sequence[str] = ()  # of its codebook, which every word filter must keep
    seed: int = 0
    budget: Budget = FULL_BUDGET
    inputs: Mapping[str, Any] = {}  # what its parts want in each training batch
    own_inputs: Callable[[Any], Mapping[str, Any]] | None = None  # makes what it wants in every batch


@runtime_checkable
class Requester(Protocol):
    def request(self, metadata: bool) -> Request: ...


class _NoValidation(list[None]):
    """An empty loader, named so that Lightning's warning about it can be told from others."""


class CorpusDataModule(LightningDataModule):
    """Serves a corpus in sparse batches. A model that is already fitted gets it in its own vocabulary.

    Args:
        batch_size: documents a step in each process. None leaves it to the model.
        num_workers: loader processes. Slicing a batch is quick, so they help only beside a GPU.
        label_column: a class that the topics should predict. It is read in training rows only.
        prior_covariates: columns that shift a document's expected topics.
        topic_covariates: columns that shift the words, whatever the topic.
        decimal: the decimal mark of covariates, where 1,234 could be read two ways.
        missing: codes, such as -99, that mark a blank among the covariates.
        embeddings: a vector for each document. Give a sentence-transformers model's Hub name or folder, a
            function from a list of texts to an array, an array or its .npy file, or a column's name.
    """

    tokenizer: Tokenizer
    text_column: str | list[str] = "text"
    cache_dir: Path | None = None

    def __init__(
        self,
        *,
        batch_size: int | None = None,
        num_workers: int = 0,
        label_column: str | None = None,
        prior_covariates: Sequence[str] = (),
        topic_covariates: Sequence[str] = (),
        decimal: str | None = None,
        missing: Sequence[str | int | float] = (),
        embeddings: Any = None,
    ) -> None:
        super().__init__()
        if isinstance(prior_covariates, str) or isinstance(topic_covariates, str):
            raise InputError("prior_covariates and topic_covariates must be lists of column names.")
        if batch_size is not None and batch_size < 1:
            raise InputError(f"batch_size={batch_size} must be 1 or more, or None for the automatic size.")
        check_decimal(decimal)
        self.batch_size, self.decimal, self.missing = batch_size, decimal, missing
        self.num_workers = num_workers
        self.roles: list[tuple[str, Role]] = [(label_column, "label")] if label_column else []
        self.roles += [(name, "prior") for name in prior_covariates]
        self.roles += [(name, "topic") for name in topic_covariates]
        if label_column in (*prior_covariates, *topic_covariates):
            raise InputError(
                f"{label_column!r} is both the label and a covariate, so it would predict itself."
            )
        refuse_idle({"missing": len(missing) > 0 and not self.roles}, "without a label or covariates")
        self.embeddings = embeddings
        self._vectors: tuple[object, np.ndarray] | None = None
        self._inputs: tuple[object, Mapping[str, Any]] = None, {}
        self._tables: dict[tuple[str, ...], pd.DataFrame] = {}

    @property
    def corpus(self) -> Corpus:
        """The documents, counted over the vocabulary of their own training split."""
        raise NotImplementedError

    def corpus_for(self, vocabulary: list[str], tokenizer: Tokenize | None) -> Corpus:
        """The documents, counted as a fitted model counts them."""
        raise NotImplementedError

    def text_chunks(self) -> Iterator[list[str]]:
        """Every document in order, a few thousand at a time."""
        raise InputError(f"{type(self).__name__} holds no raw text. Use a TextDataModule.")

    def table_chunks(self) -> Iterator[pd.DataFrame]:
        """The source's rows with all their columns, a few thousand at a time."""
        raise NotImplementedError

    @property
    def vocabulary(self) -> list[str]:
        return self.corpus.vocabulary

    def counts(self, split: str | None = None) -> sp.csr_matrix:
        """(documents, words) counts of "train", "val" or "test"; of every row for None."""
        return self.corpus.rows(split).matrix()

    def column(self, name: str, split: str | None = None) -> np.ndarray:
        """One of the source's columns, for the rows of `counts(split)`."""
        return self._table([name]).iloc[self.corpus.rows(split).numbers, 0].to_numpy()

    def rows(self, split: str | None = None) -> Rows:
        """A split as the Trainer's model sees it, with covariates and without labels."""
        return self._rows(split, training=False).with_inputs(**self._model_inputs())

    def training_rows(self) -> Rows:
        """The training documents that have a known word, with their labels and the model's own inputs."""
        rows = self._rows("train", training=True)
        if not len(rows.numbers):
            raise InputError("There are no documents to train on: none has a word of the vocabulary.")
        return rows.with_inputs(**{**self._model_inputs(), **self.request().inputs})

    def request(self) -> Request:
        """That of the Trainer's model."""
        model: object = self.trainer and self.trainer.lightning_module
        return model.request(bool(self.roles)) if isinstance(model, Requester) else Request()

    def schema(self) -> Preprocessing:
        """The preprocessing, fitted to the training documents."""
        rows, source = self.training_rows(), None
        if "vectors" in rows.inputs:
            source = replace(self._own_source, width=rows.inputs["vectors"].shape[1])
        words = self.vocabulary, self.tokenizer, self.text_column
        return Preprocessing(*words, len(rows.numbers), self._own_columns, self.decimal, vectors=source)

    def warn_of_new_words(self, vocabulary: Sequence[str]) -> None:
        """Name the commonest words of these documents that a fitted model's vocabulary lacks."""
        try:
            counts, known = self.corpus.rows("train"), set(vocabulary)
        except ValueError:  # too few documents for a vocabulary of their own
            return
        spread = sum(block.getnnz(axis=0) for block in counts.blocks())
        order = np.argsort(-np.ravel(spread), kind="stable")
        if new := [word for column in order if (word := self.vocabulary[column]) not in known]:
            rank_zero_warn(
                f"The fitted model keeps its vocabulary, so it ignores {len(new):,} of these documents' "
                f"{len(order):,} words, such as {listing(new[:10])}. To use them, fit a new model."
            )

    def setup(self, stage: str | None = None) -> None:
        """Read and check the training data. Other stages wait for the checkpoint's vocabulary."""
        if stage in (None, "fit"):
            used, held = len(self.training_rows().numbers), len(self.rows("train").numbers)
            tuned = self.trainer and any(isinstance(one, BatchSizeFinder) for one in self.trainer.callbacks)  # type: ignore[attr-defined]
            if tuned and self.batch_size is None:  # Lightning's search needs a number to start from
                self.batch_size = self._batch_size(used)
            if used < held:
                rank_zero_info(
                    f"{held - used:,} of {held:,} training rows have no known word, and are not used."
                )

    def train_dataloader(self) -> ShuffledLoader:
        rows, trainer = self.training_rows(), self.trainer
        # `overfit_batches` asks for the same batches in each epoch.
        moving = trainer is not None and not trainer.overfit_batches  # type: ignore[attr-defined]
        return ShuffledLoader(
            rows,
            self._batch_size(len(rows.numbers)),
            seed=self.request().seed,
            position=partial(batches_done, trainer) if trainer and moving else int,
            **self._placement(),
        )

    def val_dataloader(self) -> Any:
        rows = self.rows("val")
        if len(rows.numbers):
            return self._ordered(rows)
        if self.trainer and self.trainer.state.fn != "fit":
            raise InputError("There are no validation documents. Give `val`, or raise `val_fraction`.")
        warnings.filterwarnings("ignore", "Total length of `_NoValidation`")
        return _NoValidation()

    def test_dataloader(self) -> OrderedLoader:
        if len((rows := self.rows("test")).numbers):
            return self._ordered(rows)
        if len((rows := self.rows("val")).numbers):
            rank_zero_warn("There is no test split, so the validation documents are scored in its place.")
            return self._ordered(rows)
        raise InputError("There are no test documents. Give `test`, or raise `test_fraction`.")

    def predict_dataloader(self) -> OrderedLoader:
        return self._ordered(self.rows())

    @cached_property
    def _own_columns(self) -> list[Column]:
        if not self.roles:
            return []
        table = self._table([name for name, _ in self.roles])
        training = self.corpus.rows("train").without_empty().numbers
        return [
            Column.fit(table, name, role, training, self.decimal, self.missing) for name, role in self.roles
        ]

    def _rows(self, split: str | None, training: bool) -> Rows:
        if (schema := self.request().schema) is None:
            columns, decimal, rows = self._own_columns, self.decimal, self.corpus.rows(split)
            source, tokenizer = None if self.embeddings is None else self._own_source, self.tokenizer
        else:
            columns, decimal = schema.columns, self.decimal or schema.decimal
            rows = self.corpus_for(schema.vocabulary, schema.tokenizer).rows(split)
            source, tokenizer = schema.vectors, schema.tokenizer
        rows = rows.without_empty() if training else rows
        rows = rows.with_inputs(vectors=self._vectors_for(source, tokenizer, rows.counts.shape[0]))
        if not columns:
            return rows
        table = self._table([column.name for column in columns if training or column.role != "label"])
        labelled = rows.numbers if training else None
        return rows.with_inputs(metadata=encode_metadata(table, columns, labelled, decimal))

    def _model_inputs(self) -> Mapping[str, Any]:
        """The model's own `document_inputs`, made once for each model and vocabulary."""
        if (request := self.request()).own_inputs is None:
            return {}
        key = request.own_inputs, (request.schema or self).vocabulary
        if self._inputs[0] != key:
            self._inputs = key, {}  # the model may ask for the rows while it makes them
            try:
                self._inputs = key, request.own_inputs(self)
            except BaseException:
                self._inputs = None, {}
                raise
        return self._inputs[1]

    @cached_property
    def _own_source(self) -> VectorSource:
        return VectorSource.of(self.embeddings, lambda: self._header)

    @cached_property
    def _header(self) -> pd.Index:
        return next(self.table_chunks()).columns

    def _vectors_for(self, source: VectorSource | None, tokenizer: Tokenizer, rows: int) -> np.ndarray | None:
        """This module's own vectors, or else those that a fitted model's `source` can make."""
        if source is None:
            if self.embeddings is not None:
                raise InputError(NO_VECTORS_WANTED)
            return None
        own = source if source.width is None else source.with_argument(self.embeddings, lambda: self._header)
        if self._vectors is None or self._vectors[0] != (own.encoder, own.column):
            device = self.trainer.strategy.root_device if self.trainer else torch.device("cpu")

            def texts() -> Iterator[list[str]]:
                return (list(map(tokenizer.clean, chunk)) for chunk in self.text_chunks())

            made = source.vectors(self.embeddings, rows, texts, self.table_chunks, device, self.cache_dir)
            self._vectors = (own.encoder, own.column), made
        source.check_width(self._vectors[1])
        return self._vectors[1]

    def _table(self, names: list[str]) -> pd.DataFrame:
        """Only these columns, so that the texts are never all in memory."""
        if (key := tuple(dict.fromkeys(names))) not in self._tables:
            self._tables[key] = some_columns(self.table_chunks(), key)
        return self._tables[key]

    def _batch_size(self, documents: int) -> int:
        return self.batch_size or self.request().budget.batch_size or automatic_batch_size(documents)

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
