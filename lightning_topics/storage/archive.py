"""Named values in one zip file, as JSON, Parquet and NumPy files. None of them holds pickled code."""

import json
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.sparse as sp

_INDEX = "run.json"


def write_archive(values: Mapping[str, Any], path: Path) -> None:
    plain = {}
    with ZipFile(path, "w") as archive:
        for name, value in values.items():
            if isinstance(value, pd.DataFrame):
                archive.writestr(f"{name}.parquet", _as_parquet(value.rename(columns=str)))
            elif isinstance(value, np.ndarray):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, value, allow_pickle=False)
            elif isinstance(value, dict) and isinstance(next(iter(value.values()), None), np.ndarray):
                np.savez(buffer := BytesIO(), **value)
                archive.writestr(f"{name}.arrays", buffer.getbuffer())
            elif sp.issparse(value):
                sp.save_npz(buffer := BytesIO(), value, compressed=False)
                archive.writestr(f"{name}.npz", buffer.getbuffer())
            else:
                plain[name] = value
        archive.writestr(_INDEX, json.dumps(plain))


def read_archive(path: Path) -> dict[str, Any]:
    readers: dict[str, Any] = {"parquet": _read_parquet, "npy": np.load, "npz": sp.load_npz}
    readers["arrays"] = lambda file: dict(np.load(file))
    with ZipFile(path) as archive:
        values = json.loads(archive.read(_INDEX))
        for member in archive.namelist():
            name, _, suffix = member.rpartition(".")
            if suffix in readers:
                with archive.open(member) as file:  # an array is read straight into its place
                    values[name] = readers[suffix](file if suffix == "npy" else BytesIO(file.read()))
    return values


def read_builtins(path: Path) -> dict[str, Any]:
    """The values that are no table and no array."""
    with ZipFile(path) as archive:
        return json.loads(archive.read(_INDEX))


def _read_parquet(file: BytesIO) -> pd.DataFrame:
    table = pq.read_table(file).combine_chunks()  # or each look at a few rows would join the chunks again
    return table.to_pandas(integer_object_nulls=True)  # as floats, long ids would change


def _as_parquet(table: pd.DataFrame) -> bytes:
    """A column that has no one type, as with numbers among words, is kept as the text that a CSV shows."""
    if content := _parquet(table):
        return content
    for name in table.columns:
        if not _parquet(table[[name]].reset_index(drop=True)):
            table[name] = table[name].astype(object).map(_text, na_action="ignore")
    if not _parquet(table[[]]):
        table.index = table.index.map(_text)
    return table.to_parquet(compression="zstd")


def _parquet(table: pd.DataFrame) -> bytes | None:
    with suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return table.to_parquet(compression="zstd")
    return None


def _text(cell: object) -> str:
    return str(cell).encode(errors="replace").decode()  # JSON can hold half of a surrogate pair
