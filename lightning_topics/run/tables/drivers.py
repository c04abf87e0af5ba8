"""The tables on the outcome."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.design import plan_effects
from lightning_topics.analysis.stats.drivers import Rated, driver_effects, mean_outcomes
from lightning_topics.analysis.stats.means import as_weights
from lightning_topics.analysis.tone.sides import SIDES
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
    table = drivers_of(state, "topic").copy()
    table.insert(1, "name", table["topic"].map(state.naming.names))
    return table


def category_drivers(state: RunState) -> pd.DataFrame:
    """As `drivers`, by people's code where a row has one, and otherwise by the coder's tags."""
    return drivers_of(state, "category") if state.run.columns.outcome and state.coded else pd.DataFrame()


@derived
def drivers_of(state: RunState, kind: str) -> pd.DataFrame:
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
        covariates["period"] = plan.periods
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
