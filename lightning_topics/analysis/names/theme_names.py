"""Who, when and what a theme is. It reads the table behind `themes.csv`, so a stored run needs no new fit."""

import numpy as np
import pandas as pd

# A group or period belongs to a sub-theme while it weighs this much of the sub-theme's leading one.
_NOTABLE = 0.2
_SMALLEST_TOPIC = 0.05


def theme_topics(rows: pd.DataFrame) -> list[tuple[int, float]]:
    """From the rows of one theme or sub-theme: each topic that is 5% of it or more, the largest first.

    Where the weight is spread more thinly, they are the topics with half of the leading one's or more.
    """
    weights = theme_weights(rows, "topic").sort_values(ascending=False, kind="stable")
    listed = weights[weights >= min(_SMALLEST_TOPIC, max(weights.max() / 2, 0.01))]
    return [(int(label), float(weight)) for label, weight in listed.items()]


def theme_labels(rows: pd.DataFrame, mode: str) -> list[str]:
    """From the rows of one theme or sub-theme: the groups or periods that it is of, the weightiest first."""
    weights = theme_weights(rows, mode).sort_values(ascending=False, kind="stable")
    return list(weights.index[weights >= _NOTABLE * weights.max()])


def theme_weights(rows: pd.DataFrame, mode: str) -> pd.Series:
    """By label, in the table's order. They sum to 1."""
    own = rows["mode"].to_numpy() == mode
    codes, labels = pd.factorize(rows["label"].to_numpy()[own])
    weights = np.bincount(codes, rows["weight"].to_numpy(float)[own])
    return pd.Series(weights / weights.sum(), labels.astype(str))
