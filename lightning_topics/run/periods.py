"""Periods and stretches of time as a sentence names them."""

import numpy as np
import pandas as pd

from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState
from lightning_topics.tables.time_bins import unit_and_step

_SPACE = "\N{NO-BREAK SPACE}"  # so that a date stays on one line
_NOUNS = {"h": "hour", "D": "day", "M": "month", "Y": "year"}


def period_words(state: RunState) -> list[str]:
    """Such as July 2016, the week of 4 July 2016, the 1860s, or wave 3."""
    if (bins := state.plan.bins) is None:
        return []
    if not isinstance(bins.starts, pd.DatetimeIndex):
        return [f"{state.run.columns.time} {label}" for label in bins.labels]
    unit, step = unit_and_step(bins.size)
    if unit == "Y" or (unit, step) == ("M", 3):
        return [f"the {label}" if label.endswith("0s") else label for label in bins.labels]
    opening = "the week of " if (unit, step) == ("D", 7) else f"the {step} {_NOUNS[unit]}s from "
    opening = "the hour from " * (unit == "h") if step == 1 else opening
    return [opening + _date(start, unit) for start in bins.starts]


def axis_note(state: RunState) -> str:
    """What a figure must add where its axis shows only the start of each period."""
    bins = state.plan.bins
    if bins is None or not isinstance(bins.starts, pd.DatetimeIndex):
        return ""
    unit, step = unit_and_step(bins.size)
    if step == 1 or unit == "Y" or (unit, step) == ("M", 3):
        return ""
    length = "a week" if (unit, step) == ("D", 7) else f"{step} {_NOUNS[unit]}s"
    return f"A period is {length}, and is named by its first {_NOUNS[unit]}."


def span(state: RunState, chosen: np.ndarray | slice = slice(None)) -> str:
    """From the first date to the last of some of the rows that count, no finer than all the dates are."""
    dates = state.run.documents["date"][state.plan.used]
    own = dates[chosen]
    if pd.api.types.is_float_dtype(dates):
        ends = [f"{state.run.columns.time} {number:g}" for number in (own.min(), own.max())]
    else:
        unit = finest_unit(dates)
        ends = [_date(moment, unit) for moment in (own.min(), own.max())]
        if unit != "Y" and own.min().year == own.max().year and ends[0] != ends[1]:
            ends[0] = ends[0].rpartition(_SPACE)[0]
    return " to ".join(dict.fromkeys(ends))


def finest_unit(dates: pd.Series) -> str:
    """NumPy's letter for days, months or years: whichever the dates need."""
    distinct = dates.drop_duplicates().dt
    return "D" if (distinct.day > 1).any() else "M" if (distinct.month > 1).any() else "Y"


@derived
def short_periods(state: RunState) -> np.ndarray:
    """(periods,) the first and the last, where their dates cover under half as long as a usual period's."""
    bins = state.plan.bins
    assert bins is not None
    dates = state.run.documents["date"][state.plan.used][bins.codes >= 0]
    short = np.zeros(len(bins.labels), bool)
    if dates.nunique() > 1:
        within = dates.groupby(bins.codes[bins.codes >= 0])
        # A date stands for the time until the next, so three daily dates cover three days.
        covered = within.max() - within.min() + dates.drop_duplicates().sort_values().diff().median()
        short[[0, -1]] = covered.iloc[[0, -1]] < covered.median() / 2
    return short


def _date(moment: pd.Timestamp, unit: str) -> str:
    parts = [f"{moment:%H:%M} on", str(moment.day), moment.month_name(), str(moment.year)]
    return _SPACE.join(parts["hDMY".index(unit) :])
