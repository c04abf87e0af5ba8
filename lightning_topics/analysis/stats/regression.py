"""Least squares with standard errors that hold for few and unequal clusters.

The usual clustered errors are too small where a few authors write most of the documents, so these are Bell
and McCaffrey's (CR2), with their degrees of freedom.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

_MANY_CLUSTERS = 1_000


class Regression(NamedTuple):
    estimates: np.ndarray  # (contrasts, outcomes)
    errors: np.ndarray  # (contrasts, outcomes); NaN for a contrast that has a pivotal cluster
    freedom: np.ndarray  # (contrasts,) degrees of freedom of the t distribution
    pooled: np.ndarray  # (contrasts, outcomes) errors if the rows were independent and varied alike


def clustered_regression(
    design: np.ndarray,
    outcomes: np.ndarray,
    clusters: np.ndarray,
    contrasts: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> Regression:
    """Regress (rows, outcomes) on a (rows, terms) design of full rank; `clusters` are codes from 0.

    Each row c of the (contrasts, terms) array weights the coefficients; by default each term is one.
    With X = QR, H = QQᵀ and residuals e, a contrast's variance is Σ_g (a_gᵀ e_g)², where
    a_g = (I − H_gg)^(−1/2) X_g (XᵀX)⁻¹ c. With C_gh = a_gᵀ (I − H)_gh a_h, its freedom is tr(C)² / tr(C²).
    With one row a cluster, this is HC2.

    Sampling `weights`, all above 0, scale each row by their root. A row that stands for many varies no less
    than another, so heavy rows lower the freedom.
    """
    contrasts = np.eye(design.shape[1]) if contrasts is None else contrasts
    weights = np.ones(len(design)) if weights is None else weights / weights.mean()
    roots = np.sqrt(weights)[:, None]
    basis, triangle = np.linalg.qr(design * roots)
    inverse = np.linalg.inv(triangle)
    coefficients = inverse @ ((basis * roots).T @ outcomes)
    residuals = design @ -coefficients
    residuals += outcomes
    residuals *= roots
    influences, owners, exact = _inflated(basis, clusters)
    influences = inverse @ influences.T

    directions, noise = (
        contrasts @ inverse,
        np.einsum("ro,ro->o", residuals, residuals) / np.subtract(*design.shape),
    )
    spreads = (directions @ (basis.T * weights @ basis) * directions).sum(1)
    starts = np.arange(len(clusters) + 1)
    estimates = contrasts @ coefficients
    errors, freedom = np.full(estimates.shape, np.nan), np.full(len(estimates), np.nan)
    for place, contrast in enumerate(contrasts):
        if len(_pivotal(directions[place], owners, exact)):
            continue
        weight = sum(contrast[term] * influences[term] for term in np.flatnonzero(contrast))
        by_cluster = sp.csc_matrix((weight, clusters, starts))
        errors[place] = np.linalg.norm(by_cluster @ residuals, axis=0)
        own = by_cluster @ (weight * weights)
        # A pair of levels hardly weighs the other levels' clusters, and there can be a thousand pairs. Those
        # that together hold under a thousandth of `own` go without their part of H, which is smaller still.
        weighty = own > (1e-3 * own.mean() if len(own) > _MANY_CLUSTERS else -1)
        heaviness = own[weighty] / np.maximum((by_cluster @ weight)[weighty], 1e-300)
        shared = np.sqrt(heaviness)[:, None] * (by_cluster @ basis)[weighty]  # C = diag(own) − shared sharedᵀ
        overlap = np.square(shared).sum(1)
        freedom[place] = (own.sum() - overlap.sum()) ** 2 / (
            own @ own - 2 * own[weighty] @ overlap + np.square(shared.T @ shared).sum()
        )
    return Regression(estimates, errors, freedom, np.sqrt(np.outer(spreads, noise)))


def pivotal_clusters(design: np.ndarray, clusters: np.ndarray, contrasts: np.ndarray) -> list[np.ndarray]:
    """For each contrast, the clusters without any one of which it could not be estimated.

    The regression fits some part of such a cluster exactly. That leaves no residual from which to measure
    how far another cluster in its place would differ, so the contrast has no standard error.
    """
    basis, triangle = np.linalg.qr(design)
    _, owners, exact = _inflated(basis, clusters)
    return [_pivotal(direction, owners, exact) for direction in contrasts @ np.linalg.inv(triangle)]


def _pivotal(direction: np.ndarray, owners: np.ndarray, exact: np.ndarray) -> np.ndarray:
    """`direction` is R⁻ᵀc, whose squared length is the contrast's variance under unit noise."""
    unmeasured = np.square(exact @ direction) / (direction @ direction)
    return np.unique(owners[unmeasured > 1e-9]) if unmeasured.sum() >= 0.001 else owners[:0]


def _inflated(basis: np.ndarray, clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(I − Q_g Q_gᵀ)^(−1/2) Q_g for each cluster, through the SVD of Q_g: no rows × rows matrix is formed.

    Also each direction of the design that one cluster fits exactly: that cluster, and the (terms,) direction.
    """
    order, sizes = np.argsort(clusters, kind="stable"), np.bincount(clusters)
    starts = np.cumsum(sizes) - sizes
    result, owners, exact = np.empty_like(basis), [], []
    for size in np.unique(sizes):
        chosen = np.flatnonzero(sizes == size)
        rows = order[starts[chosen, None] + np.arange(size)]
        values, right = _singular(own := basis[rows])
        slack = 1 - values
        scales = np.where(slack > 1e-9, 1 / np.sqrt(np.maximum(slack, 1e-9)), 0)
        result[rows] = (own @ right.swapaxes(1, 2) * scales[:, None]) @ right
        owners.append(chosen[np.nonzero(slack <= 1e-9)[0]])
        exact.append(right[slack <= 1e-9])
    return result, np.concatenate(owners), np.concatenate(exact)


def _singular(blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of (blocks, rows, terms): the squared singular values, and the right vectors as rows.

    LAPACK's SVD is slow on a million single rows, and on a few tall blocks.
    """
    if blocks.shape[1] == 1:
        squares = np.square(blocks).sum(2)
        return squares, blocks / np.sqrt(np.maximum(squares, 1e-300))[..., None]
    if blocks.shape[1] > blocks.shape[2]:
        squares, vectors = np.linalg.eigh(blocks.swapaxes(1, 2) @ blocks)
        return squares, vectors.swapaxes(1, 2)
    _, values, right = np.linalg.svd(blocks, full_matrices=False)
    return values**2, right
