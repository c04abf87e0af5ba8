"""What each of Neural NCPD's patterns comes to in the topics as they now are."""

from typing import NamedTuple

import numpy as np

from lightning_topics.analysis.names.theme_names import theme_labels, theme_topics, theme_weights
from lightning_topics.run.peaks import RISE
from lightning_topics.run.tables.declared import Tables


class Pattern(NamedTuple):
    theme: int
    groups: list[str]  # the weightiest first
    periods: list[int]  # positions among all the periods
    weights: np.ndarray  # (all periods,) the part of the pattern in each
    rows: np.ndarray  # (the rows that count,) those of its groups in its periods
    topics: dict[int, tuple[float, float]]  # each one's share in those rows, and in all


def patterns(tables: Tables) -> list[Pattern]:
    """The fit only proposes a pattern's topics. One is kept where the pattern's own documents bear it out."""
    plan, found = tables.plan, []
    if plan.bins is None or plan.groups is None:
        return []
    table = tables.topics.set_index("topic")
    # An entry whose size people's codes correct must not show another one here.
    usual = table["share"][~table["hidden"] & (table["basis"] != "codes")]
    weights = np.ones(len(tables.shares)) if plan.weights is None else plan.weights
    for (theme, _), own in tables.themes.groupby(["theme", "subtheme"]):
        when = theme_weights(own, "period").reindex(plan.bins.labels, fill_value=0)
        groups, periods = theme_labels(own, "group"), when.index.get_indexer(theme_labels(own, "period"))
        rows = plan.groups.isin(groups).to_numpy() & np.isin(plan.bins.codes, periods)
        if not weights[rows].any():
            continue
        inside = dict(zip(tables.shares, np.average(tables.shares[rows], 0, weights[rows]), strict=True))
        if topics := {
            topic: (inside[topic], usual[topic])
            for topic, _ in theme_topics(own)
            if topic in usual.index and inside[topic] >= RISE * usual[topic]
        }:
            present = set(plan.groups[rows])
            groups = [group for group in groups if group in present]
            filled = np.unique(plan.bins.codes[rows]).tolist()
            found.append(Pattern(int(theme), groups, filled, when.to_numpy(), rows, topics))
    return found
