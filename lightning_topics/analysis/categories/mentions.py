"""Which passages mention a category, for texts that have several: a text has it if any passage does.

    P(text has c) = 1 − Π (1 − σ(w_c · x + b_c))    over its passages x

A code on a whole text leaves open which passage earned it, and the fit finds out. A code on a marked passage
says so. Every other passage of a coded text is taken not to mention the category.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import expit, logit

from lightning_topics.analysis.categories.ridge import Points

_FOLDS = 5
_STEPS = 30
_MOST_CELLS = 4_000_000  # passages × categories × folds in a fit; further texts are only scored
_MOST_WEIGHTS = 1_000_000  # words × categories × folds; the rarest words are left out


class Scales(NamedTuple):
    """The prior spread of each kind of weight."""

    dense: float
    words: float
    sparse: float  # how much faster a word's weight grows once it is large, which lets few words decide


PRETRAINED, LEARNED = Scales(1.5, 0.3, 0), Scales(0.7, 0.3, 3)


class Marks(NamedTuple):
    """People's codes on parts of texts."""

    passages: sp.csr_matrix  # (marks, passages) whether a mark covers a passage
    codes: np.ndarray  # (marks, categories)


@dataclass
class Mentions:
    mention_words: np.ndarray  # the columns that a coded text holds
    mention_weights: np.ndarray  # (1 + dense width + those words, categories)

    def rates(self, points: Points, owners: np.ndarray, texts: int) -> np.ndarray:
        """(texts, categories) −log of the chance that none of a text's passages mentions the category."""
        logits = _logits(points.dense, _present(points.words, self.mention_words), self.mention_weights)
        return _adding(owners, texts) @ np.logaddexp(0, logits)


def fit_mentions(
    points: Points, owners: np.ndarray, codes: np.ndarray, marks: Marks | None, scales: Scales
) -> tuple[Mentions, np.ndarray]:
    """The fit, and its `rates`. Those of a coded text come from a fit that did not see it.

    `points` are passages, and `owners` their texts among the (texts, categories) `codes`.
    """
    texts, size = codes.shape
    coded = np.random.default_rng(0).permutation(np.flatnonzero(codes.any(1)))
    coded = coded[: np.searchsorted(np.bincount(owners)[coded].cumsum() * size * _FOLDS, _MOST_CELLS) + 1]
    folds = np.full(texts, -1)
    folds[coded] = np.arange(len(coded)) % _FOLDS
    taught = np.flatnonzero(folds[owners] >= 0)
    bags, labels = _bags(owners, codes, marks)
    bags = bags[:, taught]
    bags, labels = bags[bags.getnnz(axis=1) > 0], labels[bags.getnnz(axis=1) > 0]

    own = points.at(taught)
    words, times = np.unique(own.words.indices, return_counts=True)
    words = np.sort(words[np.argsort(-times, kind="stable")[: _MOST_WEIGHTS // (size * _FOLDS)]])
    present, seen = _present(own.words, words), folds[owners[taught], None] != np.arange(_FOLDS)
    weights = _fitted(own.dense, present, bags, labels, seen, scales)
    mentions = Mentions(words, weights.mean(1))
    rates = mentions.rates(points, owners, texts)
    logits = _logits(own.dense, present, weights.reshape(len(weights), -1)).reshape(len(taught), _FOLDS, size)
    rates[coded] = (_adding(owners[taught], texts) @ np.logaddexp(0, logits[~seen]))[coded]
    return mentions, rates


def _bags(owners: np.ndarray, codes: np.ndarray, marks: Marks | None) -> tuple[sp.csr_matrix, np.ndarray]:
    """Sets of passages, and the categories that some passage of each set mentions."""
    whole = _adding(owners, len(codes))
    if marks is None:
        return whole, codes
    marked = whole @ (marks.passages.T @ marks.codes.astype(np.float32)) > 0
    return sp.vstack([whole, marks.passages], "csr", np.float32), np.vstack([codes & ~marked, marks.codes])


def _fitted(
    dense: np.ndarray,
    words: sp.csr_matrix,
    bags: sp.csr_matrix,
    labels: np.ndarray,
    seen: np.ndarray,
    scales: Scales,
) -> np.ndarray:
    """(weights, folds, categories), all at once. `seen` (passages, folds) says what each fold learns from."""
    from scipy.optimize import minimize

    def by_fold(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return (rows[:, :, None] & columns[:, None]).reshape(len(rows), -1).astype(np.float32)

    some = by_fold(bags @ seen.astype(np.float32) > 0, labels)
    none = by_fold(seen, bags.T @ labels.astype(np.float32) == 0)
    centre, width = dense.mean(0), dense.shape[1]
    dense, by_word, by_passage = dense - centre, words.T.tocsr(), bags.T.tocsr()
    usual = logit((some.sum(0) + 0.5) / (some.sum(0) + none.sum(0) + 1))
    spreads = np.repeat(np.array([3, scales.dense, scales.words], "f4"), [1, width, words.shape[1]])[:, None]
    growth = np.repeat(np.array([0, scales.sparse], "f4"), [1 + width, words.shape[1]])[:, None]

    def weights(free: np.ndarray) -> np.ndarray:
        found = spreads * free * (1 + growth * np.abs(free))
        found[0] += usual
        return found

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        free = flat.reshape(len(spreads), -1).astype(np.float32)
        logits = _logits(dense, words, weights(free))
        rates = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        chances = -np.expm1(-(bags @ rates) - 1e-6)
        loss = (none * rates).sum(dtype=float) - (some * np.log(chances)).sum(dtype=float) + flat @ flat / 2
        slopes = (none - by_passage @ (some * (1 / chances - 1))) * expit(logits)
        pulls = np.vstack([slopes.sum(0), dense.T @ slopes, by_word @ slopes])
        return loss, (pulls * spreads * (1 + 2 * growth * np.abs(free)) + free).ravel().astype(float)

    start, options = np.zeros(len(spreads) * len(usual)), {"maxiter": _STEPS, "maxcor": 5}
    free = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    found = weights(free.reshape(len(spreads), -1).astype(np.float32))
    found[0] -= centre @ found[1 : 1 + width]
    return found.reshape(len(found), _FOLDS, -1)


def _logits(dense: np.ndarray, words: sp.csr_matrix, weights: np.ndarray) -> np.ndarray:
    return weights[0] + dense @ weights[1 : 1 + dense.shape[1]] + words @ weights[1 + dense.shape[1] :]


def _present(words: sp.csr_matrix, columns: np.ndarray) -> sp.csr_matrix:
    return words[:, columns].sign()


def _adding(owners: np.ndarray, texts: int) -> sp.csr_matrix:
    places = owners, np.arange(len(owners))
    return sp.csr_matrix((np.ones(len(owners), np.float32), places), (texts, len(owners)))
