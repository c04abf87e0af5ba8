"""What a topic model takes from its training counts before the first step."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

# The association matrix is dense, so it covers only the commonest words. The rest join through documents.
_COMMON_WORDS = 2_000
_COMMON_WORDS_A_TOPIC = 15
# Pairs are counted in documents until there are this many, which takes about two seconds.
_MOST_PAIRS = 2e8
# Added to observed and expected pair counts, so that a chance meeting of rare words is no association.
_PAIR_SMOOTHING = 1.0
# The background's part in a starting topic, which bounds the weight of a word that it lacks.
_BACKGROUND_PART = 0.1


class WordStatistics(NamedTuple):
    idf: np.ndarray  # (words,) log((1 + documents) / (1 + document frequency)) + 1
    background: np.ndarray  # (words,) counts + 1, normalised
    mean_length: float


def damped(counts: sp.csr_matrix) -> sp.csr_matrix:
    """log₂(1 + count): a word's first use counts 1, and each repeat counts less."""
    return counts.log1p() / np.float32(np.log(2))


def word_statistics(blocks: Iterable[sp.csr_matrix], num_words: int) -> WordStatistics:
    """Statistics of the documents in (documents, words) blocks."""
    documents, spread, totals = 0, np.zeros(num_words), np.zeros(num_words)
    for block in blocks:
        documents += block.shape[0]
        spread += np.bincount(block.indices, minlength=num_words)
        totals += np.bincount(block.indices, block.data, minlength=num_words)
    idf = np.log((1 + documents) / (1 + spread)) + 1
    return WordStatistics(idf, (totals + 1) / (totals + 1).sum(), float(totals.sum() / documents))


def word_associations(present: sp.csr_matrix) -> np.ndarray:
    """Smoothed positive PMI of words in documents: 0/1 (documents, words) → (words, words).

    A document of n words has n² pairs. Each is weighted 1/n, so that long documents do not drown the rest.
    """
    sizes = np.diff(present.indptr).astype(np.float64)
    pairs = sizes * (sizes - 1)
    weights = 1 / np.maximum(sizes, 1)
    weights *= pairs.sum() / max((weights * pairs).sum(), 1)
    observed = (present.T @ sp.diags(weights.astype(np.float32)) @ present).toarray()
    np.fill_diagonal(observed, 0)
    margins = observed.sum(1)
    expected = np.outer(margins, margins / max(margins.sum(), 1))
    return np.log((observed + _PAIR_SMOOTHING) / (expected + _PAIR_SMOOTHING)).clip(min=0)


def starting_topics(
    counts: sp.csr_matrix, idf: np.ndarray, num_topics: int, rng: np.random.Generator
) -> np.ndarray:
    """(topics, words) log ratios of first topics to the background, from (documents, words) counts.

    An NMF of the word associations gives groups of words. Each document goes mostly to the group
    nearest its tf-idf, and a topic is the word distribution of its documents.
    """
    size = max(_COMMON_WORDS, _COMMON_WORDS_A_TOPIC * num_topics)
    common = np.sort(np.argsort(idf, kind="stable")[: min(size, 3 * _COMMON_WORDS)])
    present = counts[:, common].sign()
    order = rng.permutation(counts.shape[0])
    pairs = np.cumsum(np.diff(present.indptr)[order].astype(np.float64) ** 2)
    groups = _word_groups(word_associations(present[order[pairs <= _MOST_PAIRS]]), num_topics, rng)

    affinity = counts[:, common].multiply(idf[common]).tocsr() @ groups.T
    affinity = normalize(affinity, "max") ** 6
    # A group that wins no document still gets a topic of its own, from a few random ones.
    affinity += 1e-6 * rng.random(affinity.shape) ** 20
    topics = normalize((counts.T @ normalize(affinity, "l1")).T, "l1")
    totals = np.ravel(counts.sum(axis=0)) + 1
    return np.log((1 - _BACKGROUND_PART) * topics / (totals / totals.sum()) + _BACKGROUND_PART)


def _word_groups(associations: np.ndarray, num_topics: int, rng: np.random.Generator) -> np.ndarray:
    # A faint diagonal keeps the matrix at full rank where no words are associated.
    np.fill_diagonal(associations, 1e-3)
    start = "nndsvda" if num_topics <= len(associations) else "random"
    nmf = NMF(num_topics, init=start, max_iter=40, tol=0, random_state=int(rng.integers(2**31)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return normalize(nmf.fit(associations).components_)
