"""The tables on praise, complaints and the outcome."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.design import plan_effects
from lightning_topics.analysis.stats.drivers import Rated, driver_effects, mean_outcomes
from lightning_topics.analysis.stats.means import as_weights
from lightning_topics.analysis.tone.phrases import parting_phrases, phrases_in
from lightning_topics.analysis.tone.sides import SIDES, passage_sides
from lightning_topics.notes import Note
from lightning_topics.run.memo import derived
from lightning_topics.run.sides import side_columns, subjects
from lightning_topics.run.state import RunState
from lightning_topics.tables.columns import listing
from lightning_topics.tables.outcomes import is_recommendation


class Basis(NamedTuple):
    """What the drivers rest on."""

    rows: np.ndarray  # (rows that count,) those in the regression
    rated: Rated
    held: list[str]  # the names of what is held fixed beside the other topics
    notes: list[Note]


@derived
def drivers(state: RunState) -> pd.DataFrame:
    """For each topic and `tone`: how the outcome differs, with the rest held fixed."""
    if not state.run.columns.outcome:
        return pd.DataFrame()
    table = _drivers(state, "topic").copy()
    table.insert(1, "name", table["topic"].map(state.naming.names))
    return table


@derived
def _drivers(state: RunState, kind: str) -> pd.DataFrame:
    rows, rated, *_ = basis(state)
    raised = np.stack(list(side_columns(state, kind).values()), 2)[rows]
    cells = pd.MultiIndex.from_product([subjects(state, kind).labels, SIDES], names=[kind, "tone"])
    return driver_effects(raised.reshape(len(raised), len(cells)), rated).set_axis(cells).reset_index()


@derived
def basis(state: RunState) -> Basis:
    run, plan, name = state.run, state.plan, state.run.columns.outcome
    outcomes = run.documents["outcome"].to_numpy()[plan.used]
    blank, notes = np.isnan(outcomes), []
    weights = as_weights(plan.weights, len(outcomes)) * ~blank
    if blank.any():
        fact = (
            f"Left out of the drivers for a blank {name!r}: {blank.sum():,} of the {len(blank):,} documents."
        )
        notes.append(Note(fact))
    # The outcome may also be a group or a covariate. Held fixed, it would leave nothing to explain.
    covariates = run.rows.covariates[plan.used].drop(columns=name, errors="ignore")
    if run.asked["within_periods"] and plan.bins is not None:
        covariates["period"] = np.array([*plan.bins.labels, None])[plan.bins.codes]
    if echoes := [one for one in covariates if _follows(covariates[one], outcomes)]:
        notes.append(Note(f"The drivers do not hold {listing(echoes)} fixed, which follows from {name!r}."))
    clusters = plan.clusters if plan.clusters is not None and plan.clusters[~blank].nunique() > 1 else None
    design = plan_effects(covariates.drop(columns=echoes), clusters, weights=weights)
    rows = design.rows if design.terms else (weights > 0) & (True if clusters is None else clusters.notna())
    rows, names = np.asarray(rows), list(dict.fromkeys(term.covariate for term in design.terms))
    if lost := np.count_nonzero(weights[~rows]):
        lacking = listing([*names, *[run.columns.cluster] * (clusters is not None)])
        notes.append(
            Note(f"Left out of the drivers for a missing value among {lacking}: {lost:,} documents.")
        )
    held = design.matrix if design.terms else np.ones((rows.sum(), 1))
    codes = None if clusters is None else pd.factorize(clusters[rows])[0]
    return Basis(rows, Rated(outcomes[rows], held, codes, weights[rows]), names, notes)


def _follows(covariate: pd.Series, outcomes: np.ndarray) -> bool:
    """As "promoter" does from a score: the rows that share an outcome all share its level too."""
    pairs = pd.DataFrame({"outcome": outcomes, "level": covariate.to_numpy()}).dropna()
    values = pairs["outcome"].nunique()
    return pairs["level"].nunique() > 1 and len(pairs.drop_duplicates()) == values < len(pairs) / 5


def driver_notes(state: RunState) -> list[Note]:
    return basis(state).notes if state.run.columns.outcome else []


@derived
def outcomes(state: RunState, kind: str | None) -> pd.DataFrame:
    """The mean outcome of the texts that raise each topic or category, or with None of all texts."""
    plan, values = state.plan, state.run.documents.get("outcome")
    if values is None:
        return pd.DataFrame()
    chosen = np.ones((plan.used.sum(), 1), bool) if kind is None else subjects(state, kind).mentions
    weights, nps = as_weights(plan.weights, len(chosen)), is_recommendation(values.to_numpy())
    return mean_outcomes(values.to_numpy()[plan.used], chosen, weights, plan.clusters, nps)


def on_side(state: RunState, kind: str, sign: int) -> np.ndarray:
    """(`counted_passages`, subjects) those that put their text on this side of each."""
    found, counted = subjects(state, kind), state.counted
    texts = (np.cumsum(state.plan.used) - 1)[state.counted_passages["row"].to_numpy() - 1]
    own = passage_sides(state.run.tones.passages[counted]) == sign
    return found.raised[counted] & own[:, None] & (found.sides == sign)[texts]


@derived
def tone_phrases(state: RunState) -> pd.DataFrame:
    """The phrases that part a topic's praise from its complaints, and the `documents` that use each so."""
    return state.named(_phrases(state)) if state.run.has_tone else pd.DataFrame()


@derived
def _phrases(state: RunState) -> pd.DataFrame:
    rows, topics, held = state.counted_passages["row"].to_numpy(), state.mentions.columns, _held(state)

    def tally(chosen: np.ndarray) -> Counter[str]:
        texts: dict[int, set[str]] = {}
        for place in np.flatnonzero(chosen):
            texts.setdefault(rows[place], {""}).update(held[place])
        return Counter(phrase for own in texts.values() for phrase in own)

    counts = {sign: list(map(tally, on_side(state, "topic", sign).T)) for sign in SIDES.values()}
    lines = []
    for tone, sign in SIDES.items():
        everywhere = Counter[str]()
        for own in counts[sign]:
            everywhere.update(own)
        for topic, own, other in zip(topics, counts[sign], counts[-sign], strict=True):
            elsewhere = Counter({phrase: everywhere[phrase] - count for phrase, count in own.items()})
            lines += [(topic, tone, *found) for found in parting_phrases(own, other, elsewhere)]
    table = pd.DataFrame(lines, columns=["topic", "tone", "phrase", "documents"])
    return table.sort_values("topic", kind="stable", ignore_index=True)


@derived
def _held(state: RunState) -> list[set[str]]:
    """The phrases in each of `counted_passages` that takes a side."""
    vocabulary = set(state.run.words.vocabulary)
    sides = passage_sides(state.run.tones.passages[state.counted])
    pairs = zip(state.counted_passages["text"], sides, strict=True)
    return [phrases_in(text, vocabulary) if side else set() for text, side in pairs]
