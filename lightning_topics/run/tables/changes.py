"""The table that compares the rows of the last update with those of the wave before."""

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.changes import share_changes
from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState
from lightning_topics.run.waves import arrivals, neighbours, sides, steps, weights_in


@derived
def changes(state: RunState) -> pd.DataFrame:
    """Each topic's share `before` and `after`, which is in the rows of the last update, and a `verdict`."""
    return state.named(_changes(state)) if state.run.origin.updates else pd.DataFrame()


@derived
def _changes(state: RunState) -> pd.DataFrame:
    table = _compared(state, *sides(state), _by_neighbours(state))
    new, rose = arrivals(state) == len(state.run.origin.updates), table["same_mix_change"] > 0
    verdicts = np.where(
        _earlier(state, rose), np.where(rose, "had risen", "had fallen"), np.where(rose, "rose", "fell")
    )
    place = table.columns.get_loc("clear")
    table.insert(place + 1, "new", new)
    table.insert(place + 2, "verdict", np.select([new, table["clear"]], ["new", verdicts], "").astype(object))
    return table


def _compared(
    state: RunState, before: np.ndarray, after: np.ndarray, second: pd.DataFrame | None = None
) -> pd.DataFrame:
    groups = None if state.run.origin.plain_changes else state.plan.groups
    weights = weights_in(state, before | after)
    return share_changes(state.shares, after, groups, state.plan.clusters, weights, second=second)


def _by_neighbours(state: RunState) -> pd.DataFrame | None:
    """For the topics that were fitted to the wave before: the mean share in each row's neighbours."""
    run = state.run
    fitted = arrivals(state) == run.waves[state.plan.used][sides(state)[0]].max()
    if run.origin.plain_changes or run.tags.counts is None or not fitted.any():
        return None
    (rows, near), shares = neighbours(state), state.shares.loc[:, fitted]
    means = sum(shares.to_numpy(float)[own] for own in near.T) / near.shape[1]
    return pd.DataFrame(means, shares.index[rows], shares.columns)


def _earlier(state: RunState, rose: pd.Series) -> np.ndarray:
    """(topics,) whether it had moved that way by the end of the wave before, and no further since."""
    (before, after), lately = sides(state), steps(state)[-2]
    if (before == lately).all():
        return np.zeros(len(rose), bool)
    then, since = (
        np.where(rose, table["same_mix_low"] > 0, table["same_mix_high"] < 0)
        for table in (_compared(state, before & ~lately, lately), _compared(state, lately, after))
    )
    return then & ~since
