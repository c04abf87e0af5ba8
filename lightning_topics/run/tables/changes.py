"""The table that compares the rows of the last update with those of the wave before."""

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.changes import share_changes
from lightning_topics.analysis.stats.means import as_weights
from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState


@derived
def sides(state: RunState) -> tuple[np.ndarray, np.ndarray]:
    """Among the rows that count: which are of the wave before, and which of the last update."""
    waves = state.run.waves[state.plan.used]
    after = waves == len(state.run.origin.updates)
    return ~after if state.run.origin.plain_changes else waves == waves[~after].max(), after


@derived
def changes(state: RunState) -> pd.DataFrame:
    """Each topic's share `before` and `after`, which is in the rows of the last update."""
    return state.named(_changes(state)) if state.run.origin.updates else pd.DataFrame()


@derived
def _changes(state: RunState) -> pd.DataFrame:
    run, plan, (before, after) = state.run, state.plan, sides(state)
    weights = as_weights(plan.weights, len(after)) * (before | after)
    groups = None if run.origin.plain_changes else plan.groups
    table = share_changes(state.shares, after, groups, plan.clusters, weights)
    came = {
        topic
        for topic, wave in zip(run.numbers, run.topics.waves, strict=True)
        if wave == len(run.origin.updates)
    }
    new = [came.issuperset(state.contents.members[topic]) for topic in table["topic"]]
    table.insert(table.columns.get_loc("clear") + 1, "new", new)
    return table
