"""CSV and TSV files, as spreadsheets save them."""

import csv
from collections import deque
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.choices import choice_of
from lightning_topics.tables.columns import find_column, names_found
from lightning_topics.tables.headers import FIGURE, HEAD_ROWS, Row, header_and_body, header_position
from lightning_topics.tables.lengths import MAX_CHARACTERS, bounded_lines, row_chunks, too_long
from lightning_topics.tables.opening import format_suffix
from lightning_topics.tables.options import Request

_SEPARATORS = ",;\t|"
_RECENT_CELLS = 5_000
_LONGEST_HEADING = 4  # words, where nothing else shows that a .txt file is a table


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    names, body = header_and_body(rows(path, request), request, str(path))
    for name in request.wanted:  # before the body is read: a wrong name explains more than a ragged row does
        if not choice_of(names, name):
            find_column(names, name)
    shared = lru_cache(_RECENT_CELLS)(lambda cell: cell)  # a label that comes again takes no more memory
    return row_chunks((list(map(shared, cells)) for cells in body), names)


def rows(path: Path, request: Request) -> Iterator[Row]:
    separator = _likeliest_separator(path, request) if request.separator is None else request.separator
    separator = separator.replace("\\t", "\t")
    if len(separator) != 1:
        raise InputError(f"separator must be one character, not {separator!r}.")
    if separator == "\t":
        # TSV has two conventions: quoted cells as in CSV, and quotation marks as plain text.
        try:
            deque(_split(path, request.encoding, separator), maxlen=0)
        except _QuotingError:
            return _split(path, request.encoding, separator, quoted=False)
    return _split(path, request.encoding, separator)


def is_table(path: Path, request: Request) -> bool:
    """Whether a .txt file is a table, and not one document or one a line."""
    if request.separator is not None:
        return True
    separator = _likeliest_separator(path, request)
    head = _head(path, request.encoding, separator, quoted=separator != "\t")
    named = [name for name in request.wanted if name.lower() != "text"]  # "text" may be a mere default
    if not head or (named and names_found(head[header_position(head, named)], named)):
        return bool(head)
    header = head[0]
    if len(header) < 2 or len(head) < 2 or _fitting(head) < 0.9 * len(head) or not header[0] + header[1]:
        return False
    bare = not any(cell[:1] == " " or len(cell.split()) > _LONGEST_HEADING for cell in header)
    headed = bare and len(head) > 4 and not any(map(FIGURE.fullmatch, header))
    return headed or (separator == "\t" and bool(header[0])) or bool(names_found(header, ["text"]))


def _likeliest_separator(path: Path, request: Request) -> str:
    """The one that gives the most wanted names, then several columns, then the most rows of one width."""

    def fitness(separator: str) -> tuple[int, bool, float]:
        if not (head := _head(path, request.encoding, separator)):
            return 0, False, 0.0
        table = head[header_position(head, request.wanted) :]
        return (
            names_found(table[0], [*request.wanted, "text"]),
            len(table[0]) > 1,
            _fitting(table) / len(head),
        )

    return max(_SEPARATORS if format_suffix(path) == ".csv" else "\t" + _SEPARATORS, key=fitness)


def _fitting(table: list[list[str]]) -> int:
    """How many rows are as wide as the first. Web of Science ends the others with one more tab."""
    width = len(table[0])
    return sum(len(cells) - width in (0, 1) and not "".join(cells[width:]).strip() for cells in table)


def _head(path: Path, encoding: str, separator: str, quoted: bool = True) -> list[list[str]]:
    head = []
    with suppress(_QuotingError):
        for _, cells in islice(_split(path, encoding, separator, quoted), HEAD_ROWS):
            if any(map(str.strip, cells)):
                head.append(cells)
    return head


class _QuotingError(InputError):
    """A quoted cell does not end where a cell can end."""


def _split(path: Path, encoding: str, separator: str, quoted: bool = True) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    with closing(bounded_lines(path, encoding, newline="")) as lines:
        reader = csv.reader(
            lines, delimiter=separator, strict=True, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        )
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise _QuotingError(
                    f"{too_long(f'A cell from line {line} of {path}')} Or else close its quotation mark."
                ) from None
            raise _QuotingError(
                f"Line {line} of {path} has a stray or unclosed quotation mark ({error}). "
                'Put the whole cell in quotes, and double each " inside it.'
            ) from None
