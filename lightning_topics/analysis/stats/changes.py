"""How the topics of newly added rows differ from those of the rows before."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.holm import CLEAR, holm
from lightning_topics.analysis.stats.intervals import difference_test
from lightning_topics.analysis.stats.means import as_weights, cell_means
from lightning_topics.analysis.stats.regression import clustered_regression


def share_changes(
    shares: pd.DataFrame,
    is_new: np.ndarray,
    new_topics: Sequence[int] = (),
    clusters: pd.Series | None = None,
    weights: Any = None,
) -> pd.DataFrame:
    """Each topic's share `before` and `after`, in the new rows, and a 95% interval for the `change`.

    A change is `clear` where chance does not explain it, allowing for the number of topics by Holm's method.
    An author who writes in both waves is one cluster. A wave of one cluster or one row gives no interval.
    """
    values, waves = shares.to_numpy(np.float64), np.asarray(is_new, int)
    weights = as_weights(weights, len(shares))
    found = cell_means(values, waves, 2, weights, None, 0)
    change = found.means[1] - found.means[0]
    reach = p_values = np.full(len(change), np.nan)
    if found.documents.min() > 1:
        rows = weights > 0
        units = np.arange(rows.sum()) if clusters is None else _units(clusters[rows])
        # Each wave's weights average 1, so that a change of their scale changes nothing.
        weights = weights * (found.documents / np.bincount(waves, weights))[waves]
        fit = clustered_regression(
            np.eye(2)[waves[rows]], values[rows], units, np.array([[-1, 1]]), weights[rows]
        )
        reach, p_values = difference_test(
            change, np.maximum(fit.errors[0], 1e-12), fit.pooled[0], fit.freedom[0]
        )
    adjusted = holm(p_values)
    return pd.DataFrame(
        {
            "topic": shares.columns,
            "before": found.means[0],
            "after": found.means[1],
            "change": change,
            "low": np.maximum(change - reach, -1),
            "high": np.minimum(change + reach, 1),
            "p_adjusted": adjusted,
            "clear": adjusted < CLEAR,
            "new": shares.columns.isin(new_topics),
            "documents_before": found.documents[0],
            "documents_after": found.documents[1],
            "effective_before": found.effective[0],
            "effective_after": found.effective[1],
        }
    )


def _units(clusters: pd.Series) -> np.ndarray:
    """Documents without a cluster form one more, as in the trends."""
    return pd.factorize(clusters, use_na_sentinel=False)[0]
