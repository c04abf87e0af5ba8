"""A column that rates each row: stars, a score from 0 to 10, the labels of a scale, or yes and no."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.tables.categories import label_key, tidy_cells
from lightning_topics.tables.columns import listing
from lightning_topics.tables.missing import NO_CODE, Missing, refuse_missing_codes, takes_all, without_missing
from lightning_topics.tables.numbers import read_numbers
from lightning_topics.tables.order import declared_order, is_no_answer, scale_places

_YES = re.compile(r"y|yes|true|ja|oui|s[ií]|sim|tak|да|evet|はい|是|recommended|thumbs up|👍")
_NO = re.compile(
    r"n|no|false|nein|nee|nej|non|n[aã]o|nie|нет|hay[iı]r|いいえ|否|not recommended|thumbs down|👎"
)
_NUMBER = r"(?P<number>[-+−]?\d+(?:[.,]\d+)?)"
# As in "4 stars", "4/5", "10 - Extremely likely" and "Poor (1)". A range such as "1-2" is no number.
_WITH_WORDS = (
    re.compile(rf"\(?{_NUMBER}(?:(?: ?/ ?| (?:out of|of|von|sur|de) )\d+)?\D*"),
    re.compile(rf"\D+[(\[]{_NUMBER}[)\]]"),
)
_STARS = re.compile(r"(?:[★⭐*]\ufe0f? ?)+☆*")
_SPOKEN = ["one", "two", "three", "four", "five"]


class Outcome(NamedTuple):
    values: pd.Series  # floats, and NaN for a blank
    scale: dict[str, float]  # each label's number, lowest first; empty where the cells hold the numbers
    notes: list[Note]


def read_outcome(
    column: pd.Series, decimal: str | None = None, missing: Missing = (), earlier: Outcome | None = None
) -> Outcome:
    """No counts 0 and yes 1. The labels of a scale count 1, 2, 3 and so on.

    Args:
        decimal: the decimal mark; None takes the one that the column proves.
        missing: the user's codes for a blank. One like 99 that is not listed is refused.
        earlier: that of the rows to which these are added. They must be on its scale.
    """
    name, cells = column.name, tidy_cells(without_missing(column, missing))
    keys = {cell: label_key(cell) for cell in cells.dropna().unique() if not NO_CODE.fullmatch(cell)}
    # The number in "6 = Don't know" is no rating.
    silent = [cell for cell, key in keys.items() if is_no_answer(key.strip("0123456789 -–=:.()"))]
    notes = [Note(f"In {name!r}, these count as blanks: {listing(silent)}.")] * bool(silent)
    keys = {cell: key for cell, key in keys.items() if cell not in silent}
    numbers, scale = {cell: _number(key) for cell, key in keys.items()}, {}
    if earlier.scale if earlier else 2 * cells.map(numbers).count() < cells.isin(keys).sum():
        scale = earlier.scale if earlier else _scale(keys, declared_order(column), name)
        places = {_key(label): number for label, number in scale.items()}
        if strays := [cell for cell in keys if _key(cell) not in places]:
            raise InputError(
                f"Row {int((cells == strays[0]).argmax()) + 1} holds {listing(strays[:1])} in column "
                f"{name!r}, which is not on the scale {listing(scale)}. Correct it, or name it in `missing`."
            )
        values = cells.map({cell: places[_key(cell)] for cell in keys}).astype(float)
    else:
        plain = cells.map({cell: numbers[cell] or cell for cell in keys}).astype(object)
        values = read_numbers(plain, decimal, ", or name it in `missing`")
        known = pd.concat([earlier.values, values]).rename(name) if earlier else values
        refuse_missing_codes(known, missing)
        _refuse_near_codes(known, missing)
    if not earlier:
        _refuse_constant(values, cells)
        notes += _reading(scale, name)
    return Outcome(values, scale, notes)


def _number(key: str) -> str | None:
    if _STARS.fullmatch(key):
        return str(len(re.findall("[★⭐*]", key)))
    if (word := re.sub(" stars?$", "", key)) in _SPOKEN:
        return str(_SPOKEN.index(word) + 1)
    return next((found["number"] for form in _WITH_WORDS if (found := form.fullmatch(key))), None)


def _key(label: str) -> str:
    key = label_key(label)
    return "yes" if _YES.fullmatch(key) else "no" if _NO.fullmatch(key) else key


def _scale(keys: dict[str, str], declared: Sequence[str], name: object) -> dict[str, float]:
    labels = {_key(cell): cell for cell in reversed(keys)}
    if labels.keys() <= {"yes", "no"}:
        return {"no": 0.0, "yes": 1.0}
    if declared:  # a step that nobody chose keeps its place
        steps = [label for label in declared if not is_no_answer(label_key(label))]
        return {label: float(place) for place, label in enumerate(steps, start=1)}
    places = dict.fromkeys(labels, 0.0) if len(labels) == 1 else scale_places(labels)
    if not places:
        raise InputError(
            f"The labels in {name!r} have no order that is known here: {listing(labels.values())}. Put a "
            "number before each, as in '1 poor' and '2 good', or in Python give an ordered Categorical."
        )
    ranks = sorted(set(places.values()))
    return {labels[key]: ranks.index(places[key]) + 1.0 for key in sorted(places, key=places.__getitem__)}


def _refuse_near_codes(values: pd.Series, missing: Missing) -> None:
    """Surveys also mark a blank with 8 or 9 beside a scale of five, and with −1 beside one from 0 to 10."""
    known = values.dropna()
    high, low, strays = known[known > 5], known[known < 0], []
    if known.isin(range(6)).mean() >= 0.8 and high.min() >= 8:
        strays = sorted(set(high))
    elif known.isin(range(-2, 11)).all() and known.max() >= 5:
        strays = sorted(set(low))
    if strays and not takes_all(values, missing):
        codes = [f"{code:g}" for code in strays]
        raise InputError(
            f"The outcome {values.name!r} holds {listing(codes)}, outside the scale of its other values. If "
            f"that marks a blank, pass --missing {' '.join(codes[:5])}. If it is real, pass --missing none."
        )


def _refuse_constant(values: pd.Series, cells: pd.Series) -> None:
    if values.nunique() < 2:
        held = f"only the value {listing(cells[values.notna()][:1])}" if values.count() else "no value"
        raise InputError(f"The outcome {cells.name!r} has {held}, so there is no difference to explain.")


def _reading(scale: dict[str, float], name: object) -> list[Note]:
    steps = ", ".join(f"{label} {number:g}" for label, number in scale.items())
    return [Note(f"The answers in {name!r} count as numbers: {steps}.")] * bool(scale)


def is_recommendation(values: np.ndarray) -> bool:
    """Whether the values are whole numbers from 0 up to 10."""
    known = values[~np.isnan(values)]
    return bool(np.isin(known, range(11)).all() and known.max(initial=0) == 10)
