"""Allowing for the number of tests."""

import numpy as np

CLEAR = 0.05  # a corrected p-value below this is called clear


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's corrected p-values, which hold however the tests depend on each other. A NaN is no test."""
    order = np.argsort(p_values)
    tests = np.count_nonzero(~np.isnan(p_values))
    stepped = np.maximum.accumulate(p_values[order] * (tests - np.arange(len(order))))
    return np.minimum(stepped, 1)[np.argsort(order)]
