"""Vectors of words: where the bag encoder starts, and how they order a topic's words."""

import numpy as np
import scipy.sparse as sp
from scipy.special import lambertw, log_softmax, softmax
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from lightning_topics.functional.threads import one_thread
from lightning_topics.functional.vectors import centred
from lightning_topics.functional.word_statistics import word_statistics

# For each unit of its cosine to a topic, the log weight of a text in the topic's words, and of a word itself.
_TEXT_ODDS, _WORD_ODDS = 14.0, 2.0
_PLAIN = 0.5  # the part of the result that is the plain frequencies in the topic's own texts
_SMOOTHING = 2.0  # counts added to a topic for a word of mean frequency
_LIFT = 2.0  # the power of a word's ratio to the corpus, which takes out words that any text might use
# A word in n documents is discounted by (n / (n + r))^1.5. r is a third of a topic's documents, or this.
_RARITY, _RARE = 1.5, 30
_LONG_TEXT, _LONG_TEXT_ODDS = 100, 3.0  # different words; and as `_TEXT_ODDS`


def singular_vectors(weighted: sp.csr_matrix, width: int, seed: int) -> np.ndarray:
    """(words, width) leading singular vectors of a (documents, words) matrix, each times its relative value.

    Past the matrix's rank, the columns are zeros.
    """
    rank = min(width, *weighted.shape)
    with one_thread("blas"):
        _, values, vectors = randomized_svd(normalize(weighted), rank, n_iter=2, random_state=seed)
    return np.pad(vectors.T * (values / values.mean()), ((0, 0), (0, width - rank)))


def singular_points(counts: sp.csr_matrix, seed: int, even: bool = False) -> np.ndarray:
    """(documents, 64) directions of the documents' tf-idf, as an untrained encoder sees them.

    A word that names a subject by itself keeps a direction of its own here, which training would blur. With
    `even`, the lesser singular vectors count as much as the first.
    """
    weighted = counts.sign().multiply(word_statistics([counts], counts.shape[1]).idf ** 1.2).tocsr()
    vectors = singular_vectors(weighted, 64, seed)
    return centred((weighted @ (normalize(vectors, axis=0) if even else vectors)).astype(np.float32))


def listed_words(
    counts: sp.csr_matrix, shares: np.ndarray, points: np.ndarray, words: np.ndarray
) -> np.ndarray:
    """(topics, words) log probabilities that favour the words at the heart of each topic, and of no other.

    The words are counted in the texts near the topic's centre. The centre then moves halfway to the
    leading words' own vectors, and they are counted again.

    Args:
        counts: (documents, words).
        shares: (documents, topics).
        points: (documents, width) directions.
        words: (words, width) directions in the same space.
    """
    totals, spread = np.ravel(counts.sum(0)).astype(np.float64) + 0.1, counts.getnnz(axis=0) + 1
    background, rarity = (
        np.log(totals / totals.sum()),
        _RARITY * np.log1p(min(len(shares) / shares.shape[1] / 3, _RARE) / spread),
    )
    centres = own = normalize(shares.T @ points)
    if counts.nnz >= _LONG_TEXT * len(shares):
        near = softmax(_LONG_TEXT_ODDS * points @ centres.T, 0)
        return log_softmax(background + _widespread(counts, near, shares.sum(0), np.exp(background)), 1)
    for _ in range(2):
        near = softmax(_TEXT_ODDS * points @ centres.T + np.log(counts.getnnz(axis=1))[:, None] / 2, 0)
        tallies = normalize(
            (counts.T @ (near * shares.sum(0))).T + 0.05 + _SMOOTHING * totals / totals.mean(), "l1"
        )
        logs = _LIFT * (np.log(tallies) - background) + background + _WORD_ODDS * centres @ words.T - rarity
        logs = log_softmax(logs, 1)
        logs = log_softmax(2 * logs - logs.max(0), 1)  # p · p / (the highest p of any topic)
        centres = normalize(own + normalize((np.exp(logs) * (logs - background)).clip(min=0) @ words))
    return np.log((1 - _PLAIN) * np.exp(logs) + _PLAIN * normalize((counts.T @ shares).T + 0.01, "l1"))


def _widespread(
    counts: sp.csr_matrix, near: np.ndarray, sizes: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """(topics, words) log ratios to the background, by how many of the texts `near` a topic hold a word.

    A long text repeats its own names, and a few such texts would fill a list. So a word counts once in each,
    and hardly at all if it is in under 30 texts, or in fewer than the topic has.
    """
    present = counts.sign()
    held, spread = normalize((present.T @ (near * sizes)).T + 0.01, "l1"), present.getnnz(axis=0) + 1
    lift = np.log(held * spread.sum() / spread)
    worth = held * lift * held / held.max(0) / (1 + (np.minimum(sizes, _RARE)[:, None] / spread) ** 4)
    # Lambert's W gives the ratio at which a word's relevance, p · log(p / background), is its worth.
    return np.where(lift > 0, lambertw(worth.clip(min=0) / background).real, lift)
