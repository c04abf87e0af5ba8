"""The intervals that older runs were made with. Formats 1 and 2 had plain t intervals for their topics."""

from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit


def _of_means(found: Any, values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    reach = stdtrit(found.units - 1, 0.975)[:, None] * np.sqrt(found.variances)
    return np.maximum(found.means - reach, 0), np.minimum(found.means + reach, 1)


def _of_difference(
    estimate: np.ndarray, error: np.ndarray, pooled: np.ndarray, freedom: float
) -> tuple[np.ndarray, np.ndarray]:
    return stdtrit(freedom, 0.975) * error, 2 * stdtr(freedom, -np.abs(estimate / error))


# By the name in `Origin.intervals`.
OLD_INTERVALS: dict[str, dict[str, Any]] = {
    "t": {"of_means": _of_means, "of_difference": _of_difference, "cover_tags": True}
}

# The `Margins` of the categories' intervals, by `Codes.method`.
OLD_MARGINS: dict[int, dict[str, float]] = {3: {"unseen": 1 / 2, "one_more": 1, "few": 0}}
