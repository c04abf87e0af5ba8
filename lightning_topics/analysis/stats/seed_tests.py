"""A t-test of two models' scores over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit


class Difference(NamedTuple):
    estimate: float
    low: float  # of the 95% interval
    high: float
    p_value: float


def seed_difference(first: Sequence[float], second: Sequence[float], paired: bool = True) -> Difference:
    """The mean of `first` less that of `second`, with a two-sided t-test: seed by seed, or else Welch's.

    With fewer than two seeds there is no interval and no p-value.
    """
    samples = [np.subtract(first, second)] if paired else [np.asarray(first), -np.asarray(second)]
    sizes = np.array([len(sample) for sample in samples])
    estimate = float(sum(sample.mean() for sample in samples)) if sizes.all() else np.nan
    if sizes.min() < 2:
        return Difference(estimate, np.nan, np.nan, np.nan)
    # The floor keeps the rounding of equal scores from passing for a difference.
    variances = np.maximum([sample.var(ddof=1) for sample in samples], 1e-18) / sizes
    error, freedom = np.sqrt(variances.sum()), variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    reach = float(stdtrit(freedom, 0.975) * error)
    p_value = float(2 * stdtr(freedom, -abs(estimate) / error))
    return Difference(estimate, estimate - reach, estimate + reach, p_value)
