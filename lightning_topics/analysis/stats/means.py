"""Weighted means in the cells of a table, with the errors that the sample's design gives them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import ndtri, stdtrit

_Z = ndtri(0.975)


class Means(NamedTuple):
    documents: np.ndarray  # (cells,) rows that have a weight
    effective: np.ndarray  # (cells,) Kish's base, (Σw)² / Σw²: as many unweighted rows would be as precise
    means: np.ndarray  # (cells, columns)
    variances: np.ndarray  # (cells, columns); NaN in a cell of one unit
    units: np.ndarray  # (cells,) clusters, or else rows
    freedom: np.ndarray  # (cells,) Bell and McCaffrey's: units − 1 where they are equal, and otherwise less
    clustered: bool


def as_weights(weights: Any, size: int) -> np.ndarray:
    """(size,) floats whose largest is 1, so that no scale overflows. None gives ones."""
    if weights is None:
        return np.ones(size)
    weights = np.asarray(weights, float)
    return weights / (weights.max(initial=0) or 1)


def cell_means(
    values: np.ndarray, cells: np.ndarray, size: int, weights: np.ndarray, clusters: Any, fewest: int
) -> Means:
    """From (rows, columns) values, and each row's cell among `size`, or −1.

    With h_g the part of a cell's weight that lies in unit g, and r_g the weighted sum of g's residuals over
    the cell's weight, the variance is Σ_g r_g² / (1 − h_g). That is the linearised variance of survey
    sampling, with h_g in the place of 1 / units. The units are the clusters where most rows' cell has
    `fewest` of them or more, and otherwise the rows.
    """
    inside = (cells >= 0) & (weights > 0)
    rows = slice(None) if inside.all() else inside  # so that a large table is copied at most once
    values, cells, weights = (
        np.ascontiguousarray(values[rows], float),
        cells[rows].astype(np.int64),
        weights[rows],
    )
    units = _units(cells, None if clusters is None else pd.factorize(clusters)[0][rows], fewest)
    clustered = units is not None
    units = np.arange(len(cells)) if units is None else units
    homes = np.zeros(units.max(initial=-1) + 1, np.int64)
    homes[units] = cells
    counts, totals = np.bincount(homes, minlength=size), np.bincount(cells, weights, size)
    with np.errstate(invalid="ignore", divide="ignore"):
        parts = weights / totals[cells]
        held = np.bincount(units, parts)
        inflation = np.where(counts[homes] > 1, 1 / (1 - held), np.nan)
        means = sums(values, cells, size, weights) / totals[:, None]
        residuals = sums(values, units, len(homes), parts)
        residuals -= sp.csr_matrix((held, homes, np.arange(len(homes) + 1)), (len(homes), size)) @ means
        variances = sums(np.square(residuals, out=residuals), homes, size, inflation)
        own = np.bincount(units, parts**2)
        shared = own * held * inflation
        freedom = np.bincount(homes, own, size) ** 2 / (
            np.bincount(homes, own**2 - shared**2, size) + np.bincount(homes, shared, size) ** 2
        )
        effective = np.nan_to_num(totals**2 / np.bincount(cells, weights**2, size))
    documents = np.bincount(cells, minlength=size)
    return Means(documents, effective, means, variances, counts, np.maximum(freedom, 1), clustered)


def score_interval(
    means: np.ndarray, variances: np.ndarray, freedom: np.ndarray, step: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval for (cells, columns) means between 0 and 1, from any estimate of their variance.

    A cell that happens to hold few texts on a topic shows too small a variance. So each value θ is tested
    with the variance that it would bring: that at the mean p, plus step · (θ (1 − θ) − p (1 − p)).
    For n values of 0 or 1, `step` is 1 / n.
    """
    means, pull = means.clip(0, 1), _Z**2 * step
    shift = pull * (0.5 - means)
    reach = np.sqrt(shift**2 + (1 + pull) * stdtrit(freedom, 0.975)[:, None] ** 2 * variances)
    low, high = (means + (shift + side * reach) / (1 + pull) for side in (-1, 1))
    return low.clip(0, means), high.clip(means, 1)


def dispersion(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each column's variance over the most that its mean allows: 1 for zeros and ones, less for blends."""
    parts = weights / (weights.sum() or 1)
    mean = parts @ values
    most, variance = mean * (1 - mean), np.einsum("r,rc,rc->c", parts, values, values) - mean**2
    return np.divide(variance.clip(0), most, out=np.ones_like(most), where=most > 1e-12)


def sums(values: np.ndarray, codes: np.ndarray, size: int, weights: np.ndarray) -> np.ndarray:
    """(size, columns) weighted sums of the rows that have each code."""
    return sp.csc_matrix((weights, codes, np.arange(len(codes) + 1)), (size, len(codes))) @ values


def _units(cells: np.ndarray, clusters: np.ndarray | None, fewest: int) -> np.ndarray | None:
    """A code for each pair of a cell and a cluster, or None where cells have too few clusters."""
    if clusters is None or not len(cells):
        return None
    width = clusters.max() + 2  # documents without a cluster, at −1, form one more
    units, pairs = pd.factorize(cells * width + clusters + 1)
    return units if np.median(np.bincount(pairs // width)[cells]) >= fewest else None
