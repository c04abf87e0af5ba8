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
    from statsmodels.stats.multitest import multipletests

    if not design.terms:
        return pd.DataFrame(columns=COLUMNS)
    outcomes = shares.to_numpy(np.float64)[design.rows]
    codes = {True: design.clusters, False: np.arange(len(outcomes))}
    fits = {
        clustered: clustered_regression(design.matrix, outcomes, np.asarray(codes[clustered]))
        for clustered in {term.clustered for term in design.terms}
    }
    tables = []
    for place, term in enumerate(design.terms, start=1):
        fit = fits[term.clustered]
        # The floor keeps rounding noise in a share that never varies from passing for an effect.
        estimate, error = (
            fit.estimates[place] / term.spread,
            np.maximum(fit.errors[place], 1e-12) / term.spread,
        )
        reach = stats.t.ppf(0.975, fit.freedom[place]) * error
        p_values = 2 * stats.t.sf(np.abs(estimate / error), fit.freedom[place])
        values = (
            *(shares.columns, term.name, estimate, estimate - reach, estimate + reach, p_values),
            p_values if np.isnan(p_values).any() else multipletests(p_values, method="holm")[1],
            *(term.covariate, term.level, term.reference, term.documents, term.clustered, fit.freedom[place]),
        )
        tables.append(pd.DataFrame(dict(zip(COLUMNS, values, strict=True))))
    return pd.concat(tables, ignore_index=True)
