"""Kernel ridge regression of codes on what a run knows of its texts.

    k(a, b) = tfidf(a) · tfidf(b) + height · exp(−|dense(a) − dense(b)|² / 2)

It is the coder's first step because leaving a row out has a closed form: no row's own code need reach its
score, and no other row's code is given up for that.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy import linalg

from lightning_topics.errors import InputError

# The bell's height, and the weight of each dense part's cosine in it. Pretrained vectors take the lead.
_LEARNED = 1.2, {"vectors": 1.5, "shares": 0.12}
_PRETRAINED = 6.0, {"vectors": 0.25, "shares": 0.05, "embeddings": 1.1}
_PENALTY = 0.5  # λ
_LANDMARKS = 1_000  # with more codes, the bell is approximated through this many rows (Nyström)
_BLOCK = 3_000  # with more codes, fits to blocks of at most this many are averaged
_CHUNK = 4_096


class Features(NamedTuple):
    """Each has a row for each text."""

    counts: sp.csr_matrix  # its `wording`, and the run's words
    vectors: np.ndarray | None = None  # learned from the run's texts
    embeddings: np.ndarray | None = None  # pretrained
    shares: np.ndarray | None = None  # of the model's topics
    guesses: pd.Series | None = None  # another model's answers

    def at(self, rows: np.ndarray) -> "Features":
        guesses = None if self.guesses is None else self.guesses.iloc[rows]
        vectors, embeddings, shares = (None if part is None else part[rows] for part in self[1:4])
        return Features(self.counts[rows], vectors, embeddings, shares, guesses)


class Passages(NamedTuple):
    owners: np.ndarray  # (passages,) the position of each one's text, in order
    features: Features

    def of(self, texts: np.ndarray) -> "Passages":
        """Those of these texts, which are in order, and which they now count from 0."""
        first, last = np.searchsorted(self.owners, [texts[0], texts[-1] + 1])
        kept = first + np.flatnonzero(np.isin(self.owners[first:last], texts))
        return Passages(np.searchsorted(texts, self.owners[kept]), self.features.at(kept))


class Points(NamedTuple):
    words: sp.csr_matrix
    dense: np.ndarray

    def at(self, rows: np.ndarray | slice) -> "Points":
        return Points(self.words[rows], self.dense[rows])


@dataclass
class Space:
    """Turns features into points, in the same way for any later text."""

    idf: np.ndarray
    parts: np.ndarray  # the names of the dense parts
    widths: np.ndarray
    centre: np.ndarray  # of all parts, side by side

    @classmethod
    def of(cls, features: Features) -> "Space":
        counts = sp.csr_matrix(features.counts)
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + counts.getnnz(axis=0)))
        parts = {name: part for name in _PRETRAINED[1] if (part := _part(features, name)) is not None}
        centre = np.concatenate([np.zeros(0), *(part.mean(0) for part in parts.values())], dtype=np.float32)
        widths = np.array([part.shape[1] for part in parts.values()], int)
        return cls(idf.astype(np.float32), np.array(list(parts), str), widths, centre)

    @property
    def pretrained(self) -> bool:
        return "embeddings" in self.parts

    @property
    def mix(self) -> tuple[float, dict[str, float]]:
        return _PRETRAINED if self.pretrained else _LEARNED

    def points(self, features: Features) -> Points:
        """Words and topics that an update has added since are passed over."""
        words = sp.csr_matrix(features.counts, dtype=np.float32, copy=True)
        words.resize(words.shape[0], len(self.idf))
        words.data = np.log2(1 + words.data) * self.idf[words.indices]
        words.data /= np.repeat(np.maximum(sp.linalg.norm(words, axis=1), 1e-9), np.diff(words.indptr))
        dense = np.empty((words.shape[0], len(self.centre)), np.float32)
        for name, end, width in zip(self.parts, self.widths.cumsum(), self.widths, strict=True):
            if (part := _part(features, name, width)) is None or part.shape[1] != width:
                raise InputError(
                    f"The categories were learned with {name} of {width} dimensions, and need the same."
                )
            part -= self.centre[end - width : end]
            dense[:, end - width : end] = _unit(part) * self.mix[1][name] ** 0.5
        return Points(words, dense)


@dataclass
class Ridge:
    words: np.ndarray  # the columns that a coded text holds
    word_weights: np.ndarray  # (those words, categories)
    landmarks: np.ndarray  # (landmarks, dense width)
    landmark_weights: np.ndarray  # (landmarks, categories)

    def scores(self, points: Points) -> np.ndarray:
        """(texts, categories)."""
        scores = points.words[:, self.words] @ self.word_weights
        for start in range(0, len(scores), _CHUNK):
            rows = slice(start, start + _CHUNK)
            scores[rows] += _bell(points.dense[rows], self.landmarks) @ self.landmark_weights
        return scores


def fit_ridge(
    points: Points, owners: np.ndarray, coded: np.ndarray, targets: np.ndarray, height: float
) -> tuple[Ridge, np.ndarray]:
    """The fit of (coded, categories) targets to the points at `coded`, and the scores of all points.

    `owners` gives each point's text, as the point that stands for the whole of it. A point is scored as if
    its text had not been coded: with G = (K + λI)⁻¹ and α = GY, leaving out text i takes
    (k(x) · G_i) α_i / G_ii from the score of any x.
    """
    order = np.random.default_rng(0).permutation(len(coded))
    landmarks = points.dense[coded[order[:_LANDMARKS]]]
    # Equal texts would make the landmarks' own kernel singular.
    root = linalg.cholesky(_bell(landmarks, landmarks) + 1e-3 * np.eye(len(landmarks)), lower=True)
    whiten = (height**0.5 * linalg.solve_triangular(root, np.eye(len(root)), lower=True).T).astype(np.float32)
    words = np.unique(points.words[coded].indices)
    weights = [np.zeros((size, targets.shape[1]), np.float32) for size in (len(words), len(landmarks))]
    ridge, own_code = Ridge(words, weights[0], landmarks, weights[1]), []

    blocks = np.array_split(order, -(-len(order) // _BLOCK))
    for block in blocks:
        own = points.at(coded[block])
        smooth = _bell(own.dense, landmarks) @ whiten
        kernel = (own.words @ own.words.T).toarray() + smooth @ smooth.T
        # The diagonal gets back what the landmarks miss. Averaging blocks steadies a fit as a penalty does.
        missed = np.maximum(height - np.square(smooth).sum(1), 0)
        kernel[np.diag_indices(len(block))] += (missed + _PENALTY) / len(blocks)
        inverse = linalg.inv(kernel, overwrite_a=True, check_finite=False)
        dual = inverse @ targets[block].astype(np.float32) / len(blocks)
        ridge.word_weights += own.words[:, words].T @ dual
        ridge.landmark_weights += whiten @ (smooth.T @ dual)

        places = pd.Index(coded[block]).get_indexer(owners)
        through = inverse @ smooth @ whiten.T
        mine = np.flatnonzero(places >= 0)
        for rows in np.array_split(mine, -(-len(mine) // _CHUNK)):
            some, texts = points.at(rows), places[rows]
            pull = ((some.words @ own.words.T).toarray() * inverse[texts]).sum(1)
            pull += (_bell(some.dense, landmarks) * through[texts]).sum(1)
            own_code.append((rows, (pull / inverse[texts, texts])[:, None] * dual[texts]))
    scores = ridge.scores(points)
    for rows, part in own_code:
        scores[rows] -= part
    return ridge, scores


def _part(features: Features, name: str, width: int | None = None) -> np.ndarray | None:
    if (values := getattr(features, name)) is None:
        return None
    values = np.asarray(values, np.float32)
    return _unit(np.sqrt(values[:, :width]) if name == "shares" else values)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def _bell(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    exponents = first @ second.T
    exponents -= np.square(first).sum(1)[:, None] / 2
    exponents -= np.square(second).sum(1) / 2
    return np.exp(exponents, out=exponents)
