"""How each topic's share differs with the covariates."""

import numpy as np
import pandas as pd
from scipy import stats

from lightning_topics.analysis.design import Design
from lightning_topics.analysis.regression import clustered_regression

COLUMNS = [
    *("topic", "term", "estimate", "low", "high", "p_value", "p_adjusted"),
    *("covariate", "level", "reference", "documents", "clustered", "degrees_of_freedom"),
]


def estimate_effects(shares: pd.DataFrame, design: Design) -> pd.DataFrame:
    """One row for each term and topic, from (documents, topics) shares.

    The estimate is a difference in mean share, given the fitted topics and with the other covariates held
    fixed: a level against its reference, or one unit more of a number. `low` and `high` bound a 95% interval.
    `p_adjusted` is Holm's correction over a term's topics, which allows for shares that sum to one.
    """
    if not design.terms:
        return pd.DataFrame(columns=COLUMNS)
    outcomes = shares.to_numpy(np.float64)[design.rows]
    codes = {True: design.clusters, False: np.arange(len(outcomes))}
    fits = {
        clustered: clustered_regression(design.matrix, outcomes, np.asarray(codes[clustered]))
        for clustered in {term.clustered for term in design.terms}
    }
    tables = []
    for place, term in zip(design.term_columns, design.terms, strict=True):
        fit = fits[term.clustered]
        freedom = np.nan if term.alone else fit.freedom[place]
        # The floor keeps rounding noise in a share that never varies from passing for an effect.
        error = np.maximum(fit.errors[place], 1e-12) / term.spread
        estimate = fit.estimates[place] / term.spread
        reach = stats.t.ppf(0.975, freedom) * error
        p_values = 2 * stats.t.sf(np.abs(estimate / error), freedom)
        values = (
            *(shares.columns, term.name, estimate, estimate - reach, estimate + reach, p_values),
            _holm(p_values),
            *(term.covariate, term.level, term.reference, term.documents, term.clustered, freedom),
        )
        tables.append(pd.DataFrame(dict(zip(COLUMNS, values, strict=True))))
    return pd.concat(tables, ignore_index=True)


def _holm(p_values: np.ndarray) -> np.ndarray:
    # statsmodels' own runs the garbage collector at each call: seconds in all, once torch is loaded.
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]
