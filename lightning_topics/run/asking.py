"""Which rows to ask a person to code: random ones, which correct the figures, or those that teach most."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from lightning_topics.analysis.categories.corrected import FEWEST_CODES, narrowing
from lightning_topics.analysis.categories.ridge import Features, Space
from lightning_topics.analysis.categories.spellings import code_key, read_cells
from lightning_topics.analysis.categories.teaching import rows_to_teach
from lightning_topics.run.parts import Codes
from lightning_topics.run.state import RunState

MOST_TO_TEACH = 1_000  # at a time
_MOST_UNSEEN = _LEAST_GAIN = 0.05
_POOL = 5_000  # random rows that stand for all, so that choosing takes no longer in a large run


def uncoded(state: RunState) -> np.ndarray:
    """(documents,) those that count, and have no code."""
    documents = state.run.documents
    coded = documents.index.isin(state.codes.entered["document"])
    return state.plan.used & ~coded & np.asarray(documents.get("weight", 1) > 0)


def unasked(state: RunState) -> np.ndarray:
    """(documents,) those of `uncoded` that are in no sheet yet."""
    return uncoded(state) & ~state.run.documents.index.isin(state.codes.drawn + state.codes.chosen)


def draw(state: RunState, free: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Positions among the `free` rows, in random order.

    A wave with no sample gets them all. Otherwise the waves' samples grow towards the roots of their sizes,
    which serves both the totals and the changes between waves.
    """
    codes, waves = state.codes, state.run.waves
    had = np.bincount(waves[codes.drawn + codes.first], minlength=waves.max() + 1)
    if (unsampled := free & (had[waves] == 0)).any():
        free = unsampled
    rows = np.random.default_rng([seed, len(codes.drawn)]).permutation(np.flatnonzero(free))
    turns = np.zeros(len(rows))
    for wave, size in enumerate(np.bincount(waves)):
        own = waves[rows] == wave
        turns[own] = (had[wave] + np.arange(own.sum())) / np.sqrt(size)
    return rows[np.argsort(turns, kind="stable")][:count]


def choose(state: RunState, free: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Positions among the `free` rows, the most useful first."""
    codes, tags, rng = state.codes, state.run.tags, np.random.default_rng([seed, len(state.codes.chosen), 1])
    pool, taken = (rng.permutation(np.flatnonzero(own))[:_POOL] for own in (free, state.plan.used & ~free))
    rows = np.concatenate([pool, taken])
    parts = (None if part is None else part[rows] for part in (tags.vectors, tags.embeddings, tags.shares))
    features = Features(sp.csr_matrix((len(rows), 1)), *parts)
    vectors, doubts = Space.of(features).points(features).dense, np.ones(len(pool))
    if codes.probabilities.shape[1] > 1:
        chances = codes.probabilities.to_numpy()[pool]
        doubts = (chances * (1 - chances)).sum(1) + 1e-6
    return pool[rows_to_teach(vectors[: len(pool)], vectors[len(pool) :], doubts, count)]


def with_asked(codes: Codes, rows: np.ndarray, teach: bool) -> Codes:
    name, other = ("chosen", codes.drawn) if teach else ("drawn", codes.chosen)
    new = rows[~np.isin(rows, vars(codes)[name] + other)]
    return replace(codes, **{name: vars(codes)[name] + new.tolist()})


def known_categories(state: RunState) -> list[str]:
    """Those that were listed or coded so far, and the codebook's."""
    codes = state.codes
    used = sorted({name for names in read_cells(codes.entered["code"]).values() for name in names})
    names: dict[str, str] = {}
    for name in [*codes.categories, *used, *state.run.codebook.names]:
        names.setdefault(code_key(name), name)
    return list(names.values())


def advice(state: RunState) -> str:
    """How to spend the next hundred codes, or "" where every row has one.

    A drawn row both corrects and teaches, so it does more for the shares than a chosen one. Teaching comes
    first only while categories are still turning up, or where more draws would hardly narrow an interval.
    """
    if not uncoded(state).any():
        return ""
    teach, drawn = (f"Spend the next hundred codes on {way}: " for way in ("teaching", "the random sample"))
    if (coded := state.coded) is None:
        return f"{drawn}it gives shares, and teaches too. For tags alone, teaching does more."
    sample = coded.sample
    if coded.not_random or sample.notes or sample.coded.sum() < FEWEST_CODES:
        return f"{drawn}some shares have no figure without it."
    gain, given = narrowing(sample, 100), coded.codes[coded.codes.any(axis=1)]
    # Good and Turing's estimate of the rows whose category has not turned up yet.
    if (unseen := (given.sum() == 1).sum() / len(given)) > _MOST_UNSEEN:
        return f"{teach}about {unseen:.0%} of the texts may have a category that no coded row has yet."
    if gain < _LEAST_GAIN:
        return f"{teach}that improves the tags, while a larger sample would hardly narrow the intervals."
    return f"{drawn}that narrows the intervals by about {gain:.0%}. Teaching does more for the tags."
