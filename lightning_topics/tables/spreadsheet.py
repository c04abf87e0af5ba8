"""Tables that open safely in a spreadsheet."""

import codecs
import json
import os
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lightning_topics.storage.files import written_whole
from lightning_topics.tables.bulk import as_bytes, as_strings, in_threads, side_by_side
from lightning_topics.tables.lengths import in_chunks

_FORMULA = r"^(?:[\t\r]|[\s\pZ\pC]*[=+\-@])"
_NUMBER = r"^\s*[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?%?\s*$"


def write_csv(tables: pd.DataFrame | Iterable[pd.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write a table or its chunks, whole or not at all. Text that looks like a formula gets an apostrophe.

    The byte-order mark makes Excel read the file as UTF-8. Vectors, lists and records are written as JSON.
    """
    chunks = [tables] if isinstance(tables, pd.DataFrame) else tables
    with written_whole(path) as draft, draft.open("wb") as file:
        file.write(codecs.BOM_UTF8)
        for number, table in enumerate(chunks):
            if number == 0:
                file.write(_lines(pd.DataFrame([list(table.columns)], dtype=object)))
            file.writelines(in_threads(_lines, in_chunks(table)))


def with_proportions(table: pd.DataFrame, known_words: np.ndarray, proportions: np.ndarray) -> pd.DataFrame:
    """The table, then `known_words`, `topic_0`, `topic_1`, …."""
    added = pd.DataFrame(proportions, index=table.index).add_prefix("topic_")
    added.insert(0, "known_words", pd.to_numeric(np.ravel(known_words), downcast="integer"))
    return with_columns(table, added)


def with_columns(table: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """The table, then `added`, row by row. An own column with an added one's name gains "input_"."""

    def free(name: str) -> str:
        return free(f"input_{name}") if name in added or name in table else name

    clashes = {name: free(name) for name in table if name in added}
    return pd.concat([table.rename(columns=clashes), added.set_axis(table.index)], axis=1)


def _lines(table: pd.DataFrame) -> bytes:
    """By whole columns, as pandas's writer is several times slower, and Arrow's quotes every string."""
    if not table.shape[1]:
        return b""
    lines = side_by_side(*(_cells(column).fill_null("") for _, column in table.items()), between=",")
    if table.shape[1] == 1:  # an empty line would be no row
        lines = pc.replace_substring_regex(lines, "^$", '""')
    return as_bytes(side_by_side(lines, "\r\n"))


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype == np.float32 or (column.dtype.kind in "iu" and not hasattr(column, "sparse")):
        cells = pa.array(column, from_pandas=True).cast(pa.large_string())
        if column.dtype != np.float32 or not (whole := (values := column.to_numpy()) == values.round()).any():
            return cells
        with_point = pc.replace_substring_regex(cells.filter(whole), r"^-?\d+$", r"\0.0")
        return pc.replace_with_mask(cells, whole, with_point)
    held = as_bytes(cells := _strings(column))  # most columns need neither step, which one search shows
    if not pd.api.types.is_numeric_dtype(column) and any(mark in held for mark in b"=+-@\t\r"):
        runs = pc.match_substring_regex(cells, _FORMULA)
        if pc.any(runs).as_py():
            runs = pc.and_not(runs, pc.match_substring_regex(cells, _NUMBER))
            cells = pc.if_else(runs, side_by_side("'", cells), cells)
    if any(mark in held for mark in b'",\r\n'):
        quoted = side_by_side('"', pc.replace_substring(cells, '"', '""') if b'"' in held else cells, '"')
        cells = pc.if_else(pc.match_substring_regex(cells, '[",\r\n]'), quoted, cells)
    return cells


def _strings(column: pd.Series) -> pa.Array:
    values = column if column.dtype.type is str else column.astype(object)
    with suppress(pa.ArrowException, UnicodeError):  # JSON can hold half of a surrogate pair
        return as_strings(values)
    texts = [_as_text(value).encode(errors="replace") for value in np.where(pd.isna(values), "", values)]
    return pa.array(texts, pa.large_string())


def _as_text(cell: object) -> str:
    if isinstance(cell, np.ndarray | list | dict):
        return json.dumps(cell, ensure_ascii=False, default=_plain)
    return str(cell)


def _plain(value: object) -> object:
    """What JSON lacks. A short float keeps its own few digits."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufOU":
        return (value.astype(str).astype(float) if value.dtype == np.float32 else value).tolist()
    return str(value)
