"""All that it takes to tag rows as a run does, apart from the run, so that it can go to other machines."""

import os
import pickle
import zlib
from collections.abc import Callable
from copy import copy
from functools import lru_cache
from threading import Lock
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.jobs.fitting.run_model import as_tags
from lightning_topics.jobs.fitting.toning import NewTones
from lightning_topics.jobs.reading.input import clean_texts, is_column, own_vectors
from lightning_topics.jobs.reading.new_rows import Repeats
from lightning_topics.jobs.results import Results, as_results
from lightning_topics.run.coded import NewCodes, stored_coding
from lightning_topics.run.parts import Codes, Run
from lightning_topics.run.tagged import document_columns
from lightning_topics.tables.categories import as_codes
from lightning_topics.tables.columns import find_column
from lightning_topics.tables.lengths import in_chunks
from lightning_topics.tables.readers import texts_of
from lightning_topics.tables.spreadsheet import with_columns
from lightning_topics.tables.token_lists import readable

_SPARK_TYPES = {"int64": "long", "Int64": "long", "float32": "float", "string": "string"}
_ONE_THREAD = Lock()  # a worker's threads share one model, whose tokenizers have state


class RowTagger:
    """Gives rows the columns that documents.csv adds. `model` and `tokenizer` are as in `apply`."""

    def __init__(self, found: Results, model: Any, tokenizer: Any) -> None:
        run = found.run
        self.model = found.model.load(run, model=model, tokenizer=tokenizer)
        self.repeats, self.place, self.names = Repeats(run), found.tables.contents.placer(), found.names
        self.codes, self.guess = NewCodes(run) if run.codes.coder else None, run.columns.guess
        self.tones = NewTones(run) if run.has_tone else None

    def __call__(
        self, table: pd.DataFrame, texts: list[str], embeddings: Any, copies: Any = False, start: int = 0
    ) -> pd.DataFrame:
        """`copies` are rows to set aside as duplicates, and `start` is the position of the first row."""
        rows, named = self.repeats.among(texts), table.rename(columns=str)
        answered = ~rows["placeholder"].to_numpy()
        tags = as_tags(self.model, self.model.tag(texts, embeddings), answered)
        rows = rows.assign(
            known_words=tags.known_words, placed=tags.placed, duplicate=rows["duplicate"] | copies
        )
        rows.index += start
        answers = pd.DataFrame()
        if self.codes:
            guess = is_column(named, self.guess) and find_column(named.columns, str(self.guess))
            guesses = as_codes(named[guess])[0] if guess else None
            answers = stored_coding(self.codes(tags, texts, guesses), Codes()).answers
        tones = self.tones(tags, pd.Series(texts).map(readable)).passages if self.tones else None
        placement = self.place(tags, answered)
        return document_columns(rows, placement, self.names, self.repeats.dropping, answers, tones=tones)


class Tagger:
    """A function from a DataFrame to that of `apply`, for the workers of Dask, Spark or any other pool.

    It holds the run's model and edits as they are now, and needs neither its folder nor its texts. Each
    process unpacks it once. No partition sees another, so there is no `row`, and no row is a duplicate.

    Args:
        run: what `explore` returned, or the folder that it wrote.
        text_column: where it differs from the run's.
        model: your own model's class, if the run used one. Likewise `tokenizer`.
        embeddings: your own function, the column of vectors, or the encoder's folder on every machine.
    """

    def __init__(
        self,
        run: Results | str | os.PathLike[str],
        *,
        text_column: str | list[str] | None = None,
        model: Any = None,
        tokenizer: Callable[[str], list[str]] | None = None,
        embeddings: Any = None,
    ) -> None:
        found = as_results(run)
        named = isinstance(embeddings, str | os.PathLike) and not str(embeddings).endswith(".npy")
        if not (embeddings is None or callable(embeddings) or named):
            raise InputError("Vectors must travel with their rows. Put them in a column, and give its name.")
        self._columns, self._embeddings = text_columns(found.run, text_column), embeddings
        self._vectors = found.run.columns.vectors
        tagger = RowTagger(found, model, tokenizer)
        tagger.repeats.dropping = False
        # A model that was just fitted on the user's own vectors still has them all as an argument.
        tagger.model = copy(tagger.model).set_params(embeddings=None)
        self._packed = zlib.compress(cloudpickle.dumps(tagger), 1)
        width = tagger.model.model_.vector_width
        blank = tagger(pd.DataFrame(index=[0]), [""], np.zeros((1, width), np.float32) if width else None)
        # A column that is all blank has no type of its own, and every partition must have the same.
        words = [name for name, kind in blank.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]
        self._no_rows = blank[:0].drop(columns="row").astype(dict.fromkeys(words, "string"))

    def __call__(self, table: pd.DataFrame) -> pd.DataFrame:
        """For a table without rows, this is Dask's `meta`."""
        texts_of(table[:0].rename(columns=str), self._columns)  # so that a wrong name is refused at once
        with _ONE_THREAD:
            parts = [self._added(chunk) for chunk in in_chunks(table)]
        return with_columns(table, pd.concat(parts or [self._no_rows]))

    def on_spark(self, table: Any) -> Any:
        """The tagged Spark DataFrame, by way of `mapInPandas`."""
        from pyspark.sql.types import StructType

        schema, own = StructType(), [field.dataType for field in table.schema]
        added = [_SPARK_TYPES[str(kind)] for kind in self._no_rows.dtypes]
        for name, kind in zip(self(pd.DataFrame(columns=table.columns)), own + added, strict=True):
            schema.add(name, kind)
        return table.mapInPandas(lambda parts: map(self, parts), schema)

    def _added(self, table: pd.DataFrame) -> pd.DataFrame:
        named, given = table.rename(columns=str), self._embeddings
        if given is None and self._vectors:
            given = find_column(named.columns, self._vectors)
        added = _unpacked(self._packed)(table, clean_texts(named, self._columns), own_vectors(named, given))
        return added[self._no_rows.columns].astype(self._no_rows.dtypes)


def text_columns(run: Run, text_column: str | list[str] | None) -> list[str]:
    return [text_column] if isinstance(text_column, str) else text_column or run.columns.text


@lru_cache(maxsize=4)
def _unpacked(packed: bytes) -> RowTagger:
    """Dask and Spark unpickle a function anew for each partition."""
    return pickle.loads(zlib.decompress(packed))
