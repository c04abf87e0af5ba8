"""Parquet and Feather files, and Arrow or polars tables in memory."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from lightning_topics.tables.lengths import CHUNK_ROWS
from lightning_topics.tables.opening import read_as
from lightning_topics.tables.options import Request


def read_parquet(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    import pyarrow.parquet as pq

    with read_as(path, "a Parquet file"), pq.ParquetFile(path) as table:
        yield from frames(table.iter_batches(CHUNK_ROWS))


def read_feather(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    from pyarrow import feather

    with read_as(path, "a Feather file"):
        yield from frames(feather.read_table(path, memory_map=True).to_batches())


def frames(batches: Iterable[pa.RecordBatch]) -> Iterator[pd.DataFrame]:
    """Whole numbers stay whole beside a blank, where pandas would make floats of them and round long ids."""
    for batch in batches:
        # pandas stores an unnamed index as a column of this name. A named one is a column like any other.
        batch = batch.select([n for n, name in enumerate(batch.schema.names) if "__index_level_" not in name])
        for start in range(0, len(batch), CHUNK_ROWS):
            yield batch.slice(start, CHUNK_ROWS).to_pandas(
                ignore_metadata=True, integer_object_nulls=True, types_mapper=_nullable
            )


def _nullable(kind: pa.DataType) -> object:
    if pa.types.is_integer(kind):
        return pd.UInt64Dtype() if kind == pa.uint64() else pd.Int64Dtype()
    return None
