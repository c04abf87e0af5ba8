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

CELL_DOCUMENTS = 6_000
_BLOCK = 1_000
_SMOOTHING_NEIGHBOURS = 10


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
    if len(cell) <= CELL_DOCUMENTS:
        yield cell
        return
    sample = normalize(rows(np.sort(rng.choice(cell, _BLOCK, replace=False))))
    first, second = _k_means(sample, 2, rng, 1).cluster_centers_
    blocks = np.array_split(cell, len(cell) // CELL_DOCUMENTS)
    leaning = np.concatenate([normalize(rows(block)) @ (first - second) for block in blocks])
    for half in np.array_split(cell[np.argsort(leaning, kind="stable")], 2):
        yield from _cells(rows, np.sort(half), rng)


def smoothed(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(documents, width) directions, each averaged four times with its nearest neighbours."""
    near = nearest_neighbours(points.__getitem__, len(points), _neighbour_count(len(points)), rng)
    links = _links(near, np.ones(near.shape, np.float32))
    for _ in range(4):
        points = normalize(points + links @ points)
    return points


def word_neighbours(counts: sp.csr_matrix) -> sp.csr_matrix | None:
    """(documents, documents) weights, which sum to 1, on each one's ten nearest by tf-idf.

    They help where there are few documents to learn the words from. A larger corpus gets None.
    """
    if (size := counts.shape[0]) > CELL_DOCUMENTS:
        return None
    points = normalize(counts.multiply(np.log((size + 1) / (counts.getnnz(axis=0) + 1))).tocsr()).astype(
        np.float32
    )
    near = nearest_neighbours(points.__getitem__, size, _neighbour_count(size), np.random.default_rng(0))
    cosines = np.column_stack([np.ravel(points.multiply(points[others]).sum(1)) for others in near.T])
    return normalize(_links(near, cosines), "l1")


def _neighbour_count(documents: int) -> int:
    return int(np.clip(documents // 30, 1, _SMOOTHING_NEIGHBOURS))


def _links(near: np.ndarray, weights: np.ndarray) -> sp.csr_matrix:
    ends = np.arange(0, near.size + 1, near.shape[1])
    return sp.csr_matrix((weights.ravel(), near.ravel(), ends), (len(near), len(near)))


def cluster_centres(points: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """(n, width) unit directions. With fewer points than n, the rest are zeros."""
    centres = _k_means(points, min(n, len(points)), rng, 3).cluster_centers_
    return np.pad(normalize(centres), ((0, n - len(centres)), (0, 0)))


def _k_means(points: Any, n: int, rng: np.random.Generator, starts: int) -> KMeans:
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # fewer distinct points than n
        return KMeans(n, n_init=starts, max_iter=20, random_state=int(rng.integers(2**31))).fit(points)
