"""How each topic's share differs with the covariates."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.design import Design, Estimand, Term
from lightning_topics.analysis.stats.holm import CLEAR, holm
from lightning_topics.analysis.stats.intervals import USUAL, Intervals
from lightning_topics.analysis.stats.regression import Regression, clustered_regression

COLUMNS = [
    *("topic", "term", "estimate", "low", "high", "p_value", "p_adjusted"),
    *("covariate", "level", "reference", "documents", "clustered", "degrees_of_freedom"),
]


class Effect(NamedTuple):
    """One contrast. The arrays are (topics,).

    Without an interval, all but the estimate are NaN. For levels that cannot be compared, so is the estimate.
    """

    term: Term
    estimate: np.ndarray
    reach: np.ndarray  # half the width of the 95% interval
    p_value: np.ndarray
    p_adjusted: np.ndarray
    freedom: float
    no_interval: str  # why there is none, or ""


def effects_table(effects: Sequence[Effect], topics: pd.Index) -> pd.DataFrame:
    """One row for each term and topic.

    The estimate is a difference in mean share, given the fitted topics and with the other covariates held
    fixed: a level against its reference, or one unit more of a number. `low` and `high` bound a 95% interval.
    `p_adjusted` is Holm's correction over a term's topics, which allows for shares that sum to one.
    """
    tables = []
    for effect in effects:
        term, estimate = effect.term, effect.estimate
        values = (
            *(topics, term.name, estimate, estimate - effect.reach, estimate + effect.reach),
            *(effect.p_value, effect.p_adjusted),
            *(term.covariate, term.level, term.reference, term.documents, term.clustered, effect.freedom),
        )
        tables.append(pd.DataFrame(dict(zip(COLUMNS, values, strict=True))))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)


def estimate_contrasts(
    shares: pd.DataFrame, design: Design, all_pairs: bool = False, intervals: Intervals = USUAL
) -> list[Effect]:
    """The effects of `Design.contrasts`. A pair gets what a change of reference would give it."""
    return [
        tested(contrast, fit, intervals)
        for contrast, fit in fitted_contrasts(shares.to_numpy(), design, all_pairs)
    ]


def fitted_contrasts(
    values: np.ndarray, design: Design, all_pairs: bool
) -> list[tuple[Estimand, Regression]]:
    """Each contrast with its own row of the regression of (documents, columns) values."""
    outcomes, contrasts, fits = (
        values if design.rows.all() else values[design.rows],
        design.contrasts(all_pairs),
        dict[int, Regression](),
    )
    for clustered in {term.clustered for term in design.terms}:
        places = [place for place, one in enumerate(contrasts) if one.term.clustered == clustered]
        weights = np.array([contrasts[place].weights for place in places])
        fit = clustered_regression(design.matrix, outcomes, design.units(clustered), weights, design.weights)
        fits |= {place: Regression(*own) for place, *own in zip(places, *fit, strict=True)}
    return [(contrast, fits[place]) for place, contrast in enumerate(contrasts)]


def tested(contrast: Estimand, fit: Regression, intervals: Intervals = USUAL) -> Effect:
    term, _, no_interval, estimable = contrast
    estimate = fit.estimates if estimable else np.full_like(fit.estimates, np.nan)
    freedom = np.nan if no_interval else float(fit.freedom)
    # The floor keeps rounding noise in a share that never varies from passing for an effect.
    reach, p_values = intervals.of_difference(
        estimate, np.maximum(fit.errors, 1e-12 / term.spread), fit.pooled, freedom
    )
    return Effect(term, estimate, reach, p_values, holm(p_values), freedom, no_interval)


def significance_letters(effects: Sequence[Effect], letters: Mapping[str, str], topics: Any) -> pd.DataFrame:
    """topics × levels: the `letters` of the levels that each one is clearly above, as in "A C".

    `effects` holds all pairs of one covariate's levels.
    """
    places = {level: place for place, level in enumerate(letters)}
    above = np.zeros((len(topics), len(letters), len(letters)), bool)
    for effect in effects:
        if effect.term.level in places and effect.term.reference in places:
            first, second = places[effect.term.level], places[effect.term.reference]
            above[:, first, second] = (effect.p_adjusted < CLEAR) & (effect.estimate > 0)
            above[:, second, first] = (effect.p_adjusted < CLEAR) & (effect.estimate < 0)
    marks = np.array(list(letters.values()))
    return pd.DataFrame([[" ".join(marks[cell]) for cell in row] for row in above], topics, list(letters))
