"""Dates into calendar bins."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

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
        starts: when each bin begins.
        labels: such as "2016-03", "2016-Q1", "1990s", or a bin's first day.
        size: as given, or as chosen.
    """

    codes: np.ndarray
    starts: pd.DatetimeIndex
    labels: list[str]
    size: str


def bin_dates(dates: pd.Series, size: str | None = None) -> TimeBins:
    """Put the result of `parse_dates` into bins.

    Args:
        size: "hour", "day", "week", "month", "quarter", "year" or "decade", or a multiple such as "30 days".
            None picks the finest that gives at most 40 bins and is no finer than the dates themselves.
    """
    moments = dates.to_numpy("datetime64[us]")
    known = ~np.isnat(moments)
    if not known.any():
        raise ValueError("No row has a date. Check the time column.")
    moments = moments[known]
    first, last = moments.min(), moments.max()
    span = f"The dates run from {first.astype('datetime64[D]')} to {last.astype('datetime64[D]')}"
    if last - first > np.timedelta64(round(MAX_YEARS * 365.25), "D"):
        raise ValueError(f"{span}, past the limit of {MAX_YEARS:,} years. Correct or blank the stray dates.")

    size = _automatic(moments) if size is None else size
    unit, step = _unit_and_step(size)
    origin = _origin(first, unit, step)
    low, high = _numbers(np.array([first, last]), origin, step)
    if high - low >= MAX_BINS:
        raise ValueError(
            f"{span}: {high - low + 1:,} bins of size {size!r}, past the limit of {MAX_BINS:,}. "
            "Choose a larger bin_size, or correct any stray dates."
        )
    codes = np.full(len(known), -1)
    codes[known] = _numbers(moments, origin, step) - low
    starts = origin + np.arange(low, high + 1) * np.timedelta64(step, unit)  # type: ignore[call-overload]
    labels = [_label(moment, unit, step) for moment in np.datetime_as_string(starts)]
    return TimeBins(codes, pd.DatetimeIndex(starts.astype("datetime64[us]")), labels, size)


def _unit_and_step(size: str) -> tuple[str, int]:
    found = re.fullmatch(r"([1-9]\d{0,3})? ?([a-z]+?)s?", str(size).strip().lower())
    if not found or found[2] not in _UNITS:
        raise ValueError(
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
        unit, step = _unit_and_step(size)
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
