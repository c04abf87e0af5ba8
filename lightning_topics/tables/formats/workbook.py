"""Excel and OpenDocument workbooks. Each cell becomes the text that a CSV file would hold."""

import re
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.headers import header_and_body
from lightning_topics.tables.lengths import row_chunks
from lightning_topics.tables.opening import read_as
from lightning_topics.tables.options import Request
from lightning_topics.tables.parts import Part, read_parts

Cells = list[list[Any]]

_CODE_FORMAT = re.compile(r"[0\\ -]*00[0\\ -]*")  # as 00000 for postal codes
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_EXACT = 2**53  # past which a float has lost digits


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    parts = {
        name: _part(rows, hidden, f"sheet {name!r} of {path}", request) for name, rows, hidden in sheets(path)
    }
    return read_parts(parts, "sheet", path, request)


def sheets(path: Path) -> Iterator[tuple[str, Cells, bool]]:
    """Each sheet that has cells: its name, its rows, and whether it is hidden."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with read_as(path, "a workbook"), CalamineWorkbook.from_path(path) as book:
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            ods = path.suffix.lower() == ".ods"
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=not ods)
            if not sheet.start:
                continue
            cells = sheet.to_python(skip_empty_area=False)
            if path.suffix.lower() in (".xlsx", ".xlsm"):
                _restore_codes(cells, path, about.name)
            _fill_merged(
                cells, list(_ods_merges(path, about.name)) if ods else sheet.merged_cell_ranges or []
            )
            first = sheet.start[1]
            rows = [[cell if type(cell) is str else _text(cell) for cell in row[first:]] for row in cells]
            yield about.name, rows, about.visible != SheetVisibleEnum.Visible


def _part(rows: Cells, hidden: bool, where: str, request: Request) -> Part:
    def table() -> tuple[list[str], Iterator[list[str]]]:
        return header_and_body(enumerate(rows, start=1), request, where)

    def chunks() -> Iterator[pd.DataFrame]:
        names, body = table()
        return row_chunks(body, names)

    try:
        names = table()[0]
    except InputError:  # a sheet of notes need not be a table. If it is chosen, it fails then
        names = rows[0]
    return Part(names, sum(len(cell) for row in rows for cell in row), chunks, hidden)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell) if abs(cell) < _EXACT else int(Decimal(repr(cell))))
    return str(cell).removesuffix(" 00:00:00")  # a date is stored as its midnight


def _fill_merged(rows: Cells, ranges: list[Any]) -> None:
    """A merged cell holds for all of its rows. Across columns it stays in the first, as in a CSV file."""
    used = [row.count("") < len(row) for row in rows] if ranges else []
    for (top, left), (bottom, _) in ranges:
        for place in range(top + 1, min(bottom + 1, len(rows))):
            if used[place] and left < len(rows[place]):
                rows[place][left] = rows[top][left]


def _ods_merges(path: Path, sheet: str) -> Iterator[Any]:
    """calamine gives those of Excel's formats only."""
    with zipfile.ZipFile(path) as archive:
        content = archive.read("content.xml")
    tables = ElementTree.fromstring(content).iter(f"{_ODS}table") if b"rows-spanned" in content else ()
    top, own = 0, (table for table in tables if table.get(f"{_ODS}name") == sheet)
    for row in (row for table in own for row in table.iter(f"{_ODS}table-row")):
        left = 0
        for cell in row:
            if rows := cell.get(f"{_ODS}number-rows-spanned"):
                yield (top, left), (top + int(rows) - 1, left)
            left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        top += int(row.get(f"{_ODS}number-rows-repeated", 1))


def _restore_codes(cells: Cells, path: Path, sheet: str) -> None:
    """Put back what calamine drops: the zeros that a format shows, and the last digits of a long id.

    openpyxl has them, but is ten times slower, so it reads only a sheet that may hold such cells.
    """
    with zipfile.ZipFile(path) as archive:
        styles = archive.read("xl/styles.xml").decode() if "xl/styles.xml" in archive.namelist() else ""
    padded = any(map(_CODE_FORMAT.fullmatch, re.findall(r'formatCode="([^"]*)"', styles)))
    if not padded and not any(type(cell) is float and abs(cell) >= _EXACT for row in cells for cell in row):
        return
    from openpyxl import load_workbook

    with path.open("rb") as file:
        stored = load_workbook(file, read_only=True, data_only=True)[sheet]
        for row, own in zip(cells, stored.iter_rows(max_row=len(cells), max_col=len(cells[0])), strict=False):
            for place, cell in enumerate(own):
                if type(cell.value) is int and cell.value >= 0:
                    row[place] = _as_shown(cell.value, cell.number_format)


def _as_shown(number: int, form: str) -> str:
    if not _CODE_FORMAT.fullmatch(form):
        return str(number)
    digits = list(str(number).zfill(form.count("0")))
    shown = [digits.pop() if mark == "0" else mark for mark in reversed(form.replace("\\", ""))]
    return "".join(digits + shown[::-1])
