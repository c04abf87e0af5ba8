"""The header among rows of cells: titles may stand above it, and it may have two or three rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import median_low

from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.tables.columns import name_key, names_found, told_apart
from lightning_topics.tables.missing import NO_VALUE
from lightning_topics.tables.options import Request

Row = tuple[int, list[str]]  # line number, cells

HEAD_ROWS = 100
FIGURE = re.compile(r"[-+$€£]?\d[\d\s.,:/%+TZ-]*")  # a number or a date
_QUALTRICS_IDS = re.compile(r"""\{["']ImportId["']:""")
_SURVEYMONKEY_FILLERS = {"Response", "Open-Ended Response"}
_MOST_TITLES = 10
_FEWEST_ROWS, _MOST_LEVELS = 4, 10  # for judging a column by what it holds


def header_and_body(
    rows: Iterable[Row], request: Request, where: str
) -> tuple[list[str], Iterator[list[str]]]:
    """The column names, and the rows of data under them. Empty rows are passed over."""
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS))
    places = [place for place, (_, cells) in enumerate(head) if _filled(cells)]
    if not places:
        return request.wanted, iter(())
    table = [[cell.strip() for cell in head[place][1]] for place in places]
    above = _preamble(table, places, request.wanted)
    table, places = table[above:], places[above:]
    start = header_position(table, request.wanted)
    if start and _needs_row_above(table[start], request.wanted) and _extra_rows(table[start - 1 :]):
        start -= 1
    extra = _extra_rows(table[start:])
    names = _names(table[start], table[start + 1] if extra else [], request.wanted)
    try:
        names = told_apart(names, request.wanted)
    except InputError as error:
        raise InputError(f"In {where}: {error}") from None
    body = _body(chain(head[places[start] + 1 :], rows), len(names), where)

    def data() -> Iterator[list[str]]:  # lazy, so that a sheet that is not read is not spoken of
        if extra and not request.skip_rows:
            request.notify(Note(f"Read the first {extra + 1} rows as header rows, and not as data."))
        # Exports that were fetched page by page, and joined, have the header above each page.
        headers, repeats = [cells[: len(names)] for cells in table[start : start + extra + 1]], 0
        firsts = {cells[0] for cells in headers if len(names) > 1}
        for cells in islice(body, request.skip_rows or extra, None):
            first = cells[0].strip('\ufeff" ')
            if first in firsts and [first, *map(str.strip, cells[1:])] in headers:
                repeats += 1
            else:
                yield cells
        if repeats:
            request.notify(Note(f"Left out rows that repeat the header: {repeats:,}."))

    return names, data()


def header_position(head: list[list[str]], wanted: Sequence[str]) -> int:
    """The first row with the most wanted names; among equals, the first that is shaped like a header."""
    widths = Counter(map(len, head))
    usual = max(widths, key=lambda width: (widths[width], width))
    reach = max(place + 1 for cells in head for place, cell in enumerate(cells) if cell.strip())
    fewest, median = min(2, usual, max(map(_filled, head))), median_low(map(_filled, head))
    times = Counter(cell for cells in head for cell in enumerate(cells))

    def promise(place: int) -> tuple[int, bool, bool, bool]:
        cells = head[place]
        filled = _filled(cells) + (not cells[0] and all(cells[1:]))  # pandas leaves its index unnamed
        shaped = len(cells) in (usual, reach) and filled >= fewest
        wordy = not any(
            FIGURE.fullmatch(cell) or (cell and times[column, cell] > 1) for column, cell in enumerate(cells)
        )
        marked = wordy and place < _MOST_TITLES and bool(names_found(cells, ["text"]))
        return names_found(cells, wanted), marked, shaped, wordy

    promises = [promise(place) for place in range(len(head))]
    best = max(own[:3] for own in promises)
    first, *later = (place for place, own in enumerate(promises) if own[:3] == best)
    # A few cells, as in "Exported: 1 May", are a title if a full row of headings follows them.
    if 2 * _filled(head[first]) <= median:
        full = next((place for place in later[:_MOST_TITLES] if 2 * _filled(head[place]) > median), first)
        return full if promises[full][3] and _filled(head[full]) >= median else first
    return first


def _preamble(table: list[list[str]], places: list[int], wanted: Sequence[str]) -> int:
    """How many rows, such as "Exported, 1 May", an empty row parts from a fuller header."""
    for count in range(1, min(len(table), _MOST_TITLES)):
        above, cells = table[:count], table[count]
        fuller = _filled(cells) > max(map(_filled, above)) and not any(map(FIGURE.fullmatch, cells))
        if (
            places[count] > places[count - 1] + 1
            and fuller
            and not names_found(chain(*above), [*wanted, "text"])
        ):
            return count * (places[count + 1 : count + 2] == [places[count] + 1])
    return 0


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _needs_row_above(cells: list[str], wanted: Sequence[str]) -> bool:
    """Whether a header row leaves a column without a name of its own, or lacks a name that was asked for."""
    names = set(cells) - {""} - _SURVEYMONKEY_FILLERS
    return len(names) < len(cells) or names_found(cells, wanted) < len(wanted)


def _spans(cells: list[str]) -> bool:
    """Whether a heading is followed by a blank, as one that stands over several columns is."""
    return any(left and not right for left, right in pairwise(cells))


def _extra_rows(table: list[list[str]]) -> int:
    """How many rows under the first belong to the header."""
    for place, cells in enumerate(table[1:3], start=1):
        if any(map(_QUALTRICS_IDS.match, cells)):
            return place
    if len(table) < 2 or len(table[0]) != len(table[1]) or (_filled(table[0]) < 2 and table[0][0]):
        return 0
    upper, lower, *rest = table
    repeated = sum(bool(a) and name_key(a) == name_key(b) for a, b in zip(upper, lower, strict=True))
    known = "Open-Ended Response" in lower or (not lower[0] and "Response" in lower and _spans(upper))
    rest = [cells for cells in rest if len(cells) >= len(upper)]
    return int(repeated >= 2 or known or _unlike_data(upper, lower, rest))


def _unlike_data(upper: list[str], lower: list[str], rest: list[list[str]]) -> bool:
    """Whether `lower` is a second header row. A row of data would be lost, so that takes two odd cells.

    One must be strong evidence: words above numbers, or a name for a column that `upper` leaves blank. Weak
    evidence is a label that its column never repeats, or a blank or repeated heading above a full column.
    """
    if len(rest) < _FEWEST_ROWS or any(map(FIGURE.fullmatch, lower)):
        return False
    strong = weak = 0
    for top, cell, column in zip(upper, lower, zip(*rest, strict=False), strict=False):
        values = [value for value in column if value and not NO_VALUE.fullmatch(value)]
        if not cell or cell == top:
            weak += bool(top) and len(values) == len(column) and (_spans(upper) or cell == top)
        elif cell in values:
            return False
        elif len(values) >= _FEWEST_ROWS and not NO_VALUE.fullmatch(cell):
            strong += all(map(FIGURE.fullmatch, values)) or (not top and len(values) > len(column) / 2)
            weak += len(set(values)) <= min(_MOST_LEVELS, len(values) / 4) and not FIGURE.fullmatch(values[0])
    return strong >= 1 and strong + weak >= 2


def _names(upper: list[str], lower: list[str], wanted: Sequence[str]) -> list[str]:
    """Of the names that a column has in two header rows, the one that was asked for, or else the clearest."""
    if len(lower) != len(upper):
        return [cell or f"column_{place + 1}" for place, cell in enumerate(upper)]
    choices, band = [], ""
    for place, (top, under) in enumerate(zip(upper, lower, strict=True)):
        band = top or band
        under = "" if under in _SURVEYMONKEY_FILLERS or _QUALTRICS_IDS.match(under) else under
        spanning = upper[place + 1 : place + 2] == [""]
        both = f"{band}: {under}" if band and under else ""
        own = [*([under, top] if spanning else [top, under]), both]
        choices.append(list(dict.fromkeys(filter(None, own))))
    times = Counter(key for own in choices for key in set(map(name_key, own)))
    names = []
    for place, own in enumerate(choices):
        numbered = f"column_{place + 1}"
        unique = [*(name for name in own if times[name_key(name)] == 1), numbered]
        names.append(max(unique, key=lambda name: names_found([name], wanted)))
    return names


def _body(rows: Iterator[Row], width: int, where: str) -> Iterator[list[str]]:
    for line, cells in rows:
        # In a table of one column, an empty quoted cell is an empty document and keeps its row.
        if not any(map(str.strip, cells)) and not (width == 1 and len(cells) == 1):
            continue
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise InputError(
                f"Line {line} has {len(cells)} cells, but the header of {where} has {width}. Put quotes "
                "around cells that hold the separator or a line break, or set `separator` if it is wrong."
            )
        yield cells[:width]
