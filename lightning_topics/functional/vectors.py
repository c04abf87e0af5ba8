"""Documents as directions: their nearest neighbours, and clusters of them."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import normalize
from torch import Tensor

# From positions to the dense or sparse rows of those documents, so that not all need be in memory.
Points = Callable[[np.ndarray], Any]

_CELL = 6_000
_BLOCK = 1_000
_SMOOTHING_NEIGHBOURS, _SMOOTHING_ROUNDS = 10, 8
_ONE_WAY, _MUTUAL = 0.15, 0.5  # a neighbour's weight, and what it gains if the two choose each other
_POINTS_A_CLUSTER, _MOST_MERGES = 60, 200


def directions(vectors: Tensor, centre: Tensor) -> Tensor:
    """(documents, width) vectors at unit length, less the centre, at unit length again. Zeros stay zeros."""
    vectors = F.normalize(vectors.to(centre.dtype))
    return F.normalize(vectors - centre) * vectors.any(1, keepdim=True)


def centre_of(vectors: Tensor) -> Tensor:
    return F.normalize(vectors.float()).mean(0)


def centred(vectors: np.ndarray) -> np.ndarray:
    """Their `directions` from their own centre."""
    return directions(own := torch.from_numpy(vectors), centre_of(own)).numpy()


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
    first, second = _k_means(sample, 2, rng).cluster_centers_
    blocks = np.array_split(cell, len(cell) // _CELL)
    leaning = np.concatenate([normalize(rows(block)) @ (first - second) for block in blocks])
    for half in np.array_split(cell[np.argsort(leaning, kind="stable")], 2):
        yield from _cells(rows, np.sort(half), rng)


def smoothed(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(documents, width) directions, each averaged several times with its nearest neighbours."""
    k = int(np.clip(len(points) // 30, 1, _SMOOTHING_NEIGHBOURS))
    near = nearest_neighbours(points.__getitem__, len(points), k, rng)
    ends = np.arange(0, near.size + 1, near.shape[1])
    links = sp.csr_matrix((np.ones(near.size, np.float32), near.ravel(), ends), (len(near), len(near)))
    links = _ONE_WAY * links + _MUTUAL * links.multiply(links.T)
    for _ in range(_SMOOTHING_ROUNDS):
        points = normalize(points + links @ points)
    return points


def cluster_centres(
    points: np.ndarray, n: int, rng: np.random.Generator, sampled: int = _POINTS_A_CLUSTER
) -> np.ndarray:
    """(n, width) unit directions, by k-means. With fewer points than n, the rest are zeros.

    It starts from three times as many clusters of a sample, merged by Ward's rule. Random starts leave
    small subjects without a cluster, and give large ones several.
    """
    count, sample = min(n, len(points)), points[rng.permutation(len(points))[: sampled * n]]
    fine = _k_means(sample, max(min(3 * n, n + _MOST_MERGES, len(sample) // 3), count), rng)
    sizes = np.bincount(fine.labels_, minlength=len(fine.cluster_centers_)) + 1e-6
    centres = _k_means(points, count, rng, _merged(fine.cluster_centers_, sizes, count)).cluster_centers_
    return np.pad(normalize(centres), ((0, n - count), (0, 0)))


def _merged(centres: np.ndarray, sizes: np.ndarray, n: int) -> np.ndarray:
    """Join the two clusters that add least to the sum of squares, until n are left."""
    centres, left = centres.copy(), np.ones(len(sizes), bool)
    costs = euclidean_distances(centres, squared=True) / np.add.outer(1 / sizes, 1 / sizes)
    np.fill_diagonal(costs, np.inf)
    for _ in range(len(sizes) - n):
        kept, gone = divmod(costs.argmin(), len(sizes))
        centres[kept] = np.average(centres[[kept, gone]], 0, sizes[[kept, gone]])
        sizes[kept], left[gone] = sizes[kept] + sizes[gone], False
        own = np.square(centres - centres[kept]).sum(1) / (1 / sizes + 1 / sizes[kept])
        costs[kept] = costs[:, kept] = np.where(left, own, np.inf)
        costs[gone] = costs[:, gone] = costs[kept, kept] = np.inf
    return centres[left]


def _k_means(points: Any, n: int, rng: np.random.Generator, first: np.ndarray | None = None) -> KMeans:
    seed = int(rng.integers(2**31))
    if first is None:  # scikit-learn would convert the points again for each centre
        first = kmeans_plusplus(points.astype(np.float64), n, random_state=seed)[0]
    # It warns of fewer distinct points than n.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(n, init=first, n_init=1, max_iter=20).fit(points)
