"""Rows of cells as spreadsheets save them: finding the separator and the header."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import name_key, refuse_repeats
from lightning_topics.tables.compressed import format_suffix
from lightning_topics.tables.lengths import MAX_CHARACTERS, bounded_lines, too_long

Row = tuple[int, list[str]]  # line number, cells

_SEPARATORS = ",;\t|"
_HEAD_ROWS = 100


def delimited_rows(path: Path, encoding: str, separator: str | None, columns: Sequence[str]) -> Iterator[Row]:
    """The rows of a CSV or TSV file. Without a `separator`, take the one that gives the best table."""
    if separator is None:
        separator = _likeliest_separator(path, encoding, columns)
    separator = separator.replace("\\t", "\t")
    if len(separator) != 1:
        raise InputError(f"separator must be one character, not {separator!r}.")
    if separator == "\t":
        # TSV has two conventions: quoted cells as in CSV, and quotation marks as plain text.
        try:
            deque(_split(path, encoding, separator), maxlen=0)
        except _QuotingError:
            return _split(path, encoding, separator, quoted=False)
    return _split(path, encoding, separator)


def is_table(path: Path, encoding: str, columns: Sequence[str]) -> bool:
    """Whether a text file is a table, and not one document or one a line."""
    if not columns:
        return False
    separator = _likeliest_separator(path, encoding, columns)
    found, wide, regular = table_fitness(_split(path, encoding, separator), columns)
    with closing(bounded_lines(path, encoding)) as lines:
        first = next(filter(str.strip, lines), "").split(separator)
    if list(map(name_key, columns)) == ["text"]:  # the default, which the user may not have chosen
        return wide and regular > 0.9 and bool(_names_found([cell.strip('"\n') for cell in first], columns))
    # A misspelt name gets the message that lists the columns.
    return bool(found) or (len(first) > 1 and (separator == "\t" or (separator != "," and regular == 1)))


def survey_header_rows(names: list[str], head: list[list[str]]) -> int:
    """How many of the first two rows under a header belong to it, as in Qualtrics and SurveyMonkey."""
    for place, cells in enumerate(head[:2]):
        if any(cell.startswith('{"ImportId":') for cell in cells):
            return place + 1
    first = head[0] if head else []
    repeated = sum(name_key(name) == name_key(cell) for name, cell in zip(names, first, strict=False))
    return int(repeated >= 2 or "Open-Ended Response" in first)


def header_and_body(rows: Iterable[Row], columns: Sequence[str]) -> tuple[list[str], Iterator[list[str]]]:
    """The column names, and the rows under them. Titles above the header and empty rows are passed over."""
    rows = iter(rows)
    head = list(islice(rows, _HEAD_ROWS))
    if not any(_filled(cells) for _, cells in head):
        return list(columns), iter(())
    start = _header_position([cells for _, cells in head], columns)
    names = [cell.strip() or f"column_{place + 1}" for place, cell in enumerate(head[start][1])]
    refuse_repeats(names)
    return names, _body(chain(head[start + 1 :], rows), len(names))


def _likeliest_separator(path: Path, encoding: str, columns: Sequence[str]) -> str:
    candidates = _SEPARATORS if format_suffix(path) == ".csv" else "\t" + _SEPARATORS
    return max(candidates, key=lambda mark: table_fitness(_split(path, encoding, mark), columns))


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


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _names_found(cells: list[str], columns: Sequence[str]) -> int:
    keys = {name_key(cell) for cell in cells}
    return sum(name_key(column) in keys for column in columns)


def _header_position(head: list[list[str]], columns: Sequence[str]) -> int:
    """The first row with the most wanted names; among equals, the first that is shaped like a header."""
    widths = Counter(len(cells) for cells in head if _filled(cells))
    usual = max(widths, key=lambda width: (widths[width], width))
    fullest = max(map(_filled, head))

    def promise(place: int) -> tuple[int, bool, bool]:
        cells = head[place]
        shaped = len(cells) == usual and _filled(cells) >= min(2, usual, fullest)
        return _names_found(cells, columns), shaped, _filled(cells) > 0

    return max(range(len(head)), key=promise)


def table_fitness(rows: Iterator[Row], columns: Sequence[str]) -> tuple[int, bool, float]:
    """The wanted names in the header, whether it has several cells, and the share of rows as wide as it."""
    head: list[list[str]] = []
    with suppress(_QuotingError):
        for _, cells in islice(rows, _HEAD_ROWS):
            if _filled(cells):
                head.append(cells)
    if not head:
        return 0, False, 0.0
    table = head[_header_position(head, columns) :]
    regular = sum(len(cells) == len(table[0]) for cells in table) / len(table)
    return _names_found(table[0], columns), len(table[0]) > 1, regular


def _body(rows: Iterator[Row], width: int) -> Iterator[list[str]]:
    for line, cells in rows:
        # In a table of one column, an empty quoted cell is an empty document and keeps its row.
        if not any(map(str.strip, cells)) and not (width == 1 and len(cells) == 1):
            continue
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise InputError(
                f"Line {line} has {len(cells)} cells, but the header has {width}. Put quotes around cells "
                "that hold the separator or a line break, or set `separator` if it was mistaken."
            )
        yield cells[:width]
