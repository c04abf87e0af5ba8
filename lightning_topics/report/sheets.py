"""Writing tables into an Excel file, so that text stays text and nothing is dropped unseen."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import pandas as pd
from xlsxwriter import Workbook

from lightning_topics.report.sheet_rows import is_flag, with_rows
from lightning_topics.tables.bulk import meanwhile

MAX_ROWS = 1_048_576
MAX_CHARACTERS = 32_767
SMALL_BASE = 30

_LINE = 15  # points
_LEFT = {"align": "left", "indent": 1}
_FAINT = {"font_color": "#6f7a87", "italic": True}
_COLOURS = ("#2a6f97", "#c8642b", "#3f8a63", "#8a5fa8", "#b08a12")
_CHART_ROWS = 22
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {**_LEFT},
    "wrapped": {"text_wrap": True, **_LEFT},
    "strong": {"bold": True, "text_wrap": True, **_LEFT},
    "count": {"num_format": "#,##0"},
    "number": {"num_format": "0", **_LEFT},
    "as it is": {},
    "decimal": {"num_format": "0.00"},
    "small": {"num_format": "0.000"},
    "percent": {"num_format": "0.0%"},
    "change": {"num_format": "+0.0%;-0.0%;0.0%"},
    "faint percent": {"num_format": "0.0%", **_FAINT},
    "shaded percent": {"num_format": "0.0%", "bg_color": "#fbefe1"},
    "shaded decimal": {"num_format": "0.00", "bg_color": "#fbefe1"},
    "under": {"align": "left", "indent": 3, **_FAINT},
    "over": {"bold": True, "bg_color": "#e8eef3", "align": "center", "left": 5, "left_color": "#ffffff"},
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
        **_LEFT,
    },
}
_STYLES["head right"] = _STYLES["head"] | {"align": "right", "indent": 0}
_RULED = {"valign": "top", "bottom": 1, "bottom_color": "#e0e4e9"}
_RIGHT = ("count", "as it is", "decimal", "small", "percent", "change")


class Column(NamedTuple):
    heading: str
    style: str = "plain"
    width: float = 12


class Styled(NamedTuple):
    """A cell whose style is not its column's."""

    value: object
    style: str


class Chart(NamedTuple):
    kind: str  # "bar" or "line"
    title: str
    table: pd.DataFrame  # a column for each series
    style: str = "percent"


class Book:
    def __init__(self, workbook: Workbook, mask: Callable[[str], str]) -> None:
        """Every string passes through `mask`, but for the cells of a `long_table`."""
        self._workbook, self._mask = workbook, mask
        self.long_tables: dict[str, list[pd.Series]] = {}  # by their sheet's place in the archive
        self._formats = {
            name: workbook.add_format(({"valign": "top"} if name in ("title", "note") else _RULED) | own)
            for name, own in _STYLES.items()
        }

    def table(
        self,
        name: str,
        columns: Sequence[Column],
        rows: Iterable[Sequence[object]],
        title: str,
        note: str = "",
        frozen: int = 1,
        over: Iterable[tuple[int, int, str]] = (),
    ) -> None:
        """A sheet whose header and first `frozen` columns stay in view.

        Each of `over` is a first column, a last one, and a heading that spans them.
        """
        sheet, top = self._sheet(name, columns, title, note, frozen)
        for first, last, heading in over:
            sheet.merge_range(top - 2, first, top - 2, last, "", self._formats["over"])
            self._write(sheet, top - 2, first, heading, "over")
        for place, row in enumerate(rows, top):
            lines = 1
            for number, (cell, column) in enumerate(zip(row, columns, strict=False)):
                value, style = cell if isinstance(cell, Styled) else (cell, column.style)
                self._write(sheet, place, number, value, style)
                if isinstance(value, str) and "text_wrap" in _STYLES[style]:
                    lines = max(lines, _lines(value, column.width))
            # Programs differ in whether they fit a row to its text.
            sheet.set_row(place, min(_LINE * lines + 1, 409))

    def by_columns(
        self, name: str, columns: Mapping[Column, pd.Series], title: str, note: str, frozen: int
    ) -> None:
        """As `table`. A column that has no value is left out."""
        filled = _filled(columns)
        self.table(name, list(filled), zip(*filled.values(), strict=True), title, note, frozen)

    def charts(self, name: str, charts: Sequence[Chart]) -> None:
        """A sheet of charts, each with its numbers at its right."""
        sheet, top, starts = self._workbook.add_worksheet(name), 0, []
        sheet.hide_gridlines(2)
        sheet.set_column_pixels(0, 0, 860)
        sheet.set_column(1, 1, 44)
        sheet.set_column(2, 2 + len(_COLOURS), 18)
        for kind, title, table, style in charts:
            for column, (heading, cells) in enumerate([("", table.index), *table.items()], start=1):
                self._write(sheet, top, column, heading, "head right")
                for row, cell in enumerate(cells, top + 1):
                    self._write(sheet, row, column, cell, style if column > 1 else "plain")
            sheet.set_row(top, _LINE * max(_lines(heading, 16) for heading in table) + 3)
            chart, rows = self._workbook.add_chart({"type": kind}), (top + 1, top + len(table))
            for column, colour in zip(range(2, 2 + table.shape[1]), _COLOURS, strict=False):
                series: dict[str, Any] = {
                    "name": [name, top, column],
                    "categories": [name, rows[0], 1, rows[1], 1],
                }
                series["values"] = [name, rows[0], column, rows[1], column]
                bar = {"fill": {"color": colour}, "gap": 50, "data_labels": {"value": table.shape[1] == 1}}
                line = {"line": {"color": colour, "width": 2}}
                chart.add_series(series | (bar if kind == "bar" else line))
            # XlsxWriter could take a title with a "!" for a formula.
            chart.set_title({"name": self._mask(title)[:250].replace("!", " "), "name_font": {"size": 12}})
            numbers: dict[str, Any] = {
                "num_format": "0%" if style == "percent" else "0.00",
                "line": {"none": True},
            }
            numbers["major_gridlines"] = {"visible": True, "line": {"color": "#e0e4e9"}}
            chart.set_x_axis(numbers if kind == "bar" else {})
            chart.set_y_axis({"reverse": True, "label_position": "low"} if kind == "bar" else numbers)
            chart.set_legend({"position": "bottom", "none": table.shape[1] == 1})
            chart.set_size({"width": 840, "height": 20 * (_CHART_ROWS - 1)})
            sheet.insert_chart(top, 0, chart, {"object_position": 2})
            starts.append(top := top + max(_CHART_ROWS, len(table) + 2))
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_h_pagebreaks(starts[:-1])

    def long_table(self, name: str, columns: Mapping[Column, pd.Series]) -> None:
        """Rows past a sheet's limit go on to further sheets. The caller masks and cuts the texts."""
        columns = _filled(columns)
        cells = list(columns.values())
        for number, start in enumerate(range(0, len(cells[0]), MAX_ROWS - 1), start=1):
            sheet, _ = self._sheet(f"{name} {number}" if start else name, list(columns), "", "", 1)
            for place, column in enumerate(columns):
                sheet.set_column(place, place, column.width, self._formats[column.style])
            own = [column.iloc[start : start + MAX_ROWS - 1] for column in cells]
            sheet.autofilter(0, 0, len(own[0]), len(own) - 1)
            self.long_tables[f"xl/worksheets/sheet{sheet.index + 1}.xml"] = own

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
            text = fitting(self._mask(value), "")
            # XlsxWriter takes a string in these tags for markup of its own.
            text += " " * (text.startswith("<r>") and text.endswith("</r>"))
            sheet.write_string(row, column, text, self._formats[style])
        elif isinstance(value, str) or pd.isna(value):
            sheet.write_blank(row, column, None, self._formats[style])
        else:
            sheet.write_number(row, column, float(value), self._formats[style])  # type: ignore[arg-type]


@contextmanager
def new_book(path: Path, mask: Callable[[str], str], beside: Callable[[], object] = tuple) -> Iterator[Book]:
    """`beside` is other work for this thread, while another writes and compresses the rows."""
    with Workbook(frame := BytesIO(), {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(1980, 1, 1)})  # the same run gives the same file
        yield (book := Book(workbook, mask))
    with meanwhile(partial(_write_file, frame, book, path)):
        beside()


def _write_file(frame: BytesIO, book: Book, path: Path) -> None:
    """It is signed in its archive's comment, for `was_changed`."""
    with ZipFile(frame) as parts, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name in parts.namelist():
            xml, columns = parts.read(name), book.long_tables.get(name, [])
            # A rough bound on the sheet's size. Some programs cannot read ZIP64, so only a huge one gets it.
            size = sum(
                15 * len(own) if is_flag(own) else 100 * len(own) + 2 * own.memory_usage(deep=True)
                for own in columns
            )
            with archive.open(name, "w", force_zip64=size >= 2**31) as part:
                part.writelines(with_rows(xml.decode(), columns) if columns else [xml])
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
    if len(text) < MAX_CHARACTERS / 2 and text.isascii():
        return text
    units = text.encode("utf-16-le", "replace")  # Excel counts an emoji as two
    if len(units) < 2 * MAX_CHARACTERS:
        return units.decode("utf-16-le")
    start, end = "[Cut short] ", f" … [Cut: the text has {len(text):,} characters.{whole and ' '}{whole}]"
    return start + units[: 2 * (MAX_CHARACTERS - 1 - len(start + end))].decode("utf-16-le", "ignore") + end


def _filled(columns: Mapping[Column, pd.Series]) -> dict[Column, pd.Series]:
    return {column: cells for column, cells in columns.items() if cells.notna().any()}


def _lines(text: str, width: float) -> int:
    return int(len(text) // (width - 1)) + 1


def _signature(archive: ZipFile) -> bytes:
    parts = repr([(part.filename, part.CRC) for part in archive.infolist()])
    return hashlib.sha256(parts.encode()).hexdigest().encode()
