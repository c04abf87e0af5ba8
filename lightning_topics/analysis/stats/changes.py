"""How newly added rows differ from earlier ones, apart from a change in who wrote them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.holm import CLEAR, holm
from lightning_topics.analysis.stats.intervals import difference_test
from lightning_topics.analysis.stats.means import as_weights, cell_means
from lightning_topics.analysis.stats.regression import Regression, clustered_regression

# Returns a contrast's fit with larger errors. It also gets the (rows,) weight of each row in the estimate.
Widen = Callable[[Regression, np.ndarray], Regression]


class _Test(NamedTuple):
    """Each is (columns,)."""

    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p_value: np.ndarray


def share_changes(
    shares: pd.DataFrame,
    is_new: np.ndarray,
    groups: pd.Series | None = None,
    clusters: pd.Series | None = None,
    weights: Any = None,
    *,
    second: pd.DataFrame | None = None,
    widen: Widen | None = None,
) -> pd.DataFrame:
    """For each column, as `topic`: its mean `before` and `after`, which is in the new rows.

    `change`, `low` and `high` are the plain difference and its 95% interval. `same_mix_change` and its
    interval compare rows of the same group, so a group that one side lacks has no part in them. That change
    is `clear` where chance does not explain it, allowing for the number of columns by Holm's method.

    A row of weight 0 is on neither side. An author who writes on both is one cluster. A side of one cluster
    or one row gives no interval.

    Args:
        second: another measurement of some rows and columns of `shares`. A change is clear only if it
            shows there too, and the `same_mix` interval covers both.
        widen: for values that are less certain than their spread shows, as corrected codes are.
    """
    values, sides = shares.to_numpy(np.float64), np.asarray(is_new, int)
    weights = as_weights(weights, len(shares))
    found = cell_means(values, sides, 2, weights, None, 0)
    # Each side's weights average 1, so that a change of their scale changes nothing.
    weights = weights * (found.documents / np.maximum(np.bincount(sides, weights, 2), 1e-300))[sides]
    units = np.arange(len(values)) if clusters is None else _codes(clusters)

    strata = 0 * sides if groups is None else _codes(groups)
    plain = _difference(values, sides, 0 * sides, units, weights, widen)
    fixed = plain if groups is None else _difference(values, sides, strata, units, weights, widen)
    if second is not None:
        rows, own = shares.index.get_indexer(second.index), shares.columns.get_indexer(second.columns)
        again, other = np.array(fixed), second.to_numpy(np.float64)
        again[:, own] = _difference(other, sides[rows], strata[rows], units[rows], weights[rows], None)
        fixed = _agreed(fixed, _Test(*again))
    adjusted = holm(fixed.p_value)
    return pd.DataFrame(
        {
            "topic": shares.columns,
            "before": found.means[0],
            "after": found.means[1],
            "change": found.means[1] - found.means[0],
            "low": plain.low,
            "high": plain.high,
            "same_mix_change": fixed.estimate,
            "same_mix_low": fixed.low,
            "same_mix_high": fixed.high,
            "p_adjusted": adjusted,
            "clear": adjusted < CLEAR,
            "documents_before": found.documents[0],
            "documents_after": found.documents[1],
            "effective_before": found.effective[0],
            "effective_after": found.effective[1],
        }
    )


def _difference(
    values: np.ndarray,
    sides: np.ndarray,
    strata: np.ndarray,
    units: np.ndarray,
    weights: np.ndarray,
    widen: Widen | None,
) -> _Test:
    """The coefficient of the side, in a regression that gives each stratum a mean of its own."""
    counts = np.array([np.bincount(strata, (weights > 0) & (sides == side)) for side in (0, 1)])
    shared, nothing = counts.min(0) > 0, np.full(values.shape[1], np.nan)
    rows = (weights > 0) & shared[strata]
    if not rows.any():
        return _Test(nothing, nothing, nothing, nothing)
    own, side, weight = _codes(strata[rows]), sides[rows], weights[rows]
    centred = side - (np.bincount(own, weight * side) / np.bincount(own, weight))[own]
    influences = np.zeros(len(values))
    influences[rows] = weight * centred / (weight @ centred**2)
    estimate = influences @ values
    if counts[:, shared].sum(1).min() < 2:
        return _Test(estimate, nothing, nothing, nothing)
    design = np.column_stack([side, np.eye(shared.sum())[own]])
    fits = clustered_regression(design, values[rows], _codes(units[rows]), np.eye(1, design.shape[1]), weight)
    fit = Regression(*(part[0] for part in fits))
    fit = widen(fit, influences) if widen else fit
    reach, p_value = difference_test(estimate, np.maximum(fit.errors, 1e-12), fit.pooled, float(fit.freedom))
    return _Test(estimate, np.maximum(estimate - reach, -1), np.minimum(estimate + reach, 1), p_value)


def _agreed(first: _Test, second: _Test) -> _Test:
    """The first estimate, with a test that rejects only where both do, and in the same direction."""
    opposed = first.estimate * second.estimate < 0
    p_value = np.maximum(np.maximum(first.p_value, second.p_value), opposed)
    return _Test(
        first.estimate, np.minimum(first.low, second.low), np.maximum(first.high, second.high), p_value
    )


def _codes(labels: Any) -> np.ndarray:
    """From 0. Rows without a label share one more, as in the trends."""
    return pd.factorize(labels, use_na_sentinel=False)[0]
