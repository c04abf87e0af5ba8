"""How each topic's share differs with the covariates."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit  # scipy.stats would add half a second to each start

from lightning_topics.analysis.design import Design, Term
from lightning_topics.analysis.regression import clustered_regression

COLUMNS = [
    *("topic", "term", "estimate", "low", "high", "p_value", "p_adjusted"),
    *("covariate", "level", "reference", "documents", "clustered", "degrees_of_freedom"),
]


class Effect(NamedTuple):
    """One contrast, for every topic. The arrays are (topics,); with no interval, all but one are NaN."""

    term: Term
    estimate: np.ndarray
    reach: np.ndarray  # half the width of the 95% interval
    p_value: np.ndarray
    p_adjusted: np.ndarray
    freedom: float
    no_interval: str  # why there is none, or ""


def estimate_effects(shares: pd.DataFrame, design: Design) -> pd.DataFrame:
    """One row for each term and topic, from (documents, topics) shares.

    The estimate is a difference in mean share, given the fitted topics and with the other covariates held
    fixed: a level against its reference, or one unit more of a number. `low` and `high` bound a 95% interval.
    `p_adjusted` is Holm's correction over a term's topics, which allows for shares that sum to one.
    """
    if not design.terms:
        return pd.DataFrame(columns=COLUMNS)
    tables = []
    for effect in estimate_contrasts(shares, design):
        term, estimate = effect.term, effect.estimate
        values = (
            *(shares.columns, term.name, estimate, estimate - effect.reach, estimate + effect.reach),
            *(effect.p_value, effect.p_adjusted),
            *(term.covariate, term.level, term.reference, term.documents, term.clustered, effect.freedom),
        )
        tables.append(pd.DataFrame(dict(zip(COLUMNS, values, strict=True))))
    return pd.concat(tables, ignore_index=True)


def estimate_contrasts(shares: pd.DataFrame, design: Design, all_pairs: bool = False) -> list[Effect]:
    """The effects of `Design.contrasts`. A pair gets what a change of reference would give it."""
    outcomes, contrasts = shares.to_numpy(np.float64)[design.rows], design.contrasts(all_pairs)
    effects = {}
    for clustered in {term.clustered for term in design.terms}:
        places = [place for place, one in enumerate(contrasts) if one.term.clustered == clustered]
        weights = np.array([contrasts[place].weights for place in places])
        fit = clustered_regression(design.matrix, outcomes, design.units(clustered), weights)
        for place, estimate, error, freedom in zip(places, *fit, strict=True):
            term, _, no_interval = contrasts[place]
            freedom = np.nan if no_interval else freedom
            # The floor keeps rounding noise in a share that never varies from passing for an effect.
            error = np.maximum(error, 1e-12 / term.spread)
            p_values = 2 * stdtr(freedom, -np.abs(estimate / error))
            reach = stdtrit(freedom, 0.975) * error
            effects[place] = Effect(term, estimate, reach, p_values, _holm(p_values), freedom, no_interval)
    return [effects[place] for place in range(len(contrasts))]


def _holm(p_values: np.ndarray) -> np.ndarray:
    # statsmodels' own runs the garbage collector at each call: seconds in all, once torch is loaded.
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]
