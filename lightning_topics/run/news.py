"""What the last update brought, in words and in texts. The terminal, the page and the workbook share it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.changes import share_changes
from lightning_topics.run.listed import passage_topics
from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState
from lightning_topics.run.tables.changes import changes
from lightning_topics.run.tables.topics import quotes_among
from lightning_topics.run.waves import arrivals, dates_of, sides, steps, wave_name, weights_in

_NAMED_GROUPS = 3


class News(NamedTuple):
    before: str  # the dates of the wave before, or ""
    after: str
    sides: str  # a sentence on what is compared with what
    sources: list[str]  # the files of the two sides, where they have names
    waves: list[int]  # that `before` covers
    held_fixed: str | None  # the column whose mix is
    mix: str  # a sentence on how that moved, or ""
    untested: str  # a sentence on why no change has a test, or ""


@derived
def news(state: RunState) -> News:
    run, (before, after) = state.run, sides(state)
    waves = np.unique(run.waves[state.plan.used][before]).tolist()
    files = [run.origin.source, *run.origin.updates]
    sources = [name for name in dict.fromkeys(files[wave] for wave in [*waves, -1]) if name]
    group = None if state.plan.groups is None or run.origin.plain_changes else run.columns.group
    table, untested = changes(state), ""
    if table["low"].isna().all():
        cause = f", or all have the same {run.columns.cluster}" * bool(run.columns.cluster)
        untested = f"No change can be tested: one side has too few documents{cause}."
    elif table["p_adjusted"].isna().all():
        untested = f"No change can be tested: in {group!r}, the two sides have too little in common."
    then, now = dates_of(state, before), dates_of(state, after)
    old, new = table.loc[0, ["documents_before", "documents_after"]]
    compared = (
        f"This compares the latest {new:,} document{'s' * (new != 1)}{f' ({now})' * bool(now)} with the "
        f"{old:,} before{f' ({then})' * bool(then)}."
    )
    return News(then, now, compared, sources, waves, group, _mix(state), untested)


def _mix(state: RunState) -> str:
    """It describes these very rows, so authors are no clusters here."""
    if (groups := state.plan.groups) is None:
        return ""
    before, after = sides(state)
    table = share_changes(pd.get_dummies(groups), after, weights=weights_in(state, before | after))
    moved = table[table["clear"]].sort_values(
        "change", key=lambda own: own.abs().round(6), ascending=False, kind="stable"
    )
    told = [
        f"{row.topic} from {row.before:.0%} to {row.after:.0%}" for row in moved[:_NAMED_GROUPS].itertuples()
    ]
    told += [f"and {len(moved) - _NAMED_GROUPS} more"] * (len(moved) > _NAMED_GROUPS)
    return f"The mix of {state.run.columns.group} moved: {', '.join(told)}." if told else ""


@derived
def trend(state: RunState) -> pd.DataFrame:
    """Topics × `steps`, each under its dates or its wave. A share is blank before its topic came."""
    waves, columns = state.run.waves[state.plan.used], []
    for rows in steps(state):
        weights, wave = weights_in(state, rows), waves[rows].max(initial=0)
        if weights.any():
            shares = (weights @ state.shares / weights.sum()).where(arrivals(state) <= wave)
            columns.append((dates_of(state, rows), wave_name(wave), shares))
    dates, names, shares = zip(*columns, strict=True)
    dated = all(dates) and len(set(dates)) == len(dates)
    return pd.concat(shares, axis=1, keys=dates if dated else names)


def news_quotes(state: RunState) -> pd.DataFrame:
    """For each topic that is announced: quotes of the new rows, or of the wave before where it went away."""
    if (table := changes(state)).empty:
        return quotes_among(state, {})
    places = state.plan.used.cumsum()[state.counted_passages["row"] - 1] - 1
    (before, after), led = sides(state), passage_topics(state)
    return quotes_among(
        state,
        {
            topic: (before if verdict in ("fell", "had fallen") else after)[places] & (led == topic)
            for topic, verdict in zip(table["topic"], table["verdict"], strict=True)
            if verdict
        },
    )
