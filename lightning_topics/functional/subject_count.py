"""How many subjects some texts have, from the graph that links each text to its nearest neighbours."""

import numpy as np
import scipy.sparse as sp
from scipy.linalg import eigvalsh
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from lightning_topics.functional.vectors import centred, nearest_neighbours
from lightning_topics.functional.word_vectors import singular_points

_LINKED = 1_500  # texts. The graph's size is fixed, so that more of the same add no subject
# A subject keeps this part of its texts' links to itself, and one that stands apart this part of 20 links.
_KEPT, _APART, _MANY_LINKS = 0.75, 0.9, 20
_SHORT_TEXT = 12  # known words


def count_subjects(counts: sp.csr_matrix, vectors: np.ndarray | None) -> int:
    """From (texts, words) counts without empty rows, and any pretrained vectors.

    Each group of texts that keeps most of its links to itself gives the graph one large eigenvalue. Where
    all such groups stand apart by their words, they are the subjects, and no finer ones are sought.
    """
    rng = np.random.default_rng(0)
    rows = rng.permutation(distinct_rows(counts))
    return max(_unrelated(counts), _linked(counts, vectors, rows, rng) if len(rows) >= 4 else 1)


def _unrelated(counts: sp.csr_matrix) -> int:
    """The number of sizeable groups of texts that have no word in common."""
    texts, words = counts.shape
    groups = connected_components(
        sp.bmat([[sp.csr_matrix((texts, texts)), counts], [None, sp.csr_matrix((words, words))]]),
        directed=False,
    )[1]
    return int((np.bincount(groups[:texts]) >= max(texts / 100, 3)).sum())


def _linked(
    counts: sp.csr_matrix, vectors: np.ndarray | None, rows: np.ndarray, rng: np.random.Generator
) -> int:
    points = singular_points(counts[rows], 0)[:_LINKED]
    values = _eigenvalues(points, _MANY_LINKS, rng)
    if 2 <= (apart := int((values > _APART).sum())) == (values > _KEPT).sum():
        return apart
    links = int(np.clip(len(points) // 75, 6, 10))
    if vectors is not None:
        points = normalize(np.hstack([centred(vectors[rows[:_LINKED]]), points / 2]))
    elif counts.nnz < _SHORT_TEXT * counts.shape[0]:  # the nearest merely have one word in common
        links *= 2
    return int((_eigenvalues(points, links, rng) > _KEPT).sum())


def _eigenvalues(points: np.ndarray, links: int, rng: np.random.Generator) -> np.ndarray:
    """Of a random walk on the graph."""
    near = nearest_neighbours(points.__getitem__, len(points), min(links, len(points) // 4), rng)
    graph = np.zeros((len(points), len(points)), np.float32)
    np.put_along_axis(graph, near, 1, axis=1)
    graph = graph + graph.T
    scales = graph.sum(1) ** -0.5
    return eigvalsh(graph * scales * scales[:, None])


def distinct_rows(counts: sp.csr_matrix) -> np.ndarray:
    """The position of the first of each set of equal rows."""
    # Equal rows have the same product with any vector, and others all but never do.
    marks = counts @ np.random.default_rng(0).random(counts.shape[1])
    return np.sort(np.unique(marks, return_index=True)[1])
