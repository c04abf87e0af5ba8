"""Writing tables into an Excel file, so that text stays text and nothing is dropped unseen."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

MAX_ROWS = 1_048_576
MAX_CHARACTERS = 32_767

_LINE = 15  # points
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {"indent": 1},
    "wrapped": {"text_wrap": True, "indent": 1},
    "strong": {"bold": True, "text_wrap": True, "indent": 1},
    "count": {"num_format": "#,##0"},
    "number": {"num_format": "0", "align": "left", "indent": 1},
    "decimal": {"num_format": "0.00"},
    "percent": {"num_format": "0.0%"},
    "change": {"num_format": "+0.0%;-0.0%;0.0%"},
    "letters": {"font_color": "#c8642b", "bold": True, "font_size": 9, "text_wrap": True},
    "title": {"bold": True, "font_size": 14},
    "note": {"font_color": "#5a6573", "text_wrap": True},
    "section": {"bold": True, "bg_color": "#e8eef3"},
    "head": {
        "bold": True,
        "font_color": "#ffffff",
        "bg_color": "#1f5f87",
        "text_wrap": True,
        "valign": "bottom",
        "indent": 1,
    },
}
_STYLES["head right"] = _STYLES["head"] | {"align": "right", "indent": 0}
_RULED = {"valign": "top", "bottom": 1, "bottom_color": "#e0e4e9"}
_RIGHT = ("count", "decimal", "percent", "change")


class Column(NamedTuple):
    heading: str
    style: str = "plain"
    width: float = 12


class Styled(NamedTuple):
    """A cell whose style is not its column's."""

    value: object
    style: str


class Book:
    def __init__(self, workbook: Workbook) -> None:
        self._workbook = workbook
        self._formats = {
            name: workbook.add_format(({"valign": "top"} if name in ("title", "note") else _RULED) | own)
            for name, own in _STYLES.items()
        }

    def table(
        self,
        name: str,
        columns: Sequence[Column],
        rows: Iterable[Sequence[object]],
        title: str = "",
        note: str = "",
        frozen: int = 1,
    ) -> None:
        """The header and the first `frozen` columns stay in view. Rows past the limit get a new sheet."""
        sheet, place, sheets = *self._sheet(name, columns, title, note, frozen), 1
        for row in rows:
            if place == MAX_ROWS:
                sheets += 1
                sheet, place = self._sheet(f"{name} {sheets}", columns, title, note, frozen)
            lines = 1
            for number, (cell, column) in enumerate(zip(row, columns, strict=False)):
                value, style = cell if isinstance(cell, Styled) else (cell, column.style)
                self._write(sheet, place, number, value, style)
                if isinstance(value, str) and "text_wrap" in _STYLES[style]:
                    lines = max(lines, _lines(value, column.width))
            # Programs differ in whether they fit a row to its text, and one text could fill the screen.
            sheet.set_row(place, min(_LINE * lines + 1, 409))
            place += 1

    def _sheet(
        self, name: str, columns: Sequence[Column], title: str, note: str, frozen: int
    ) -> tuple[Any, int]:
        sheet, top = self._workbook.add_worksheet(name), 3 if title else 0
        for number, column in enumerate(columns):
            sheet.set_column(number, number, column.width)
        if title:
            sheet.hide_gridlines(2)
            self._write(sheet, 0, 0, title, "title")
            last = max(
                sum(width < 130 for width in pd.Series([one.width for one in columns]).cumsum()) - 1, 1
            )
            sheet.set_row(1, _LINE * _lines(note, sum(one.width for one in columns[: last + 1])) + 1)
            sheet.merge_range(1, 0, 1, last, "", self._formats["note"])
            self._write(sheet, 1, 0, note, "note")
        else:
            sheet.autofilter(0, 0, MAX_ROWS - 1, len(columns) - 1)
        sheet.set_row(top, _LINE * max(_lines(one.heading, one.width - 2) for one in columns) + 3)
        for number, column in enumerate(columns):
            self._write(
                sheet, top, number, column.heading, "head right" if column.style in _RIGHT else "head"
            )
        sheet.freeze_panes(top + 1, frozen)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(top)
        return sheet, top + 1

    def _write(self, sheet: Any, row: int, column: int, value: object, style: str) -> None:
        if isinstance(value, str) and value:
            text = fitting(value, "")
            # XlsxWriter takes a string in these tags for markup of its own.
            text += " " * (text.startswith("<r>") and text.endswith("</r>"))
            sheet.write_string(row, column, text, self._formats[style])
        elif isinstance(value, str) or pd.isna(value):
            sheet.write_blank(row, column, None, self._formats[style])
        else:
            sheet.write_number(row, column, float(value), self._formats[style])  # type: ignore[arg-type]


@contextmanager
def new_book(path: Path) -> Iterator[Book]:
    """The file is signed in its archive's comment, for `was_changed`."""
    try:
        with Workbook(path, {"constant_memory": True, "use_zip64": True}) as workbook:
            workbook.set_properties({"created": datetime(1980, 1, 1)})  # the same run gives the same file
            yield Book(workbook)
    except FileCreateError as error:
        raise error.args[0] from None  # the system's own error, such as a full disk
    with ZipFile(path, "a") as archive:
        archive.comment = _signature(archive)


def was_changed(path: Path) -> bool:
    """Whether the file is other than `new_book` left it, as it is once a person has saved it."""
    try:
        with ZipFile(path) as archive:
            return archive.comment != _signature(archive)
    except BadZipFile:
        return True


def fitting(text: str, whole: str) -> str:
    """The text if a cell can hold it. Otherwise its start, marked at both ends with where the `whole` is."""
    units = text.encode("utf-16-le", "replace")  # Excel counts an emoji as two
    if len(units) < 2 * MAX_CHARACTERS:
        return units.decode("utf-16-le")
    start, end = "[Cut short] ", f" … [Cut: the text has {len(text):,} characters.{whole and ' '}{whole}]"
    return start + units[: 2 * (MAX_CHARACTERS - 1 - len(start + end))].decode("utf-16-le", "ignore") + end


def _lines(text: str, width: float) -> int:
    return int(len(text) // (width - 1)) + 1


def _signature(archive: ZipFile) -> bytes:
    parts = repr([(part.filename, part.CRC) for part in archive.infolist()])
    return hashlib.sha256(parts.encode()).hexdigest().encode()
