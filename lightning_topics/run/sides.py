"""Which texts praise each topic or category, and which complain of it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import code_table
from lightning_topics.analysis.tone.sides import SIDES, text_sides
from lightning_topics.run.coded import passage_chances
from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState


class Subjects(NamedTuple):
    """The topics that remain, or people's categories."""

    labels: pd.Index
    raised: np.ndarray  # (all passages, subjects) those by which the texts raise each
    mentions: np.ndarray  # (rows that count, subjects)
    sides: np.ndarray  # (rows that count, subjects) 1 for praise, −1 for a complaint, and otherwise 0


@derived
def subjects(state: RunState, kind: str) -> Subjects:
    """`kind` is "topic" or "category"."""
    placement, used = state.contents.placement, state.plan.used
    owners = state.run.tags.passages["document"].to_numpy()
    if kind == "topic":
        labels, raised, mentions = state.mentions.columns, placement.raising, state.mentions.to_numpy()
    else:
        tags, given = state.codes.tags, code_table(state.run.code_cells())
        labels, own = tags.columns, given.reindex(columns=tags.columns, fill_value=False).to_numpy(bool)
        held = np.where(own.any(1, keepdims=True), own, tags.to_numpy(bool))
        raised, mentions = held[owners] & _on_category(passage_chances(state.run), owners), held[used]
    sides = text_sides(state.run.tones.passages, raised, owners, len(used))[used]
    return Subjects(labels.rename(kind), raised, mentions, sides)


def _on_category(chances: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """If a text has a category, it is by its likeliest passage, and by any other that is likely too."""
    best = np.maximum.reduceat(chances, np.flatnonzero(np.diff(owners, prepend=-1)))
    return chances >= np.minimum(best[owners], 0.5)


def kinds(state: RunState) -> list[str]:
    return ["topic", *["category"] * bool(state.coded)]


def side_columns(state: RunState, kind: str = "topic") -> dict[str, np.ndarray]:
    """`praise` and `complaint`, as (rows that count, subjects) booleans. A run without tone has neither."""
    if not state.run.has_tone:
        return {}
    return {name: subjects(state, kind).sides == sign for name, sign in SIDES.items()}


def side_shares(state: RunState, kind: str) -> dict[str, np.ndarray]:
    """(subjects,) the part of the documents on each side."""
    return {name: np.average(own, 0, state.plan.weights) for name, own in side_columns(state, kind).items()}


def with_sides(state: RunState, shares: Callable[[Any], pd.DataFrame]) -> pd.DataFrame:
    """A table of `shares` from the topics' mentions, with `praise` and `complaint` computed alike."""
    table = shares(state.mentions)
    for name, values in side_columns(state).items():
        table[[name, f"{name}_low", f"{name}_high"]] = shares(values)[
            ["mentions", "mentions_low", "mentions_high"]
        ]
    return table
