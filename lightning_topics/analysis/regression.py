"""Least squares with standard errors that hold for few and unequal clusters.

statsmodels fits the coefficients. Its own clustered errors are too small where a few authors write most of
the documents, so the errors are Bell and McCaffrey's (CR2), with their degrees of freedom.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp


class Regression(NamedTuple):
    estimates: np.ndarray  # (terms, outcomes)
    errors: np.ndarray  # (terms, outcomes); NaN for a term that rests on one cluster
    freedom: np.ndarray  # (terms,) degrees of freedom of the t distribution


def clustered_regression(design: np.ndarray, outcomes: np.ndarray, clusters: np.ndarray) -> Regression:
    """Regress (rows, outcomes) on a (rows, terms) design of full rank; `clusters` are codes from 0.

    With X = QR, H = QQᵀ and residuals e, a term's variance is Σ_g (a_gᵀ e_g)², where a_g is its column of
    (I − H_gg)^(−1/2) X_g (XᵀX)⁻¹. With C_gh = a_gᵀ (I − H)_gh a_h, its freedom is tr(C)² / tr(C²).
    With one row a cluster, this is HC2.
    """
    from statsmodels.regression.linear_model import OLS

    estimates = OLS(outcomes, design, hasconst=True).fit(method="qr").params.reshape(design.shape[1], -1)
    residuals = outcomes - design @ estimates
    basis, triangle = np.linalg.qr(design)
    inverse = np.linalg.inv(triangle)
    weights = _inflated(basis, clusters) @ inverse.T

    errors, freedom = np.full(estimates.shape, np.nan), np.full(len(estimates), np.nan)
    for term, weight in enumerate(weights.T):
        by_cluster = sp.csr_matrix((weight, (clusters, np.arange(len(clusters)))))
        own, shared = by_cluster @ weight, by_cluster @ basis  # C = diag(own) − shared sharedᵀ
        overlap = np.square(shared).sum(1)
        trace = own.sum() - overlap.sum()
        # tr(C) is the term's variance under unit noise, less any part that one cluster fits exactly and
        # that therefore leaves no residual to measure.
        if trace > 0.999 * np.square(inverse[term]).sum():
            errors[term] = np.sqrt(np.square(by_cluster @ residuals).sum(0))
            freedom[term] = trace**2 / (own @ own - 2 * own @ overlap + np.square(shared.T @ shared).sum())
    return Regression(estimates, errors, freedom)


def _inflated(basis: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """(I − Q_g Q_gᵀ)^(−1/2) Q_g for each cluster, through the SVD of Q_g: no rows × rows matrix is formed."""
    order, sizes = np.argsort(clusters, kind="stable"), np.bincount(clusters)
    starts = np.cumsum(sizes) - sizes
    result = np.empty_like(basis)
    for size in np.unique(sizes):
        rows = order[starts[sizes == size, None] + np.arange(size)]
        left, values, right = np.linalg.svd(basis[rows], full_matrices=False)
        slack = 1 - values**2
        scaled = np.where(slack > 1e-9, values / np.sqrt(np.maximum(slack, 1e-9)), 0)
        result[rows] = (left * scaled[:, None]) @ right
    return result
