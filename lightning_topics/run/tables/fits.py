"""The tables on how the topics were fitted and tested."""

import pandas as pd

from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState
from lightning_topics.run.tables.topics import in_one_cell


def dropped(state: RunState) -> pd.DataFrame:
    """The commonest words that each `filter` dropped, and how many `documents` hold each."""
    return state.run.words.dropped


@derived
def stability(state: RunState) -> pd.DataFrame:
    """A row for each refit and each of the model's topics, merged or not."""
    return _shown(state, state.run.refits.stability)


@derived
def comparison(state: RunState) -> pd.DataFrame:
    """A row for each topic of each compared count. Only this run's own topics have a `name`."""
    table = _shown(state, state.run.refits.comparison)
    return table.assign(name=table["name"].where(table["num_topics"] == state.run.num_topics))


@derived
def counts(state: RunState) -> pd.DataFrame:
    """A row for each compared number of topics. `diversity` is the fraction of distinct top words."""
    fits, scores = state.run.refits.comparison.groupby("num_topics"), state.run.refits.held_out
    table = fits[["npmi", "stability"]].mean()
    table["diversity"] = [own.explode().nunique() / len(own.explode()) for _, own in fits["words"]]
    return scores.join(table, on="num_topics") if len(scores) else scores


def _shown(state: RunState, table: pd.DataFrame) -> pd.DataFrame:
    return state.named(table.assign(words=table["words"].map(in_one_cell)))
