"""Documents as directions: their nearest neighbours, and clusters of them."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from torch import Tensor

# From positions to the dense or sparse rows of those documents, so that not all need be in memory.
Points = Callable[[np.ndarray], Any]

_CELL = 6_000
_BLOCK = 1_000
_SMOOTHING_NEIGHBOURS = 10
_POINTS_A_CLUSTER = 60


def directions(vectors: Tensor, centre: Tensor) -> Tensor:
    """(documents, width) vectors at unit length, less the centre, at unit length again. Zeros stay zeros."""
    vectors = F.normalize(vectors.to(centre.dtype))
    return F.normalize(vectors - centre) * vectors.any(1, keepdim=True)


def centre_of(vectors: Tensor) -> Tensor:
    return F.normalize(vectors.float()).mean(0)


def nearest_neighbours(rows: Points, size: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """(documents, k) positions of the others with the highest cosine to each of `size` documents.

    The search is exact for up to 6,000 documents. More are halved, by their leaning to one of two centres,
    until each cell is that small, and a document's neighbours are then the nearest in its own cell.
    """
    k = min(k, max(size - 1, 1))
    found = np.zeros((size, k), np.int64)
    for cell in _cells(rows, np.arange(size), rng):
        members = normalize(rows(cell))
        others = members.T.tocsr() if sp.issparse(members) else members.T
        for start in range(0, len(cell), _BLOCK):
            cosines = members[start : start + _BLOCK] @ others
            cosines = torch.from_numpy(cosines.toarray() if sp.issparse(cosines) else cosines)
            cosines.diagonal(start).fill_(-2)
            found[cell[start : start + _BLOCK]] = cell[cosines.topk(k).indices.numpy()]
    return found


def _cells(rows: Points, cell: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    if len(cell) <= _CELL:
        yield cell
        return
    sample = normalize(rows(np.sort(rng.choice(cell, _BLOCK, replace=False))))
    first, second = _k_means(sample, 2, rng, 1).cluster_centers_
    blocks = np.array_split(cell, len(cell) // _CELL)
    leaning = np.concatenate([normalize(rows(block)) @ (first - second) for block in blocks])
    for half in np.array_split(cell[np.argsort(leaning, kind="stable")], 2):
        yield from _cells(rows, np.sort(half), rng)


def smoothed(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(documents, width) directions, each averaged twice with the mean of its nearest neighbours."""
    k = int(np.clip(len(points) // 30, 1, _SMOOTHING_NEIGHBOURS))
    near = nearest_neighbours(points.__getitem__, len(points), k, rng)
    weights, ends = np.full(near.size, 1 / k, np.float32), np.arange(0, near.size + 1, near.shape[1])
    links = sp.csr_matrix((weights, near.ravel(), ends), (len(near), len(near)))
    for _ in range(2):
        points = normalize(points + links @ points)
    return points


def cluster_centres(points: np.ndarray, n: int, rng: np.random.Generator, starts: int = 3) -> np.ndarray:
    """(n, width) unit directions. With fewer points than n, the rest are zeros."""
    count, few = min(n, len(points)), _POINTS_A_CLUSTER * n
    sample = points[rng.permutation(len(points))[:few]] if len(points) > few else points
    centres = _k_means(sample, count, rng, starts).cluster_centers_
    if len(points) > few:  # the search for a good start is most of the work, and needs few points
        centres = _k_means(points, count, rng, 1, centres).cluster_centers_
    return np.pad(normalize(centres), ((0, n - count), (0, 0)))


def _k_means(points: Any, n: int, rng: np.random.Generator, starts: int, first: Any = "k-means++") -> KMeans:
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # fewer distinct points than n
        return KMeans(n, init=first, n_init=starts, max_iter=20, random_state=int(rng.integers(2**31))).fit(
            points
        )
