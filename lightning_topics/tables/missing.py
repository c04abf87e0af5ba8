"""What stands for a missing value: the words that programs write, and the codes that surveys use."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import name_key

_IN_ANY_COLUMN = (
    r"(?i:n/?a|n\.a\.?|<na>|null|[-–—.]|#n/a|#[a-z/0]+[!?])"  # the last are a spreadsheet's errors
)
NO_VALUE = re.compile(rf"{_IN_ANY_COLUMN}|(?i:nan|nat|none|[+-]?inf(?:inity)?)")  # among numbers and dates
NO_CODE = re.compile(rf"{_IN_ANY_COLUMN}|nan|NaN|NaT|None")  # INF, NAT and none may be codes
MISSING_CODE = re.compile(r"-\d|9|-?(?:9+[6-9](?:\.9+)?|8{2,}|7{2,})")

Missing = Sequence[str | int | float]


def without_missing(column: pd.Series, missing: Missing) -> pd.Series:
    """With blanks for the user's codes, each given as VALUE, or as COLUMN=VALUE for one column."""
    codes = {_key(code) for code in _codes_for(column, missing)} - {"none"}
    if not codes:
        return column
    places, distinct = pd.factorize(column.astype(str))
    blank = np.array([*(_key(value) in codes for value in distinct), False])[places]
    return column.astype(object).mask(blank, None) if blank.any() else column


def refuse_missing_codes(numbers: pd.Series, missing: Missing) -> None:
    """Raise if a value such as -99 or 999 lies far outside the others, unless `missing` has "none"."""
    if takes_all(numbers, missing):
        return
    counts = numbers.value_counts().sort_index()
    values = counts.index.to_numpy(float)

    def is_code(value: float) -> bool:  # one -1 or 9 may well be real
        return bool(MISSING_CODE.fullmatch(f"{value:.15g}")) and (abs(value) > 9 or counts[value] > 1)

    low = next((place for place, value in enumerate(values) if value > 0 or not is_code(value)), 0)
    high = next((place for place in range(len(values), low, -1) if not is_code(values[place - 1])), low)
    if high - low < 2:  # too few other values to judge by
        return
    least, most, gaps = values[low], values[high - 1], np.diff(values, prepend=np.nan)
    # A gap as wide as all the other values sets codes apart. Less will do below values that are not negative.
    wide = np.where(values >= 0, 2, 4) if least >= 0 else np.full(len(values), most - least)
    start = max((n for n in range(1, low + 1) if gaps[n] > wide[n]), default=0)
    end = next((n for n in range(high, len(values)) if gaps[n] >= values[n - 1] - least), len(values))
    if found := [f"{value:.15g}" for value in (*values[:start], *values[end:])]:
        least, most = values[start], values[end - 1]
        flags = " ".join(f"--missing {code}" for code in found)
        raise InputError(
            f"Column {numbers.name!r} holds {' and '.join(found)}, far outside its other values "
            f"({least:.15g} to {most:.15g}). If that marks a missing value, pass {flags} (in Python, "
            f"missing=[{', '.join(found)}]). If it is real, pass --missing none."
        )


def takes_all(column: pd.Series, missing: Missing) -> bool:
    """Whether the user has said that no value of this column is a code."""
    return "none" in map(_key, _codes_for(column, missing))


def _codes_for(column: pd.Series, missing: Missing) -> list[str]:
    pairs = (str(entry).rpartition("=") for entry in missing)
    return [code for name, _, code in pairs if not name or name_key(name) == name_key(column.name)]


def _key(cell: str) -> str:
    """-99, −99.0 and -99,00 are one code."""
    return re.sub(r"(?<=\d)[.,]0{1,2}$", "", cell.strip().casefold().replace("−", "-"))
