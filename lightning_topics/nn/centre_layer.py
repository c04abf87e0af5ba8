"""Shares of clauses, which are too short for a mixture: each goes to the nearest topic, or to none."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from scipy.special import softmax
from sklearn.preprocessing import normalize
from torch import Tensor

from lightning_topics.functional.centres import WIDTH, by_words, subject_axes, word_points
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.guidance import guided_odds
from lightning_topics.functional.mixture import Measurement
from lightning_topics.functional.starting_topics import guided_groups
from lightning_topics.functional.vectors import centred, cluster_centres, directions
from lightning_topics.functional.word_statistics import damped
from lightning_topics.functional.word_vectors import listed_words, singular_points
from lightning_topics.nn.grouped_layer import GroupedLayer
from lightning_topics.nn.share_layer import Grouping

# Stored models depend on these three.
_ODDS = 20.0  # for each unit of cosine, beside a codebook's
_RUNNERS_UP, _LEANING_ODDS = 0.01, 2.0  # this part of the shares keeps the other topics in order

# A clause has no topic if its cosine is under this part of the usual one, and under this.
_NEAR_PART, _NEAR = 0.85, 0.55
_CLAUSES_A_TOPIC = 300  # from which the first clusters are made
_GUIDED_ROUNDS = 4
_UNUSED = 10.0  # in log probability, so that a topic lists no word that its own clauses lack


class CentreLayer(GroupedLayer):
    """A clause's point is its projected pretrained vector, if it has one, plus the direction of its words."""

    axes: Tensor  # (width, 96) of the pretrained vectors
    words: Tensor  # (words, 96)
    centres: Tensor  # (topics, 96)

    def __init__(self, num_topics: int, num_words: int, width: int, entries: int) -> None:
        super().__init__(num_topics, num_words, width, entries)
        self._hold(axes=(width, WIDTH), words=(num_words, WIDTH), centres=(num_topics, WIDTH))

    def forward(self, documents: Documents, proportions: Callable[[Documents], Tensor]) -> Measurement:
        if not self.sizes.any():
            return super().forward(documents, proportions)
        points = F.normalize(documents.word_sums(self.words, self._counts(documents).sign()))
        if (given := self._given(documents)) is not None:
            points = F.normalize(points + F.normalize(given @ self.axes))
        cosines = points @ self.centres.T
        odds, placed = _ODDS * cosines, cosines.amax(1) >= self.least_cosine
        if len(self.limits):
            matches = self._matches(documents, given, pulled=True)
            odds[:, : len(self.limits)] += matches.limited(self.limits)
            placed |= matches.matched.any(1)
        nearest = F.one_hot(odds.argmax(1), len(self.sizes)).to(odds.dtype)
        shares = nearest.lerp((_LEANING_ODDS * cosines).softmax(1), _RUNNERS_UP)
        return Measurement(torch.where(placed[:, None], shares, self.sizes), placed)

    def fit(self, grouping: Grouping) -> None:
        counts, rng = damped(grouping.counts), np.random.default_rng(grouping.seed)
        matches = self._fit_matches(counts, grouping, pulled=True)
        points, words = self._fit_points(counts, grouping)

        def nearest(left: np.ndarray, n: int) -> np.ndarray:
            centres = cluster_centres(points[left], n, rng, _CLAUSES_A_TOPIC)
            return np.eye(n)[(points[left] @ centres.T).argmax(1)]

        shares = normalize(
            guided_groups(matches.spread(points, len(self.sizes)), len(self.sizes), nearest), "l1"
        )
        for _ in range(_GUIDED_ROUNDS * (grouping.guide is not None)):
            shares = softmax(guided_odds(_ODDS * points @ normalize(shares.T @ points).T, matches), 1)
        centres = normalize(shares.T @ points)
        cosines = points @ centres.T
        least = np.clip(_NEAR_PART * np.median(cosines.max(1)), 1e-6, _NEAR)
        shares = shares * ((cosines.max(1) >= least) | matches.matched.any(1))[:, None]

        sizes, totals = shares.sum(0, dtype=np.float64) + 1e-9, np.ravel(counts.sum(0)) + 0.1
        background = totals / totals.sum()
        listed = listed_words(counts, shares, points, normalize(words))
        listed -= _UNUSED * (counts.T @ shares < 0.5).T
        self._keep(centres=centres, least_cosine=least, sizes=sizes / sizes.sum(), background=background)
        self._keep(
            topics=normalize(counts.T @ shares + 0.05, "l1", axis=0), weights=listed - np.log(background)
        )
        self._fit_limits(grouping, _ODDS * cosines, matches, sizes)

    def topic_centres(self) -> Tensor:
        return self.centres

    def _fit_points(self, counts: sp.csr_matrix, grouping: Grouping) -> tuple[np.ndarray, np.ndarray]:
        """The points of the clauses and of the words. Learned vectors stand in for pretrained ones."""
        owners = np.arange(counts.shape[0]) if grouping.owners is None else grouping.owners
        if grouping.vectors is None:
            learned = np.sqrt(grouping.proportions) if grouping.learned is None else grouping.learned
            own = np.hstack([centred(learned), singular_points(counts, grouping.seed, even=True)])
            words = word_points(counts, normalize(own @ subject_axes(own, owners, None)))
            self._keep(words=words)
            return by_words(counts, words), words
        centre, tones = self.centre.cpu().float(), grouping.tones()
        own = directions(torch.from_numpy(grouping.vectors), centre).numpy()
        axes = subject_axes(own, owners, None if tones is None else normalize(tones) - centre.numpy())
        words = word_points(counts, own := normalize(own @ axes))
        self._keep(axes=axes, words=words)
        return normalize(own + by_words(counts, words)), words
