"""Dates as people write them."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from dateutil import parser

from lightning_topics.errors import InputError
from lightning_topics.tables.categories import cell_text
from lightning_topics.tables.missing import NO_VALUE

_YEAR = re.compile(r"(\d{4})(?:\.0+)?")
_QUARTER = re.compile(r"(\d{4})[ -]?q([1-4])|q([1-4])[ /-]?(\d{4})", re.IGNORECASE)
_UNIX = re.compile(r"(\d{9,10}(?:\.\d+)?)|(\d{13})(?:\.0+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?![\d./-])")
# What follows a time of day: Z, +01:00, GMT+1, AEST, [Europe/Paris], (Central European Time), or several.
_ZONE = re.compile(
    r"(\d:\d\d(?:[.,]\d+)?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?+)"
    r"(?:\s*(?:\[?[A-Z][a-z]+/[\w/+-]+\]?|(?:[A-Z][a-z]+ )+Time|[A-Z]{1,5}+(?![a-z])"
    r"|[+−-]\d\d?(?::?\d\d)?|\(.*\)))+"
)
_ZONE_CODES = re.compile(r"(:%[MS]|%[fpTXR])(?:\s*\(?(?:%:?[zZ]|[A-Z]+|[+-]\d[\d:]*)\)?)+")
_CLOCK = re.compile(r",? (\d\d?):(\d\d)(?::(\d\d))?(?:\s?([ap])\.?\s?m\b\.?)?(?= |$)", re.IGNORECASE)
_LONGEST = 80
_DAY_NUMBER = re.compile(r"\d{1,5}(?:[.,]\d+)?")


class AmbiguousDatesError(InputError):
    """No row proves whether the day or the month comes first."""


def parse_dates(values: Iterable[Any], date_format: str | None = None) -> pd.Series:
    """One `datetime64[us]` a value, and NaT for a blank. A time keeps its own clock, and its zone is dropped.

    Without `date_format` (as for `strptime`) it reads ISO 8601, bare years, quarters, month names, Unix
    times, and day/month/year in whichever order the column as a whole proves. `date_format="excel"`
    reads a spreadsheet's day numbers, which count from 30 December 1899.
    """
    column = values if isinstance(values, pd.Series) else pd.Series(list(values), dtype=object)
    if pd.api.types.is_datetime64_any_dtype(column):
        return _naive(column)
    codes, distinct = pd.factorize(column)
    texts = pd.Series(list(map(cell_text, distinct)), dtype=object)
    present = texts[np.array([bool(text) and not NO_VALUE.fullmatch(text) for text in texts], bool)]
    present = present.map(_without_zone).astype(object)
    if date_format is None:
        parsed = _guessed(present)
    else:
        typed = np.array([isinstance(value, date) for value in distinct[present.index]], dtype=bool)
        parsed = pd.concat([_guessed(present[typed]), _formatted(present[~typed], date_format)])
    if len(unread := parsed.index[parsed.isna()]):
        rows = np.flatnonzero(np.isin(codes, unread))
        example = texts[codes[rows[0]]][:_LONGEST]
        expected = "a date" if date_format is None else f"a date in date_format={date_format!r}"
        serial = date_format is None and _DAY_NUMBER.fullmatch(example)
        advice = "to 'excel' for a spreadsheet's day numbers" if serial else "for example to '%d/%m/%Y'"
        raise InputError(
            f"Row {rows[0] + 1} holds {example!r}, which cannot be read as {expected} "
            f"({len(rows)} of {len(codes)} rows cannot). Correct it, check the time column's name, or set "
            f"date_format, {advice}."
        )
    return pd.Series(parsed.reindex(codes).to_numpy(), index=column.index, name=column.name)


def _without_zone(text: str) -> str:
    return _ZONE.sub(r"\1", text) if len(text) <= _LONGEST else text


def _naive(dates: pd.Series) -> pd.Series:
    return dates.dt.tz_localize(None).astype("datetime64[us]")


def _formatted(texts: pd.Series, date_format: str) -> pd.Series:
    if date_format.lower() == "excel":
        days = [float(text.replace(",", ".")) if _DAY_NUMBER.fullmatch(text) else np.nan for text in texts]
        seconds = (86_400 * np.array(days)).round().astype("timedelta64[s]")
        return pd.Series(np.datetime64("1899-12-30", "us") + seconds, texts.index)
    if "%" not in date_format:
        raise InputError(
            f"date_format={date_format!r} must use strptime's codes, as in '%d/%m/%Y', or be 'excel'."
        )
    try:
        return _naive(
            pd.to_datetime(texts, format=_ZONE_CODES.sub(r"\1", date_format), utc=True, errors="coerce")
        )
    except (ValueError, re.error) as error:
        raise InputError(f"date_format={date_format!r} is not a format of strptime: {error}") from None


def _guessed(texts: pd.Series) -> pd.Series:
    # pandas reads the common spelling quickly, but would take "now" and "2016.5" for dates too.
    iso = texts[texts.str.match(r"\d{4}-\d\d-\d\d").astype(bool)]
    dates = _naive(pd.to_datetime(iso, format="ISO8601", utc=True, errors="coerce")).reindex(texts.index)
    rest = texts[dates.isna()]
    day_first = _day_first(rest)
    dates[rest.index] = np.array([_one(text, day_first) for text in rest], dtype="datetime64[us]")
    return dates


def _day_first(texts: Iterable[str]) -> bool:
    proofs: dict[str, str] = {}
    for text in texts:
        if len(text) <= _LONGEST and (found := _DAY_AND_MONTH.search(text)):
            first, second = int(found[1]), int(found[3])
            if first != second and min(first, second) <= 12:
                proofs.setdefault("day" if first > 12 else "month" if second > 12 else "either", text)
    if {"day", "month"} <= proofs.keys():
        raise InputError(
            f"The dates disagree: {proofs['day']!r} has the day first, and {proofs['month']!r} the month. "
            "Write them one way, which date_format can then state."
        )
    if proofs.keys() == {"either"}:
        found = _DAY_AND_MONTH.search(proofs["either"])
        assert found
        mark, year = found[2], "%Y" if found[0][-4:].isdigit() else "%y"
        time = ", followed by the codes of the rest, such as %H:%M" if found[0] != proofs["either"] else ""
        raise AmbiguousDatesError(
            f"Day and month could be swapped in dates such as {proofs['either']!r}. Set date_format to "
            f"'%d{mark}%m{mark}{year}' for day first, or to '%m{mark}%d{mark}{year}' for month first{time}."
        )
    return "day" in proofs


def _one(text: str, day_first: bool) -> datetime | None:
    if len(text) > _LONGEST:
        return None
    try:
        if found := _YEAR.fullmatch(text):
            return datetime(int(found[1]), 1, 1)
        if found := _QUARTER.fullmatch(text):
            return datetime(int(found[1] or found[4]), 3 * int(found[2] or found[3]) - 2, 1)
        if found := _UNIX.fullmatch(text):
            moment = datetime.fromtimestamp(float(found[1]) if found[1] else int(found[2]) / 1000, UTC)
        elif re.fullmatch(r"\d{6}", text):
            return datetime.strptime(text, "%Y%m")
        elif re.fullmatch(r"[-+]?\d{1,7}|[-+]?\d*[.,]\d+", text):
            return None
        else:
            moment = _day_and_clock(text, day_first)
        return moment.replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None


def _day_and_clock(text: str, day_first: bool) -> datetime:
    """dateutil is slow, so it reads each day once, apart from the times of day."""
    if not (clock := _CLOCK.search(text)):
        return _spelled_out(text, day_first)
    hour = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
    day = _spelled_out(text[: clock.start()] + text[clock.end() :], day_first)
    return day.replace(hour=hour, minute=int(clock[2]), second=int(clock[3] or 0))


@lru_cache(maxsize=2**15)
def _spelled_out(text: str, day_first: bool) -> datetime:
    day_first = day_first and bool(_DAY_AND_MONTH.search(text))
    # dateutil takes a missing year from the default, and two digits to mean the year nearest to today.
    moment = parser.parse(text, _Calendar(day_first), default=datetime(4, 1, 1), ignoretz=True)
    if moment.year == 4:
        raise ValueError("no year")
    return moment


class _Calendar(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if century_specified or year > 99 else year + (2000 if year < 69 else 1900)
