"""Many rows as a worksheet's XML. XlsxWriter takes a cell at a time, which is four times as slow."""

import re
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

_CHUNK = 20_000
# XML cannot hold these, so Excel writes _x0001_; and so it must escape a text that looks like that.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
_COLUMN = re.compile(r'<col min="(\d+)" max="(\d+)"[^>]* style="(\d+)"')
# A cell with no address follows the one before. That keeps a column for each topic small and quick.
_FLAGS = np.array(["<c><v>0</v></c>", "<c><v>1</v></c>", "<c/>"], object)


def is_flag(column: pd.Series) -> bool:
    """Whether it holds 0, 1 or nothing. Such columns come last, after one of texts."""
    return isinstance(column.dtype, pd.BooleanDtype)


def with_rows(sheet: str, columns: Sequence[pd.Series]) -> Iterator[str]:
    """The pieces of a sheet's XML, with `columns` under its headings, each in its column's style."""
    styles = [
        style for first, last, style in _COLUMN.findall(sheet) for _ in range(int(first), int(last) + 1)
    ]
    size, letters = len(columns[0]), list(map(xl_col_to_name, range(len(columns))))
    head, _, tail = sheet.partition("</sheetData>")
    yield re.sub("<dimension [^>]*>", f'<dimension ref="A1:{letters[-1]}{size + 1}"/>', head)
    for start in range(0, size, _CHUNK):
        cells = [
            _cells(column.iloc[start : start + _CHUNK], letter, style, start + 2)
            for column, letter, style in zip(columns, letters, styles, strict=True)
        ]
        # A fixed height, since one text of many lines could fill the screen.
        yield "".join(
            f'<row r="{row}" ht="16" customHeight="1">{"".join(own)}</row>'
            for row, own in enumerate(zip(*cells, strict=True), start + 2)
        )
    yield "</sheetData>" + tail


def _cells(column: pd.Series, letter: str, style: str, first: int) -> list[str]:
    if is_flag(column):
        return _FLAGS[column.to_numpy(np.int8, na_value=2)].tolist()
    values = enumerate(column.astype(object).where(column.notna(), "").tolist(), first)
    if pd.api.types.is_numeric_dtype(column):
        return [f'<c r="{letter}{row}" s="{style}"><v>{one}</v></c>' * (one != "") for row, one in values]
    kind = f's="{style}" t="inlineStr"><is><t xml:space="preserve"'
    return [
        f'<c r="{letter}{row}" {kind}>{_text(one)}</t></is></c>' if one else f'<c r="{letter}{row}"/>'
        for row, one in values
    ]


def _text(text: str) -> str:
    return _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text, quote=False))
