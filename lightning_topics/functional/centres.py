"""A space for the clauses of reviews, in which they gather by subject and not by tone or by product."""

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from lightning_topics.functional.segments import summing

WIDTH = 96
_TONES = 4
_SHARED, _SHARED_KEPT = 8, 0.5
_FEW_CLAUSES = 3  # a word in this many has half of its length


def subject_axes(points: np.ndarray, owners: np.ndarray, tones: np.ndarray | None) -> np.ndarray:
    """A (width, 96) projection of the clauses' (clauses, width) centred vectors.

    It drops the main directions of `tones`, which are vectors of bare opinions such as "it was awful". It
    halves those in which the two halves of a text agree. They tell which product or mood a review has, and
    not what one of its clauses is about.

    Args:
        owners: (clauses,) their texts, in order.
    """
    width = points.shape[1]
    axes = np.eye(width, dtype=np.float32)
    # A narrow vector has no directions to spare.
    if tones is not None and (dropped := min(_TONES, width // 32)):
        axes = _scaled(axes, np.linalg.svd(tones, full_matrices=False)[2][:dropped].T, 0)
    sizes = np.bincount(owners)[owners]
    early = np.arange(len(owners)) - np.searchsorted(owners, owners) < sizes // 2
    first, second = (summing(owners, half / sizes) @ points @ axes for half in (early, ~early))
    axes = _scaled(
        axes, _leading(first.T @ second + second.T @ first, min(_SHARED, width // 8)), _SHARED_KEPT
    )
    axes = axes @ _leading(axes.T @ (points.T @ points) @ axes, min(WIDTH, width))
    return np.pad(axes, ((0, 0), (0, WIDTH - axes.shape[1])))


def word_points(counts: sp.csr_matrix, points: np.ndarray) -> np.ndarray:
    """(words, width): the mean of the directions of a word's texts, times its own length.

    So "breakfast", whose texts agree, outweighs "really", whose texts are about anything.
    """
    present = counts.sign()
    means = (present.T @ points) / (present.getnnz(axis=0) + _FEW_CLAUSES)[:, None]
    return (means * np.linalg.norm(means, axis=1, keepdims=True)).astype(np.float32)


def by_words(counts: sp.csr_matrix, words: np.ndarray) -> np.ndarray:
    """(texts, width) directions, from the `word_points`."""
    return normalize(counts.sign() @ words)


def _leading(symmetric: np.ndarray, n: int) -> np.ndarray:
    """(width, n) eigenvectors."""
    return np.linalg.eigh(symmetric)[1][:, len(symmetric) - n :]


def _scaled(axes: np.ndarray, directions: np.ndarray, kept: float) -> np.ndarray:
    return axes - (1 - kept) * (axes @ directions) @ directions.T
