"""The 95% intervals of mean shares and of their differences.

A small group that happens to hold no text on a topic shows no variance. Both intervals allow for that.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit  # scipy.stats would add half a second to each start

from lightning_topics.analysis.stats.means import Means, dispersion, score_interval

Pair = tuple[np.ndarray, np.ndarray]


def mean_interval(found: Means, values: np.ndarray, weights: np.ndarray) -> Pair:
    """`low` and `high` for the cells' means of (rows, columns) values between 0 and 1."""
    step = dispersion(values, weights) / np.maximum(found.effective, 1)[:, None]
    return score_interval(found.means, found.variances, found.freedom, step)


def difference_test(estimate: np.ndarray, error: np.ndarray, pooled: np.ndarray, freedom: float) -> Pair:
    """Half the width of a difference's interval, and its p-value.

    Were there no difference, every group would vary as the rest do. So zero is tested with the larger of
    `error` and `pooled`, and a value between zero and the estimate with a variance as far between the two.
    """
    quantile = stdtrit(freedom, 0.975)
    larger = np.maximum(error, pooled * ndtri(0.975) / quantile)  # `pooled` rests on all rows, and needs no t
    lean = quantile**2 * (larger**2 - error**2) / (2 * np.maximum(np.abs(estimate), quantile * larger))
    return lean + np.hypot(lean, quantile * error), 2 * stdtr(freedom, -np.abs(estimate / larger))


class Intervals(NamedTuple):
    """The methods of one run. A stored run keeps those that it was made with."""

    of_means: Callable[[Means, np.ndarray, np.ndarray], Pair] = mean_interval
    of_difference: Callable[[np.ndarray, np.ndarray, np.ndarray, float], Pair] = difference_test
    cover_tags: bool = False  # whether a codebook's entry has one without people's codes


USUAL = Intervals()
