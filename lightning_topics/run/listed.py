"""The texts that a reader is shown, and counts of: whole documents, or the passages of long ones."""

import numpy as np
import pandas as pd

from lightning_topics.run.entries import entry_sizes
from lightning_topics.run.parts import Run
from lightning_topics.run.placement import NO_TOPIC
from lightning_topics.run.state import RunState

_LONG = 2_000  # characters in the average document


def lists_passages(run: Run) -> bool:
    return run.split and bool(run.tags.passage_words or run.documents["text"].str.len().mean() > _LONG)


def passage_topics(state: RunState) -> np.ndarray:
    """The main topic of each of `state.counted_passages`, or NO_TOPIC."""
    return state.contents.placement.passages.main[state.counted]


def raised_by_passages(state: RunState, places: np.ndarray) -> list[list[int]]:
    """For these of `state.counted_passages`: its main topic, and any other that its text raises there."""
    raising = state.contents.placement.raising[np.flatnonzero(state.counted)[places]]
    topics = state.shares.columns.tolist()
    found = [[] if topic == NO_TOPIC else [topic] for topic in passage_topics(state)[places].tolist()]
    for place, column in np.argwhere(raising).tolist():
        if topics[column] not in found[place]:
            found[place].append(topics[column])
    return found


def raising_any(state: RunState, topics: list[int]) -> float:
    """The part of the documents that raise one of the topics, or NaN if people's codes correct one."""
    if entry_sizes(state).corrected.keys() & set(topics):
        return np.nan
    return float(np.average(state.mentions[topics].any(axis=1), weights=state.plan.weights))


def listed_topics(state: RunState) -> pd.Series:
    """The main topic of each listed text that counts, or NO_TOPIC, by its document's row."""
    if lists_passages(state.run):
        return pd.Series(passage_topics(state), state.counted_passages["row"])
    return pd.Series(state.contents.placement.texts.main[state.plan.used], state.shares.index)
