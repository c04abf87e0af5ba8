"""The themes in words: who and when each one is, its topics, and what they all leave out.

Everything here reads the table behind `themes.csv`, so a stored run needs no new fit.
"""

from collections import Counter
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

# A group or period belongs to a sub-theme while it weighs this much of the sub-theme's leading one.
_NOTABLE = 0.2
_NAMED_GROUPS = 3
_NAMED_SPANS = 2
_SMALLEST_TOPIC = 0.05


class Coverage(NamedTuple):
    """How much the themes say.

    Attributes:
        explained: the part of the groups' departures from the overall topic shares that the sub-themes
            reproduce, as a sum of squares.
        groups: those with dated documents that are in no sub-theme.
        periods: the same for periods; neighbours are joined, as in "1870s to 1920s".
        topics: those that no sub-theme lists.
    """

    explained: float
    groups: list[str]
    periods: list[str]
    topics: list[int]


def theme_names(themes: pd.DataFrame) -> dict[tuple[int, int | None], str]:
    """A name such as "Lincoln and Grant, 1860s to 1870s" by (theme, sub-theme), and by (theme, None).

    Two themes, or two sub-themes, with the same groups and periods are told apart by a number.
    """
    whole = {(int(theme), None): _name(rows) for theme, rows in themes.groupby("theme")}
    parts = {
        (int(theme), int(sub)): _name(rows) for (theme, sub), rows in themes.groupby(["theme", "subtheme"])
    }
    names: dict[tuple[int, int | None], str] = {}
    for level in (whole, parts):
        seen: Counter[str] = Counter()
        for key, name in level.items():
            seen[name] += 1
            names[key] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def theme_topics(rows: pd.DataFrame) -> list[tuple[int, float]]:
    """From the rows of one theme or sub-theme: each topic that is 5% of it or more, the largest first.

    Where the weight is spread more thinly, they are the topics with half of the leading one's or more.
    """
    weights = theme_weights(rows, "topic").sort_values(ascending=False, kind="stable")
    listed = weights[weights >= min(_SMALLEST_TOPIC, max(weights.max() / 2, 0.01))]
    return [(int(label), float(weight)) for label, weight in listed.items()]


def theme_labels(rows: pd.DataFrame, mode: str) -> list[str]:
    """From the rows of one theme or sub-theme: the groups or periods by which it is named."""
    notable = _notable(theme_weights(rows, mode))
    return list(notable.index[notable])


def theme_coverage(themes: pd.DataFrame, error: float, trends: pd.DataFrame) -> Coverage:
    """From a themes table that is not empty, its fit's relative error, and `shares_over_time` by group."""
    subthemes = [rows for _, rows in themes.groupby("subtheme")]
    cells = trends[trends["group"].notna() & (trends["documents"] > 0)]
    missed = {}
    for mode in ("group", "period"):
        covered = pd.concat([_notable(theme_weights(rows, mode)) for rows in subthemes], axis=1).any(axis=1)
        missed[mode] = ~covered & covered.index.isin(cells[mode].astype(str))
    listed = {topic for rows in subthemes for topic, _ in theme_topics(rows)}
    return Coverage(
        1 - error**2,
        list(missed["group"].index[missed["group"]]),
        _spans(missed["period"]),
        sorted({int(label) for label in theme_weights(themes, "topic").index} - listed),
    )


def _name(rows: pd.DataFrame) -> str:
    who, when = theme_weights(rows, "group"), theme_weights(rows, "period")
    groups = list(who[_notable(who)].sort_values(ascending=False, kind="stable").index)
    if len(groups) == len(who) > 2:
        groups = ["All groups"]
    elif len(groups) > _NAMED_GROUPS:
        groups[_NAMED_GROUPS - 1 :] = [f"{len(groups) - _NAMED_GROUPS + 1} others"]
    spans = _spans(_notable(when))
    if len(spans) > _NAMED_SPANS:
        first, last = when.index[np.flatnonzero(_notable(when))[[0, -1]]]
        spans = [f"at times from {first} to {last}"]
    return f"{_joined(groups)}, {_joined(spans)}"


def theme_weights(rows: pd.DataFrame, mode: str) -> pd.Series:
    """By label, in the table's order. They sum to 1."""
    weights = rows[rows["mode"] == mode].groupby("label", sort=False)["weight"].sum().rename(index=str)
    return weights / weights.sum()


def _notable(weights: pd.Series) -> pd.Series:
    return weights >= _NOTABLE * weights.max()


def _spans(chosen: pd.Series) -> list[str]:
    """The runs of neighbouring periods that are True."""
    runs = [list(run) for kept, run in groupby(chosen.index, chosen.get) if kept]
    return [run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs]


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
