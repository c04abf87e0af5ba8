"""The texts that a reader is shown, and counts of: whole documents, or the passages of long ones."""

import numpy as np
import pandas as pd

from lightning_topics.run.exploration import Exploration
from lightning_topics.run.parts import Run

NO_TOPIC = -1

_LONG = 2_000  # characters in the average document


def lists_passages(run: Run) -> bool:
    return run.split and bool(run.tags.passage_words or run.documents["text"].str.len().mean() > _LONG)


def passage_topics(exploration: Exploration) -> np.ndarray:
    """The main topic of each of `exploration.passages`, or NO_TOPIC."""
    largest = exploration.shares.columns.to_numpy()[exploration.passage_shares.argmax(1)]
    return np.where(exploration.passages["placed"], largest, NO_TOPIC)


def listed_topics(exploration: Exploration) -> pd.Series:
    """The main topic of each listed text that counts, or NO_TOPIC, by its document's row."""
    if lists_passages(exploration.run):
        return pd.Series(passage_topics(exploration), exploration.passages["row"])
    return exploration.main_topic[exploration.plan.used].fillna(NO_TOPIC).astype(int)
