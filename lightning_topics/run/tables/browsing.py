"""Passages for a person to read while she shapes the topics, and texts whose tags she checks."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.spellings import code_key
from lightning_topics.errors import InputError
from lightning_topics.run import asking
from lightning_topics.run.listed import passage_topics
from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState

Order = Literal["random", "most", "least"]

_CODES_A_CATEGORY = 3


def passages_in(state: RunState, topic: int | None, keywords: Sequence[str], order: Order) -> pd.DataFrame:
    """The `row`, `passage` and main `topic` of those that hold any of the keywords, in a topic or in all.

    The topic may be NO_TOPIC. `most` and `least` go by the main topic's share. The index is that of `Tags`.
    """
    places, main = _shuffled(state), state.contents.placement.passages.main
    if topic is not None:
        places = places[main[places] == topic]
    if keywords:
        places = places[np.isin(places, np.concatenate([*map(state.contents.passages.holding, keywords)]))]
    if order != "random":
        shares = state.contents.placement.passages.shares[places].max(1)
        places = places[np.argsort(shares if order == "least" else -shares, kind="stable")]
    return state.contents.passages.numbered(places).assign(topic=main[places])


def in_context(state: RunState, places: pd.DataFrame, reach: int) -> pd.DataFrame:
    """From a `row` and a `passage`: its `topic`, its `text`, and some words `before` and `after`."""
    rows, numbers = (places[name].to_numpy(int) for name in ("row", "passage"))
    positions = np.searchsorted(state.contents.passages.owners, rows - 1) + numbers - 1
    spans = state.run.tags.passages[["start", "end"]].iloc[positions].to_numpy()
    pieces = [
        (_shortened(text[:start][::-1], reach)[::-1], text[start:end], _shortened(text[end:], reach))
        for text, (start, end) in zip(state.run.documents["text"].iloc[rows - 1], spans, strict=True)
    ]
    table = pd.DataFrame(pieces, columns=["before", "text", "after"], dtype=object)
    return table.assign(row=rows, passage=numbers, topic=state.contents.placement.passages.main[positions])


@derived
def passage_counts(state: RunState) -> dict[int, int]:
    """Of each main topic, and of NO_TOPIC."""
    return pd.Series(passage_topics(state)).value_counts().to_dict()


def tagged_rows(state: RunState, category: str) -> np.ndarray:
    """The uncoded rows with this tag, the least sure first. Those of the random sample must stay unseen."""
    codes = state.codes
    if category not in codes.tags:
        raise InputError(f"The model has not learned {category!r} yet. Code a few texts with it first.")
    free = asking.uncoded(state) & ~state.run.documents.index.isin(codes.drawn)
    rows = np.flatnonzero(free & codes.tags[category].to_numpy(bool))
    return rows[np.argsort(codes.probabilities[category].to_numpy()[rows], kind="stable")] + 1


def topics_as_categories(state: RunState, row: int) -> list[str]:
    """The categories that are named as a topic of this row is. A row of the random sample gets none."""
    if row - 1 in state.codes.drawn or not state.plan.used[row - 1]:
        return []
    names = {code_key(name): name for name in asking.known_categories(state)}
    raised = state.shares.loc[row][state.mentions.loc[row]].sort_values(ascending=False).index
    return [names[key] for topic in raised if (key := code_key(state.naming.names[topic])) in names]


def suggestion(state: RunState, row: int, tags: list[str]) -> list[str]:
    """Until the model has learned from a few codes of each category, a text's topics are the better guess."""
    young = len(state.codes.given) < _CODES_A_CATEGORY * len(asking.known_categories(state))
    return (young and topics_as_categories(state, row)) or tags


def _shortened(text: str, reach: int) -> str:
    return text if len(text) <= reach else f"{text[:reach].rpartition(' ')[0] or text[:reach]}…"


@derived
def _shuffled(state: RunState) -> np.ndarray:
    """One order for all lists, so that a move leaves the other passages where they were."""
    return np.random.default_rng(0).permutation(state.contents.passages.counted)
