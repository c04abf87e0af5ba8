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

# Counts added to each topic for each word: the same for all words, and in proportion to their frequency. A
# topic of whole documents needs more, since it must also explain their stray words.
_SMOOTHING, _MIXED_SMOOTHING = (0.05, 0.1), (0.02, 0.005)
_PROBE_ROUNDS, _WORD_ROUNDS, _DOCUMENT_ROUNDS = 4, 30, 2
_MANY_MIXED, _PROBED_ENTRIES = 0.3, 200_000
_CONCENTRATION = 0.5  # of the Dirichlet over a mixed document's topics
_START_POWER = 2.0
_START_PULL = 0.15
_MIX_COSTS = -0.1, 0.2  # for each word, where most documents are mixed and where few are
_LEFT_OUT_TOPICS = 3
_MOST_CELLS = 8_000_000

# From the words' (documents, topics) log odds and the present shares, to log odds with all else that counts.
Adjust = Callable[[np.ndarray, np.ndarray], np.ndarray]


class FittedMixture(NamedTuple):
    topics: np.ndarray  # (words, topics) p(word | topic)
    background: np.ndarray  # (words,)
    shares: np.ndarray  # (documents, topics), with each document's own counts left out
    mix_cost: float


class _Corpus:
    """(documents, words) counts, with what the rounds need of them."""

    def __init__(self, counts: sp.csr_matrix, smoothing: tuple[float, float]) -> None:
        self.counts, self.words, self.values = counts, counts.indices, counts.data[:, None]
        self.owners = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        # Times (non-zeros, n) values, it gives each document's sum of count · value.
        self.sums = sp.csr_matrix(
            (counts.data, np.arange(counts.nnz), counts.indptr), (counts.shape[0], counts.nnz)
        )
        self.lengths = np.ravel(counts.sum(1))
        totals = np.ravel(counts.sum(0)) + 0.1
        self.background = totals / totals.sum()
        self.added = (smoothing[0] + smoothing[1] * len(totals) * self.background).astype(np.float32)[:, None]

    def topics(self, tallies: np.ndarray) -> np.ndarray:
        return (tallies + self.added) / (tallies.sum(0) + self.added.sum())

    def tallies(self, cells: np.ndarray, parts: np.ndarray, num_topics: int) -> np.ndarray:
        """(words, topics) counts, from each non-zero's parts in some cells."""
        sums = np.bincount(cells.ravel(), (parts * self.values).ravel(), len(self.background) * num_topics)
        return sums.astype(np.float32).reshape(-1, num_topics)

    def left_out(
        self, tallies: np.ndarray, chosen: np.ndarray, cells: np.ndarray, own: np.ndarray
    ) -> np.ndarray:
        """(non-zeros, n) p(word | topic) for each document's n `chosen` topics, less its `own` part."""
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


class Mixing(NamedTuple):
    common: bool  # whether many documents mix several topics
    cost: float  # what a mix must add to a document's log likelihood, for each word


def mixing(counts: sp.csr_matrix, proportions: np.ndarray, topics: np.ndarray) -> Mixing:
    """From a few rounds that give each word of some documents a topic. The arguments are `fit_mixture`'s."""
    every = -(-counts.nnz // _PROBED_ENTRIES)
    corpus, width = (
        _Corpus(counts[::every], _SMOOTHING),
        int(np.clip(counts.nnz / counts.shape[0] / 10, 3, 12)),
    )
    words = _topics_of_words(corpus, proportions[::every] ** 2, topics, width, _PROBE_ROUNDS)
    cost = _mix_cost(words.mixes, corpus.topics(words.tallies(corpus)), corpus.background)
    common = bool(words.mixed(corpus, cost).mean() > _MANY_MIXED)
    return Mixing(common, (cost or _MIX_COSTS[0]) if common else _MIX_COSTS[1] * (cost > 0))


def fit_mixture(
    counts: sp.csr_matrix,
    proportions: np.ndarray,
    topics: np.ndarray,
    found: Mixing,
    adjust: Adjust = lambda odds, shares: odds,
) -> FittedMixture:
    """From (documents, words) counts, (documents, topics) proportions and (topics, words) probabilities.

    Where mixing is common, each word first gets a topic, and the mixed documents keep those. Each of the
    other documents gets one topic.
    """
    corpus, cost = _Corpus(counts, _MIXED_SMOOTHING if found.common else _SMOOTHING), found.cost
    mixed, mixes, fixed = np.zeros(len(proportions), bool), proportions, np.zeros(topics.T.shape, np.float32)
    if found.common:
        # A round's time follows its cells, so a large corpus gets fewer topics for each document.
        width = int(np.clip(min(counts.nnz / counts.shape[0] / 4, _MOST_CELLS / counts.nnz), 3, 25))
        words = _topics_of_words(corpus, proportions, topics, width, _WORD_ROUNDS)
        mixed, mixes = words.mixed(corpus, cost), words.mixes
        fixed = words.tallies(corpus, mixed)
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
    np.put_along_axis(
        evidence, chosen, corpus.sums @ np.log(_lifts(probs, corpus.background[corpus.words])), 1
    )
    return evidence


class _WordTopics(NamedTuple):
    cells: np.ndarray  # (non-zeros, n)
    parts: np.ndarray  # (non-zeros, n) each word's probabilities for its document's n topics
    mixes: np.ndarray  # (documents, topics)
    gains: np.ndarray  # (documents,) in log likelihood, of the mix over the best single topic

    def mixed(self, corpus: _Corpus, cost: float) -> np.ndarray:
        return self.gains > MIX_EVIDENCE + cost * corpus.lengths

    def tallies(self, corpus: _Corpus, documents: np.ndarray | None = None) -> np.ndarray:
        parts = self.parts if documents is None else self.parts * documents[corpus.owners, None]
        return corpus.tallies(self.cells, parts, self.mixes.shape[1])


def _topics_of_words(
    corpus: _Corpus, proportions: np.ndarray, topics: np.ndarray, width: int, rounds: int
) -> _WordTopics:
    """Collapsed variational LDA (CVB0), over each document's `width` likeliest topics."""
    chosen, owners = _largest(proportions, width), corpus.owners
    cells = corpus.cells(chosen, len(topics))
    parts = np.take_along_axis(proportions, chosen, 1).take(owners, 0)
    parts = _normalised(parts * np.ascontiguousarray(topics.T).take(cells))
    for _ in range(rounds):
        tallies = corpus.tallies(cells, parts, len(topics))
        probs = corpus.left_out(tallies, chosen, cells, parts)
        prior = (_CONCENTRATION / tallies.sum() * tallies.sum(0))[chosen]
        others = (corpus.sums @ parts + prior).take(owners, 0) - parts * corpus.values
        parts = _normalised(others.clip(min=0) * probs)
    mix, mixes = _normalised(corpus.sums @ parts), np.zeros_like(proportions)
    np.put_along_axis(mixes, chosen, mix, 1)
    lifts = _lifts(probs, corpus.background[corpus.words])
    together = corpus.sums @ np.log(np.einsum("nk,nk->n", mix.take(owners, 0), lifts))
    return _WordTopics(cells, parts, mixes, together - (corpus.sums @ np.log(lifts)).max(1))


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
    return _MIX_COSTS[1] * float(np.clip((kinship - 0.1) / 0.2, 0, 1))


def _largest(values: np.ndarray, n: int) -> np.ndarray:
    n = min(n, values.shape[1])
    return np.argpartition(-values, n - 1, axis=1)[:, :n]


def _normalised(values: np.ndarray) -> np.ndarray:
    values = values + np.float32(1e-30)
    return values / (values @ np.ones(values.shape[1], values.dtype))[:, None]
