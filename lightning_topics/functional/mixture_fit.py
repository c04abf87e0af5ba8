"""Fitting topics of unequal sizes, from a neural model's grouping of the documents.

Each round scores a document by topics from which its own counts are left out. Otherwise a rare word would
hold its document wherever the document started.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax

from lightning_topics.functional.mixture import BACKGROUND_PART, MIX_EVIDENCE

_SMOOTHING = 0.1  # counts added to each topic, for each word of the vocabulary
_WORD_ROUNDS = 4, 12  # to tell how mixed the documents are; and in all, where many are
_DOCUMENT_ROUNDS = 6
_CONCENTRATION = 0.5  # of the Dirichlet over a mixed document's topics
_START_POWER = 2.0
_START_PULL = 0.25
_MOST_MIX_COST = 0.2
_LEFT_OUT_TOPICS = 3

# From the words' (documents, topics) log odds and the present shares, to log odds with all else that counts.
Adjust = Callable[[np.ndarray, np.ndarray], np.ndarray]


class FittedMixture(NamedTuple):
    topics: np.ndarray  # (words, topics) p(word | topic)
    background: np.ndarray  # (words,)
    shares: np.ndarray  # (documents, topics), with each document's own counts left out
    mix_cost: float


class _Corpus:
    """(documents, words) counts, with what the rounds need of them."""

    def __init__(self, counts: sp.csr_matrix) -> None:
        self.counts, self.words, self.values = counts, counts.indices, counts.data[:, None]
        self.owners = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        # Times (non-zeros, n) values, it gives each document's sum of count · value.
        self.sums = sp.csr_matrix(
            (counts.data, np.arange(counts.nnz), counts.indptr), (counts.shape[0], counts.nnz)
        )
        self.lengths = np.ravel(counts.sum(1))
        totals = np.ravel(counts.sum(0)) + 0.1
        self.background = totals / totals.sum()
        self.added = (_SMOOTHING * (1 + len(totals) * self.background) / 2).astype(np.float32)[:, None]

    def topics(self, tallies: np.ndarray) -> np.ndarray:
        return (tallies + self.added) / (tallies.sum(0) + self.added.sum())

    def left_out(
        self, tallies: np.ndarray, chosen: np.ndarray, cells: np.ndarray, own: np.ndarray
    ) -> np.ndarray:
        """(non-zeros, n) p(word | topic) for each document's n `chosen` topics, less its `own` part in them."""
        totals = tallies.sum(0)[chosen] - self.sums @ own + self.added.sum()
        probs = tallies.take(cells) - own * self.values
        return (probs.clip(min=0) + self.added[self.words]) / totals.take(self.owners, 0)

    def cells(self, chosen: np.ndarray, num_topics: int) -> np.ndarray:
        """(non-zeros, n) positions in a (words, topics) array."""
        return self.words[:, None].astype(np.int64) * num_topics + chosen.take(self.owners, 0)


def _lifts(probs: np.ndarray, background: np.ndarray) -> np.ndarray:
    return probs * ((1 - BACKGROUND_PART) / background[:, None]) + np.float32(BACKGROUND_PART)


def word_evidence(counts: sp.csr_matrix, topics: np.ndarray, background: np.ndarray) -> np.ndarray:
    """(documents, topics) log likelihood ratios of (words, topics) probabilities to the background."""
    return counts @ np.log(_lifts(topics, background))


def rough_mixture(counts: sp.csr_matrix, proportions: np.ndarray) -> FittedMixture:
    """The topics of the documents as they are grouped now, in one pass."""
    corpus, shares = _Corpus(counts), _normalised(proportions**_START_POWER)
    return FittedMixture(corpus.topics(counts.T @ shares), corpus.background, shares, _MOST_MIX_COST)


def fit_mixture(
    counts: sp.csr_matrix, proportions: np.ndarray, topics: np.ndarray, adjust: Adjust = lambda odds, shares: odds
) -> FittedMixture:
    """From (documents, words) counts, their (documents, topics) proportions and (topics, words) probabilities.

    First each word gets a topic, which shows which documents are mixed. Those keep their words' topics.
    Then each of the others gets one topic.
    """
    corpus = _Corpus(counts)
    mixed, mixes, fixed, cost = _topics_of_words(corpus, proportions, topics)
    start = shares = _normalised(proportions**_START_POWER)
    pull, single = _START_PULL * np.log(start), ~mixed[:, None]
    for _ in range(_DOCUMENT_ROUNDS):
        whole = np.where(single, shares, mixes)
        odds = _evidence(corpus, fixed, shares * single) + pull + np.log(whole.sum(0) + 0.1)
        shares = softmax(adjust(odds, whole), 1).astype(np.float32)
    tallies = fixed + counts.T @ (shares * single)
    return FittedMixture(corpus.topics(tallies), corpus.background, np.where(single, shares, mixes), cost)


def _evidence(corpus: _Corpus, fixed: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """(documents, topics) log likelihood ratios. Only a document's largest topics hold much of its counts."""
    tallies = fixed + corpus.counts.T @ shares
    evidence = word_evidence(corpus.counts, corpus.topics(tallies), corpus.background)
    chosen = _largest(shares, _LEFT_OUT_TOPICS)
    own = np.take_along_axis(shares, chosen, 1).take(corpus.owners, 0)
    probs = corpus.left_out(tallies, chosen, corpus.cells(chosen, shares.shape[1]), own)
    np.put_along_axis(evidence, chosen, corpus.sums @ np.log(_lifts(probs, corpus.background[corpus.words])), 1)
    return evidence


def _topics_of_words(
    corpus: _Corpus, proportions: np.ndarray, topics: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Collapsed variational LDA (CVB0), over each document's few likeliest topics.

    Returns which documents are mixed, all documents' mixes, the (words, topics) counts of the mixed ones,
    and the cost of a mix.
    """
    chosen = _largest(proportions, int(np.clip(corpus.counts.nnz / len(proportions) / 10, 3, 16)))
    cells, owners = corpus.cells(chosen, len(topics)), corpus.owners
    parts = np.take_along_axis(proportions, chosen, 1).take(owners, 0) ** 2
    parts = _normalised(parts * np.ascontiguousarray(topics.T).take(cells))

    def tallied(parts: np.ndarray) -> np.ndarray:
        sums = np.bincount(cells.ravel(), (parts * corpus.values).ravel(), topics.size)
        return sums.astype(np.float32).reshape(topics.T.shape)

    for done in range(1, _WORD_ROUNDS[1] + 1):
        tallies = tallied(parts)
        probs = corpus.left_out(tallies, chosen, cells, parts)
        prior = (_CONCENTRATION / tallies.sum() * tallies.sum(0))[chosen]
        others = (corpus.sums @ parts + prior).take(owners, 0) - parts * corpus.values
        parts = _normalised(others.clip(min=0) * probs)
        if done in _WORD_ROUNDS:
            mix, mixes = _normalised(corpus.sums @ parts), np.zeros_like(proportions)
            np.put_along_axis(mixes, chosen, mix, 1)
            lifts = _lifts(probs, corpus.background[corpus.words])
            gain = corpus.sums @ np.log(np.einsum("nk,nk->n", mix.take(owners, 0), lifts))
            gain -= (corpus.sums @ np.log(lifts)).max(1)
            if done == _WORD_ROUNDS[0]:
                cost = _mix_cost(mixes, corpus.topics(tallies), corpus.background)
            mixed = gain > MIX_EVIDENCE + cost * corpus.lengths
            if mixed.mean() < 0.1:
                break
    return mixed, mixes, tallied(parts * mixed[owners, None]), cost


def _mix_cost(mixes: np.ndarray, topics: np.ndarray, background: np.ndarray) -> float:
    """0 where documents join unrelated topics; more where their second topic is kin to their first.

    A text about one thing also draws a little on the topics next to its own. So kinship above chance is a
    sign that the mixes are mostly that, and a mix then needs more evidence.
    """
    if mixes.shape[1] < 3:
        return 0.0
    profiles = (np.sqrt(topics.T) - np.sqrt(background)).clip(min=0)
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True) + 1e-12
    similarity = profiles @ profiles.T
    first, second = np.argsort(-mixes, 1)[:, :2].T
    weights = mixes[np.arange(len(mixes)), second] + 1e-9
    chances = np.bincount(second, weights, len(profiles)) * (1 - np.eye(len(profiles))) + 1e-12
    expected = np.average(similarity, 1, chances)[first]
    kinship = np.average(similarity[first, second] - expected, weights=weights) / (expected.mean() + 0.02)
    return _MOST_MIX_COST * float(np.clip((kinship - 0.1) / 0.2, 0, 1))


def _largest(values: np.ndarray, n: int) -> np.ndarray:
    n = min(n, values.shape[1])
    return np.argpartition(-values, n - 1, axis=1)[:, :n]


def _normalised(values: np.ndarray) -> np.ndarray:
    values = values + np.float32(1e-30)
    return values / (values @ np.ones(values.shape[1], values.dtype))[:, None]
