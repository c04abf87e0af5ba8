"""Tables that open safely in a spreadsheet."""

import json
import os
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from lightning_topics.storage.files import written_whole

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?%?\s*")


def write_csv(tables: pd.DataFrame | Iterable[pd.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write a table or its chunks, whole or not at all. Text that looks like a formula gets an apostrophe.

    The byte-order mark makes Excel read the file as UTF-8. Vectors, lists and records are written as JSON.
    """
    chunks = [tables] if isinstance(tables, pd.DataFrame) else tables
    with (
        written_whole(path) as draft,
        draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        for number, table in enumerate(chunks):
            columns = {place: _as_text_column(column) for place, (_, column) in enumerate(table.items())}
            table = pd.DataFrame(columns).set_axis([_as_text(name) for name in table.columns], axis=1)
            # With CRLF as the line end, the writer also quotes a cell that holds a lone CR.
            table.to_csv(file, index=False, header=number == 0, lineterminator="\r\n")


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


def _as_text_column(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.reset_index(drop=True)
    return pd.Series([_as_text(cell) for cell in column.tolist()], dtype=object)


def _as_text(cell: object) -> object:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
    if isinstance(cell, np.ndarray | list | dict):
        return json.dumps(cell, ensure_ascii=False, default=_plain)
    return cell


def _plain(value: object) -> object:
    """What JSON lacks. A short float keeps its own few digits."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufOU":
        return (value.astype(str).astype(float) if value.dtype == np.float32 else value).tolist()
    return str(value)
