"""Tables that open safely in a spreadsheet."""

import os
from collections.abc import Iterable

import numpy as np
import pandas as pd
import regex

from lightning_topics.storage.files import written_whole

_FORMULA = regex.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = regex.compile(r"\s*[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?%?\s*")


def write_csv(tables: pd.DataFrame | Iterable[pd.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write a table or its chunks, whole or not at all. Text that looks like a formula gets an apostrophe."""
    chunks = [tables] if isinstance(tables, pd.DataFrame) else tables
    with (
        written_whole(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        for number, table in enumerate(chunks):
            table = table.apply(_as_text_column).rename(columns=_as_text)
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
        return column
    return pd.Series([_as_text(cell) for cell in column], index=column.index, dtype=object)


def _as_text(cell: object) -> object:
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell
