"""When and among whom each topic was at its height, and how it moved from early to late."""

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.trends import fewest_documents, shares_by_group
from lightning_topics.run.listed import listed_topics
from lightning_topics.run.memo import derived
from lightning_topics.run.periods import short_periods
from lightning_topics.run.tables.declared import Tables

RISE = 1.5  # times a topic's usual share
_FEWEST_IN_A_GROUP = 10
_NEGLIGIBLE = 0.0005  # a share that prints as 0.0%


@derived
def marked_trends(tables: Tables) -> pd.DataFrame:
    """`tables.trends`, with the one rule by which every view reads a period.

    Added columns:
        usual: the topic's share over all periods of that line, which is all documents or one group's.
        fewest: how many documents a period of that line needs.
        sure: the period has them, is not cut short, and shows no rise that a single document gives most of.
        peak: it is the topic's highest among the sure periods of its line, and the topic leads a text in it.
        texts: how many of the period's listed texts the topic leads.
    """
    plan, trends = tables.plan, tables.trends
    assert plan.bins is not None
    periods, topics = len(plan.bins.labels), tables.shares.shape[1]
    weights = np.ones(len(plan.bins.codes)) if plan.weights is None else plan.weights
    weighted = tables.shares.mul(weights, axis=0)
    listed = listed_topics(tables)
    led, owners = tables.shares.columns.get_indexer(listed), tables.shares.index.get_indexer(listed.index)
    corrected = (tables.topics["basis"] == "codes").to_numpy()
    overall = trends["documents"].to_numpy()[:periods]
    lines, short = [], short_periods(tables)
    for group, table in trends.groupby("group", dropna=False, sort=False):
        rows = (plan.bins.codes >= 0) & (True if pd.isna(group) else np.asarray(plan.groups == group))
        shares = table["share"].to_numpy().reshape(topics, periods).T
        sizes = table["documents"].to_numpy()[:periods]
        own = weighted if rows.all() else weighted[rows]
        usual = own.sum().to_numpy() / (weights[rows].sum() or np.nan)
        whole = tables.topics if pd.isna(group) else tables.groups[tables.groups["group"] == group]
        usual = np.where(corrected, whole["share"], usual)
        fewest = fewest_documents(sizes, overall)
        within = own.groupby(plan.bins.codes[rows])
        lone = (2 * within.max() > within.sum()).reindex(range(periods), fill_value=False).to_numpy(bool)
        lone = lone & (sizes > 2)[:, None] & (shares >= RISE * usual) & ~corrected
        sure = ((sizes >= fewest) & ~short)[:, None] & ~np.isnan(shares) & ~lone
        peak = sure & (np.arange(periods)[:, None] == np.where(sure, shares, -1).argmax(0))
        texts, counted = np.zeros((periods, topics), int), rows[owners] & (led >= 0)
        np.add.at(texts, (plan.bins.codes[owners[counted]], led[counted]), 1)
        peak &= (shares >= _NEGLIGIBLE) & ((texts > 0) | corrected)
        cells = {"sure": sure.T.ravel(), "peak": peak.T.ravel(), "texts": texts.T.ravel()}
        lines.append(table.assign(usual=usual.repeat(periods), fewest=fewest, **cells))
    return pd.concat(lines)


def early_and_late(tables: Tables) -> tuple[list[np.ndarray], pd.DataFrame] | None:
    """The rows of the first and last third of the periods that have enough documents; and the `early` and
    `late` share of each topic whose 95% intervals there do not meet."""
    plan = tables.plan
    if plan.bins is None:
        return None
    sizes = tables.trends["documents"].to_numpy()[: len(plan.bins.labels)]
    filled = np.flatnonzero(sizes >= fewest_documents(sizes, sizes))
    if len(filled) < 2:
        return None
    third = -(-len(filled) // 3)
    dated = plan.bins.codes >= 0
    ends = [dated & (plan.bins.codes <= filled[third - 1]), plan.bins.codes >= filled[-third]]
    sides = pd.Series(np.select(ends, ["early", "late"], "")).where(ends[0] | ends[1])
    means = shares_by_group(tables.shares, sides, plan.clusters, plan.weights, None, plan.intervals)
    share, low, high = (
        means.pivot(index="topic", columns="group", values=one) for one in ("share", "low", "high")
    )
    # An entry whose size people's codes correct must not show another one here.
    own = tables.topics.set_index("topic")["basis"] != "codes"
    return ends, share[own & (low.max(axis=1, skipna=False) > high.min(axis=1, skipna=False))]


def leading_groups(tables: Tables) -> dict[int, tuple[str, float]]:
    """By topic, the group in which it is largest and its share there, if that is half again the rest's.
    Where that group is small, none is named: the next one would contradict the figure of them all."""
    leaders = {}
    for topic, own in tables.groups.dropna(subset="share").groupby("topic") if len(tables.groups) else ():
        first, others = own.loc[own["share"].idxmax()], own.drop(own["share"].idxmax())
        if len(others) and first["documents"] >= _FEWEST_IN_A_GROUP:
            rest = np.average(others["share"], 0, others["effective"])
            if first["share"] >= max(RISE * rest, _NEGLIGIBLE):
                leaders[int(topic)] = first["group"], float(first["share"])
    return leaders
