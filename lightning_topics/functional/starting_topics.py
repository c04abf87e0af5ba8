"""First topics: from the words' associations, from clusters of embeddings, and from a codebook."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
import torch
from scipy.special import softmax
from sklearn.preprocessing import normalize

from lightning_topics.functional.guidance import Guide, Matches
from lightning_topics.functional.vectors import centre_of, cluster_centres, directions, smoothed
from lightning_topics.functional.word_groups import word_associations, word_groups

# The association matrix is dense, so it covers only the commonest words. The rest join through documents.
_COMMON_WORDS = 2_000
_COMMON_WORDS_A_TOPIC = 6
# Pairs are counted in documents until there are this many, which takes about two seconds.
_MOST_PAIRS = 2e8
# The background's part in a starting topic, which bounds the weight of a word that it lacks.
_BACKGROUND_PART = 0.1
_GROUP_ODDS = 8.0  # for each unit of cosine to a cluster's centre


def starting_topics(
    counts: sp.csr_matrix, idf: np.ndarray, num_topics: int, rng: np.random.Generator
) -> np.ndarray:
    """(topics, words) log ratios of first topics to the background, from (documents, words) counts.

    An NMF of the word associations gives groups of words. Each document goes mostly to the group
    nearest its tf-idf, and a topic is the word distribution of its documents.
    """
    return topics_of(counts, _word_affinity(counts, idf, num_topics, rng), rng)


def guided_topics(
    counts: sp.csr_matrix,
    idf: np.ndarray,
    num_topics: int,
    rng: np.random.Generator,
    vectors: np.ndarray | None,
    guide: Guide | None,
) -> tuple[np.ndarray, np.ndarray | None]:
    """As `starting_topics`, and with (documents, width) vectors also each topic's direction.

    A codebook's entries take the documents that match them. The free topics start from the other documents.
    """
    points = cosines = None
    if vectors is not None:
        centre = centre_of(given := torch.from_numpy(vectors))
        points = directions(given, centre).numpy()
        if guide is not None and guide.vectors is not None:
            cosines = points @ directions(torch.tensor(guide.vectors), centre).numpy().T
    keywords = np.zeros((counts.shape[0], 0), np.float32) if guide is None else counts @ guide.keywords

    def free_groups(left: np.ndarray, n: int) -> np.ndarray:
        if points is None:
            return _word_affinity(counts[left], idf, n, rng)
        return vector_groups(smoothed(points[left], rng), n, rng) ** 6

    affinity = guided_groups(Matches.of(keywords, cosines), num_topics, free_groups)
    topics = topics_of(counts, affinity, rng)
    return topics, None if points is None else normalize(normalize(affinity, "l1").T @ points)


def guided_groups(
    matches: Matches, num_topics: int, free_groups: Callable[[np.ndarray, int], np.ndarray]
) -> np.ndarray:
    """(documents, topics) affinities. `free_groups` groups those that no entry takes, given a mask."""
    entries, taken = matches.odds.shape[1], matches.matched.any(1)
    affinity = np.zeros((len(taken), num_topics), np.float32)
    affinity[taken, :entries] = matches.odds[taken] ** 6
    if free := num_topics - entries:
        left = ~taken if (~taken).sum() >= 2 * free else np.ones_like(taken)
        affinity[left, entries:] = free_groups(left, free)
    return affinity


def vector_groups(points: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """(documents, n) memberships in the k-means clusters of (documents, width) directions."""
    return softmax(_GROUP_ODDS * points @ cluster_centres(points, n, rng).T, 1)


def word_clusters(counts: sp.csr_matrix, words: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """(documents, n) the part of each document's words in each cluster of the (words, width) directions.

    Clusters of mixed documents are themselves mixed. A word is mostly about one thing.
    """
    common = np.argsort(-counts.getnnz(axis=0), kind="stable")[
        : max(_COMMON_WORDS, _COMMON_WORDS_A_TOPIC * n)
    ]
    return normalize(counts[:, common] @ vector_groups(words[common], n, rng) ** 2 + 1e-9, "l1")


def _word_affinity(
    counts: sp.csr_matrix, idf: np.ndarray, num_topics: int, rng: np.random.Generator
) -> np.ndarray:
    size = max(_COMMON_WORDS, _COMMON_WORDS_A_TOPIC * num_topics)
    common = np.sort(np.argsort(idf, kind="stable")[: min(size, 3 * _COMMON_WORDS)])
    present = counts[:, common].sign()
    order = rng.permutation(counts.shape[0])
    pairs = np.cumsum(np.diff(present.indptr)[order].astype(np.float64) ** 2)
    groups = word_groups(word_associations(present[order[pairs <= _MOST_PAIRS]]), num_topics, rng)

    affinity = counts[:, common].multiply(idf[common]).tocsr() @ groups.T
    return normalize(affinity, "max") ** 6


def topics_of(counts: sp.csr_matrix, affinity: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(topics, words) log ratios to the background, of the documents in each group."""
    # A group that wins no document still gets a topic of its own, from a few random ones.
    affinity = affinity + 1e-6 * rng.random(affinity.shape) ** 20
    topics = normalize((counts.T @ normalize(affinity, "l1")).T, "l1")
    totals = np.ravel(counts.sum(axis=0)) + 1
    return np.log((1 - _BACKGROUND_PART) * topics / (totals / totals.sum()) + _BACKGROUND_PART)
