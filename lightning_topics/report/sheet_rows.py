"""Many rows as a worksheet's XML. XlsxWriter takes a cell at a time, which is many times as slow."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.utility import xl_col_to_name

from lightning_topics.tables.bulk import as_bytes, as_strings, in_threads, side_by_side

_CHUNK = 10_000
# XML cannot hold these, so Excel writes _x0001_; and so it must escape a text that looks like that.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
_MAY_BE_ESCAPED = r"[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]|_x"
_COLUMN = re.compile(r'<col min="(\d+)" max="(\d+)"[^>]* style="(\d+)"')
_FLAGS = pa.array(["<c><v>0</v></c>", "<c><v>1</v></c>", "<c/>"], pa.large_string())


def is_flag(column: pd.Series) -> bool:
    """Whether it holds 0, 1 or nothing. Such columns come last, after one of texts."""
    return isinstance(column.dtype, pd.BooleanDtype)


def with_rows(sheet: str, columns: Sequence[pd.Series]) -> Iterator[bytes]:
    """The pieces of a sheet's XML, with `columns` under its headings, each in its column's style."""
    styles = [
        style for first, last, style in _COLUMN.findall(sheet) for _ in range(int(first), int(last) + 1)
    ]
    size, last = len(columns[0]), xl_col_to_name(len(columns) - 1)

    def rows(chunk: slice) -> bytes:
        numbers = pa.array(np.arange(chunk.start, chunk.stop) + 2).cast(pa.large_string())
        cells = [_cells(column.iloc[chunk], style) for column, style in zip(columns, styles, strict=True)]
        # A fixed height, since one text of many lines could fill the screen.
        return as_bytes(side_by_side('<row r="', numbers, '" ht="16" customHeight="1">', *cells, "</row>"))

    head, _, tail = sheet.partition("</sheetData>")
    yield re.sub("<dimension [^>]*>", f'<dimension ref="A1:{last}{size + 1}"/>', head).encode()
    yield from in_threads(rows, (slice(start, min(start + _CHUNK, size)) for start in range(0, size, _CHUNK)))
    yield f"</sheetData>{tail}".encode()


def _cells(column: pd.Series, style: str) -> pa.Array:
    """A cell with no address follows the one before. That keeps the sheet small, and quick to compress."""
    if is_flag(column):
        return _FLAGS.take(column.to_numpy(np.int8, na_value=2))
    if pd.api.types.is_numeric_dtype(column):
        numbers = pa.array(column.astype(float), from_pandas=True).cast(pa.large_string())
        filled = side_by_side(f'<c s="{style}"><v>', numbers, "</v></c>")
    else:
        opening = f'<c s="{style}" t="inlineStr"><is><t xml:space="preserve">'
        filled = side_by_side(opening, _texts(column), "</t></is></c>")
    return filled.fill_null("<c/>")


def _texts(column: pd.Series) -> pa.Array:
    """As XML holds them. An empty one is missing."""
    texts = as_strings(column)
    odd = pc.match_substring_regex(texts, _MAY_BE_ESCAPED)
    if escaped := [_ESCAPED.sub(_code, text) for text in texts.filter(odd).to_pylist()]:
        texts = pc.replace_with_mask(texts, odd, pa.array(escaped, texts.type))
    held = as_bytes(texts)
    for sign, entity in ("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"):
        if sign.encode() in held:
            texts = pc.replace_substring(texts, sign, entity)
    return pc.if_else(pc.equal(texts, ""), None, texts)


def _code(found: re.Match[str]) -> str:
    return f"_x{ord(found[0]):04X}_"
