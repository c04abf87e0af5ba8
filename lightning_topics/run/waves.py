"""The rows that an updated run compares. Each mask is over the rows that count."""

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.means import as_weights
from lightning_topics.analysis.stats.neighbours import MOST_REFERENCES, nearest
from lightning_topics.run.memo import derived
from lightning_topics.run.periods import finest_unit
from lightning_topics.run.state import RunState

_MOST_STEPS = 6
_FEWEST_ROWS = 20  # in a stretch of time
_MOST_MEASURED = 10_000  # rows of each side


def wave_name(wave: int) -> str:
    return f"update {wave}" if wave else "first rows"


@derived
def sides(state: RunState) -> tuple[np.ndarray, np.ndarray]:
    """Which are of the wave before, and which of the last update."""
    waves = state.run.waves[state.plan.used]
    after = waves == len(state.run.origin.updates)
    return ~after if state.run.origin.plain_changes else waves == waves[~after].max(), after


@derived
def steps(state: RunState) -> list[np.ndarray]:
    """The rows of each step of the trend: the latest waves, of which the one before may be several."""
    waves, (before, after) = state.run.waves[state.plan.used], sides(state)
    earlier = [waves == wave for wave in np.unique(waves[~before & ~after])[-_MOST_STEPS:]]
    return [*earlier, *_stretches(state, before, after), after][-_MOST_STEPS:]


def _stretches(state: RunState, before: np.ndarray, after: np.ndarray) -> list[np.ndarray]:
    """Where the new rows follow the others in time, those in stretches of as many periods as the new span."""
    if state.plan.bins is None:
        return [before]
    periods = state.plan.bins.codes
    old, new = (periods[side & (periods >= 0)] for side in (before, after))
    # A few late entries should not undo the order.
    start = np.quantile(new, 0.1, method="lower") if len(new) else -1
    if not len(old) or start < np.quantile(old, 0.9):
        return [before]
    back = np.where(before & (periods >= 0), (old.max() - periods) // (new.max() - start + 1), -1)
    found = [rows for far in range(_MOST_STEPS, -1, -1) if (rows := back == far).sum() >= _FEWEST_ROWS]
    return found if len(found) > 1 and back[found[-1]][0] == 0 else [before]


@derived
def neighbours(state: RunState) -> tuple[np.ndarray, np.ndarray]:
    """Positions among the rows that count: of both sides' rows, and (those rows, n) of their neighbours."""
    tags, rng = state.run.tags, np.random.default_rng(0)
    rows = np.concatenate([rng.permutation(np.flatnonzero(side))[:_MOST_MEASURED] for side in sides(state)])
    chosen = np.flatnonzero(state.plan.used)[rows]
    assert tags.counts is not None
    vectors = None if tags.embeddings is None else tags.embeddings[chosen]
    references = rng.permutation(len(rows))[:MOST_REFERENCES]
    return rows, rows[nearest(tags.counts[chosen], vectors, rows, references, state.run.num_topics).places]


def dates_of(state: RunState, rows: np.ndarray) -> str:
    """As "2016-07-04 to 2016-09-30", "2020" or "wave 3", and so no finer than the dates are; or ""."""
    dates = state.run.documents.get("date")
    if dates is None or (own := dates[state.plan.used][rows].dropna()).empty:
        return ""
    if pd.api.types.is_float_dtype(dates):
        numbers = (f"{end:g}" for end in sorted({own.min(), own.max()}))
        return f"{state.run.columns.time} {' to '.join(numbers)}"
    ends = np.sort(own.to_numpy())[[0, -1]].astype(f"datetime64[{finest_unit(dates)}]")
    return " to ".join(dict.fromkeys(ends.astype(str)))


def weights_in(state: RunState, rows: np.ndarray) -> np.ndarray:
    """The weights of these rows, and 0 for the others."""
    return as_weights(state.plan.weights, len(rows)) * rows


@derived
def arrivals(state: RunState) -> np.ndarray:
    """(topics that remain,) the update that brought each, or 0. One that a person made came with its rows."""
    run = state.run
    brought = (state.shares > 0).groupby(run.waves[state.plan.used]).any().idxmax().to_dict()
    brought |= zip(run.numbers, run.topic_waves, strict=True)
    members = state.contents.members
    return np.array(
        [min(brought.get(one, brought[topic]) for one in members[topic]) for topic in state.shares]
    )
