"""Every figure by the levels of each column of labels: the banner of a cross-table."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.corrected import group_shares
from lightning_topics.analysis.stats.drivers import mean_outcomes
from lightning_topics.analysis.stats.means import as_weights
from lightning_topics.analysis.stats.trends import shares_by_group
from lightning_topics.run.contrasts import designs_of
from lightning_topics.run.entries import entry_sizes
from lightning_topics.run.sides import with_sides
from lightning_topics.run.state import RunState
from lightning_topics.tables.outcomes import is_recommendation


class Banner(NamedTuple):
    """Each table is indexed by what it measures, if anything, and then by level."""

    name: str | None  # None for all documents, which are one level
    bases: pd.DataFrame  # `documents` and `effective`, and any `outcome` and `nps`
    topics: pd.DataFrame  # as groups.csv
    categories: pd.DataFrame  # as categories.csv, or empty


def banners(state: RunState) -> list[Banner]:
    """All documents, the group, and each other covariate of labels in the rows that its tests rest on."""
    count, group = len(state.shares), state.run.columns.group
    columns: dict[str | None, pd.Series] = {None: pd.Series(["All"] * count)}
    if state.plan.groups is not None:
        columns[group] = state.plan.groups
    for design in designs_of(state):
        for name in dict.fromkeys(term.covariate for term in design.terms if term.level is not None):
            labels = design.levels[name].set_axis(np.flatnonzero(design.rows))
            columns.setdefault(name, labels.reindex(range(count)))
    return [_banner(state, name, labels) for name, labels in columns.items()]


def _banner(state: RunState, name: str | None, labels: pd.Series) -> Banner:
    plan, categories = state.plan, pd.DataFrame()
    topics = with_sides(
        state,
        lambda raised: shares_by_group(
            state.shares, labels, plan.clusters, plan.weights, raised, plan.intervals
        ),
    )
    bases = topics.drop_duplicates("group").set_index("group")[["documents", "effective"]]
    if (outcomes := state.run.documents.get("outcome")) is not None:
        chosen = np.column_stack([labels.isin([level]) for level in bases.index])
        weights, nps = as_weights(plan.weights, len(labels)), is_recommendation(outcomes.to_numpy())
        means = mean_outcomes(outcomes.to_numpy()[plan.used], chosen, weights, plan.clusters, nps)
        bases = bases.join(means.set_axis(bases.index))
    if state.coded:
        categories = group_shares(state.coded.sample, labels)
        categories = categories.set_index(["category", "group"])
        for topic, code in entry_sizes(state).corrected.items():
            corrected = categories["share"][code][bases.index].to_numpy()
            for column in "share", "mentions":
                topics.loc[topics["topic"] == topic, column] = corrected
    return Banner(name, bases, topics.set_index(["topic", "group"]), categories)
