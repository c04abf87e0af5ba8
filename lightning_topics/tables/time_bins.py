"""Dates into calendar bins, and numbered periods into bins of their own."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.categories import tidy_cells
from lightning_topics.tables.dates import parse_dates
from lightning_topics.tables.missing import NO_VALUE

MAX_BINS = 10_000
MAX_YEARS = 1_000
MOST_AUTOMATIC_BINS = 40

# A name's NumPy unit, and how many of those it spans.
_UNITS = {
    "hour": ("h", 1),
    "day": ("D", 1),
    "week": ("D", 7),
    "month": ("M", 1),
    "quarter": ("M", 3),
    "year": ("Y", 1),
    "decade": ("Y", 10),
}
_AUTOMATIC = ("hour", "day", "week", "month", "quarter", "year", "5 years", "decade", "50 years")


class TimeBins(NamedTuple):
    """Consecutive bins from the first date to the last, empty ones included.

    Attributes:
        codes: each date's bin; -1 for a missing date.
        starts: when each bin begins; for numbered periods, its first number.
        labels: such as "2016-03", "2016-Q1", "1990s", or a bin's first day.
        size: as given, or as chosen.
    """

    codes: np.ndarray
    starts: pd.Index
    labels: list[str]
    size: str


def read_times(column: pd.Series, date_format: str | None = None) -> pd.Series:
    """Floats where the column numbers its periods from 0 to 999, as survey waves are; otherwise dates."""
    if date_format is None and not pd.api.types.is_datetime64_any_dtype(column):
        cells = tidy_cells(column)
        present = [cell for cell in cells.dropna().unique() if not NO_VALUE.fullmatch(cell)]
        if present and all(re.fullmatch(r"\d{1,3}(?:[.,]0+)?", cell) for cell in present):
            return cells.map({cell: float(cell.replace(",", ".")) for cell in present}).astype(float)
    return parse_dates(column, date_format)


def bin_dates(dates: pd.Series, size: str | None = None) -> TimeBins:
    """Put the result of `read_times` into bins.

    Args:
        size: "hour", "day", "week", "month", "quarter", "year" or "decade", or a multiple such as "30 days".
            None picks the finest that gives at most 40 bins and is no finer than the dates themselves.
            Numbered periods take "period", which is their default, or a multiple such as "3 periods".
    """
    if pd.api.types.is_float_dtype(dates) and dates.notna().any():
        return _bin_periods(dates.to_numpy(), size or "period")
    moments = dates.to_numpy("datetime64[us]")
    known = ~np.isnat(moments)
    if not known.any():
        raise InputError("No row has a date. Check the time column.")
    moments = moments[known]
    first, last = moments.min(), moments.max()
    span = f"The dates run from {first.astype('datetime64[D]')} to {last.astype('datetime64[D]')}"
    if last - first > np.timedelta64(round(MAX_YEARS * 365.25), "D"):
        raise InputError(f"{span}, past the limit of {MAX_YEARS:,} years. Correct or blank the stray dates.")

    size = _automatic(moments) if size is None else size
    unit, step = unit_and_step(size)
    origin = _origin(first, unit, step)
    low, high = _numbers(np.array([first, last]), origin, step)
    if high - low >= MAX_BINS:
        raise InputError(
            f"{span}: {high - low + 1:,} bins of size {size!r}, past the limit of {MAX_BINS:,}. "
            "Choose a larger bin_size, or correct any stray dates."
        )
    codes = np.full(len(known), -1)
    codes[known] = _numbers(moments, origin, step) - low
    starts = origin + np.arange(low, high + 1) * np.timedelta64(step, unit)  # type: ignore[call-overload]
    labels = [_label(moment, unit, step) for moment in np.datetime_as_string(starts)]
    return TimeBins(codes, pd.DatetimeIndex(starts.astype("datetime64[us]")), labels, size)


def _bin_periods(numbers: np.ndarray, size: str) -> TimeBins:
    if not (found := re.fullmatch(r"([1-9]\d{0,2})? ?periods?", size.strip().lower())):
        raise InputError(
            f"The time column numbers its periods, so bin_size={size!r} must be left out, or read as "
            "'3 periods'. For dates, set date_format."
        )
    step, first, last = int(found[1] or 1), int(np.nanmin(numbers)), int(np.nanmax(numbers))
    starts = range(first, last + 1, step)
    labels = [f"{start}" if step == 1 else f"{start}–{start + step - 1}" for start in starts]
    codes = np.nan_to_num((numbers - first) // step, nan=-1).astype(np.int64)
    return TimeBins(codes, pd.Index(list(starts)), labels, size)


def unit_and_step(size: str) -> tuple[str, int]:
    """NumPy's unit for a size of calendar bins, and how many of those a bin spans."""
    found = re.fullmatch(r"([1-9]\d{0,3})? ?([a-z]+?)s?", str(size).strip().lower())
    if not found or found[2] not in _UNITS:
        raise InputError(
            f"bin_size={size!r} must be one of {', '.join(_UNITS)}, or a multiple such as '30 days'."
        )
    unit, step = _UNITS[found[2]]
    return unit, step * int(found[1] or 1)


def _origin(first: np.datetime64, unit: str, step: int) -> np.datetime64:
    """Where bins count from, so that weeks begin on Mondays, and quarters and decades are the calendar's."""
    if unit in "MY":
        origin = np.datetime64("0000")
    else:
        origin = (
            np.datetime64("1970-01-05") if unit == "D" and step % 7 == 0 else first.astype("datetime64[D]")
        )
    return origin.astype(f"datetime64[{unit}]")


def _numbers(moments: np.ndarray, origin: np.datetime64, step: int) -> np.ndarray:
    return (moments.astype(origin.dtype) - origin).astype(np.int64) // step


def _automatic(moments: np.ndarray) -> str:
    # Bare years in monthly bins would leave eleven in twelve empty.
    coarsest = next((unit for unit in "YMD" if (moments.astype(f"datetime64[{unit}]") == moments).all()), "h")
    ends = np.array([moments.min(), moments.max()])
    for size in _AUTOMATIC:
        unit, step = unit_and_step(size)
        low, high = _numbers(ends, _origin(ends[0], unit, step), step)
        if "hDMY".index(unit) >= "hDMY".index(coarsest) and high - low < MOST_AUTOMATIC_BINS:
            break
    return size


def _label(start: str, unit: str, step: int) -> str:
    if unit == "h":
        return f"{start.replace('T', ' ')}:00"
    if (unit, step) == ("M", 3):
        return f"{start[:-3]}-Q{int(start[-2:]) // 3 + 1}"
    if unit == "Y" and step > 1:
        return f"{start}s" if step == 10 else f"{start}–{int(start) + step - 1}"
    return str(start)
