"""How an outcome, such as a rating, differs with what a text praises and complains of."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lightning_topics.analysis.stats.holm import holm
from lightning_topics.analysis.stats.intervals import difference_test
from lightning_topics.analysis.stats.means import cell_means
from lightning_topics.analysis.stats.regression import clustered_regression

FEWEST = 10  # texts, for an estimate

_PROMOTER, _DETRACTOR = 9, 6


class Rated(NamedTuple):
    """The rows of the regression."""

    outcomes: np.ndarray  # (rows,)
    held: np.ndarray  # (rows, columns) a constant, and whatever else is held fixed
    clusters: np.ndarray | None  # (rows,) codes from 0
    weights: np.ndarray  # (rows,) all above 0


def driver_effects(raised: np.ndarray, rated: Rated) -> pd.DataFrame:
    """A row for each column of (rows, drivers) booleans, from one regression of the outcome on them all.

    `mentions` is the weighted part of the rows that have the driver, and `estimate` the difference that goes
    with it. Their product, the `impact`, is how far the mean outcome lies from what it would be without
    the driver, if that were its cause. Where there is no estimate, `no_estimate` says why.
    """
    outcomes, held, clusters, weights = rated
    counts, total = raised.sum(0), weights.sum() or np.nan
    common = np.flatnonzero(counts >= FEWEST)
    estimate, error, pooled, freedom = np.full((4, raised.shape[1]), np.nan)
    reasons = np.where(counts < FEWEST, f"fewer than {FEWEST} texts raise it", "").astype(object)
    design = np.hstack([raised[:, common], held, raised[:, (counts > 0) & (counts < FEWEST)]], dtype=float)
    if len(outcomes) < design.shape[1] + FEWEST or not np.ptp(outcomes):
        reasons[common] = "too few texts have an outcome, or all have the same"
    elif len(common):
        basis, apart = _independent(design)
        reasons[common[~apart[: len(common)]]] = "its texts cannot be told from those of the others"
        places = np.flatnonzero(apart[: len(common)])
        units = np.arange(len(outcomes)) if clusters is None else clusters
        contrasts = (places[:, None] == basis).astype(float)
        fit = clustered_regression(design[:, basis], outcomes[:, None], units, contrasts, weights)
        own = common[places]
        estimate[own], error[own], pooled[own] = fit.estimates[:, 0], fit.errors[:, 0], fit.pooled[:, 0]
        freedom[own] = fit.freedom
        # One person's ten texts are not ten texts' worth of evidence, whatever the regression makes of them.
        lone = [one for one in own if np.isnan(error[one]) or len(set(units[raised[:, one]])) < 3]
        estimate[lone], reasons[lone] = np.nan, "it rests on one or two sources"
    reach, p_values = difference_test(estimate, np.maximum(error, 1e-9), pooled, freedom)
    mentions = weights @ raised / total
    with np.errstate(invalid="ignore"):
        means = (weights * outcomes) @ raised / (weights @ raised)
    columns = {"mentions": mentions, "estimate": estimate, "low": estimate - reach, "high": estimate + reach}
    columns |= {"p_adjusted": holm(p_values), "impact": mentions * estimate, "p_value": p_values}
    return pd.DataFrame(columns | {"documents": counts, "outcome": means, "no_estimate": reasons})


def _independent(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns that span the design; and for each column whether its coefficient is determined."""
    from scipy.linalg import qr

    products = design.T @ design
    products /= np.sqrt(np.outer(*[products.diagonal()] * 2))
    values, vectors = np.linalg.eigh(products)
    null = vectors[:, values < 1e-9]
    order = qr(products, mode="r", pivoting=True)[1]
    return np.sort(order[: len(order) - null.shape[1]]), np.square(null).sum(1) < 1e-9


def mean_outcomes(
    outcomes: np.ndarray, chosen: np.ndarray, weights: np.ndarray, clusters: pd.Series | None, nps: bool
) -> pd.DataFrame:
    """For each column of (rows, subjects) booleans: its rows' mean `outcome`, with a 95% interval.

    The net promoter score `nps`, from −100 to 100, is the percentage of 9 and 10 less that of 0 to 6.
    """
    scores = {"outcome": outcomes}
    if nps:
        scores["nps"] = 100.0 * (outcomes >= _PROMOTER) - 100.0 * (outcomes <= _DETRACTOR)
    values, rated = np.column_stack(list(scores.values())), ~np.isnan(outcomes) & (weights > 0)
    codes = None if clusters is None else pd.factorize(clusters)[0]
    ends, lines = [pick(values[rated], 0) if rated.any() else np.nan for pick in (np.min, np.max)], []
    for own in (np.flatnonzero(column & rated) for column in chosen.T):
        if not len(own):
            lines.append(np.full(3 * len(scores), np.nan))
            continue
        found = cell_means(values[own], 0 * own, 1, weights[own], None if codes is None else codes[own], 2)
        # A few texts that happen to agree show no variance, so they get no interval.
        reach = stdtrit(found.freedom, 0.975) * np.sqrt(found.variances[0]) if len(own) >= FEWEST else np.nan
        mean = found.means[0]
        lines.append(
            np.ravel([mean, np.maximum(mean - reach, ends[0]), np.minimum(mean + reach, ends[1])], "F")
        )
    return pd.DataFrame(lines, columns=[name + end for name in scores for end in ("", "_low", "_high")])
