"""The rows of an Excel or OpenDocument workbook."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.delimited import Row, table_fitness


def workbook_rows(path: Path, columns: Sequence[str]) -> list[Row]:
    """Those of the first sheet that has the wanted columns, so that a cover sheet is passed over."""
    if find_spec("python_calamine") is None:
        raise InputError(f"Reading {path} needs the `excel` extra: pip install python-calamine")
    from python_calamine import CalamineError

    best: tuple[tuple[int, bool, bool], list[Row]] = (0, False, False), []
    try:
        with pd.ExcelFile(path, engine="calamine") as book:
            for name in book.sheet_names:
                cells = book.parse(name, header=None, dtype=object, na_filter=False).map(_text)
                rows = list(enumerate(cells.to_numpy().tolist(), start=1))
                found, wide, _ = table_fitness(iter(rows), columns)
                merit = found, wide and not columns, bool(rows)
                best = max(best, (merit, rows), key=lambda pair: pair[0])
                if found == len(columns) and (columns or wide):
                    break
    except CalamineError as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}). Save it again.") from None
    return best[1]


def _text(cell: object) -> str:
    """As a CSV file would hold it. A workbook stores a date as its midnight."""
    if isinstance(cell, str):
        return cell
    return "" if pd.isna(cell) else str(cell).removesuffix(" 00:00:00")
