"""The fitted mixture that gives a model's shares: its topics' words, sizes and directions, and a codebook."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from scipy.special import softmax
from sklearn.preprocessing import normalize
from torch import Tensor

from lightning_topics.functional.centres import by_words, word_points
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.guidance import Matches, guided_odds
from lightning_topics.functional.mixture import (
    BACKGROUND_PART,
    MIX_EVIDENCE,
    SHARPNESS,
    Measurement,
    Mixture,
    measure,
)
from lightning_topics.functional.mixture_fit import FittedMixture, Mixing, fit_mixture, mixing, word_evidence
from lightning_topics.functional.starting_topics import guided_groups, vector_groups, word_clusters
from lightning_topics.functional.vectors import centre_of, directions, smoothed
from lightning_topics.functional.word_statistics import damped
from lightning_topics.functional.word_vectors import listed_words, singular_points
from lightning_topics.nn.grouped_layer import GroupedLayer
from lightning_topics.nn.share_layer import Grouping

# All that a document's shares depend on. A fitted layer stores these, so they may change for later fits.
_CONSTANTS = {
    "vector_odds": 20.0,  # for each unit of cosine to a topic
    "learned_weight": 0.42,  # of the bag encoder's vector, beside a pretrained one
    "background_part": BACKGROUND_PART,
    "mix_evidence": MIX_EVIDENCE,
    "sharpness": SHARPNESS,
}
_FIT_ODDS = 10.0  # fitting uses vectors averaged with their neighbours, whose cosines lie further apart
# Shares this small are noise. In their place, this part of a document goes by its leaning to all topics, so
# that the runners-up are in order for whatever reads the shares as features.
_RUNNERS_UP = 0.01
_LEANING_ODDS, _VECTOR_PART = 2.0, 0.9  # with vectors, the leaning goes mostly by the cosines
_NETWORK_ODDS = 1.0
_RARE = 15  # in a list of words, one in so many documents counts half
_UNTRAINED_WEIGHT, _ENOUGH_WORDS = 0.35, 12
_NETWORK_PART, _LIFT = 0.6, 1.4  # of a topic's listed words


class MixtureLayer(GroupedLayer):
    votes: Tensor  # (words, topics)
    trust: Tensor
    mix_cost: Tensor
    least_probability: Tensor
    centroids: Tensor  # (topics, width) among the pretrained vectors and the learned ones, side by side
    learned_centre: Tensor
    vector_odds: Tensor
    learned_weight: Tensor

    def __init__(self, num_topics: int, num_words: int, width: int, entries: int, metadata: bool) -> None:
        super().__init__(num_topics, num_words, width, entries)
        self.metadata = metadata
        self._hold(votes=(num_words, num_topics), mix_cost=(), least_probability=())
        self._hold(learned_centre=(0,), centroids=(num_topics, width))
        self.register_buffer("trust", torch.ones(num_words))  # stored models may hold less for rare words
        for name, value in _CONSTANTS.items():
            self.register_buffer(name, torch.tensor(value))

    def reserve(self, width: int) -> None:
        self.learned_centre = torch.zeros(width)
        self.centroids = torch.zeros(len(self.sizes), len(self.centre) + width)

    def forward(self, documents: Documents, proportions: Callable[[Documents], Tensor]) -> Measurement:
        if not self.sizes.any():
            return super().forward(documents, proportions)
        counts = self._counts(documents)
        leanings = F.normalize(documents.word_sums(self.votes, counts) + 1e-9, p=1)
        hints, pulls = self.sizes.new_zeros(2, documents.size, len(self.sizes))
        given = self._given(documents)
        if self.centroids.shape[1]:
            cosines = self.affinities(documents, proportions)
            # Any known word gives a learned vector, so a near one does not show that a topic fits.
            (pulls if given is None else hints).add_(self.vector_odds * cosines)
            leanings = leanings.lerp((_LEANING_ODDS * cosines).softmax(1), _VECTOR_PART)
        if len(self.limits):
            matches = self._matches(documents, given, pulled=len(self.learned_centre) > 0)
            hints[:, : len(self.limits)] += matches.limited(self.limits)
        if self.metadata:  # only the network knows the covariates, and what the label taught it
            leanings = proportions(documents)
            hints += _NETWORK_ODDS * leanings.clamp_min(1e-12).log()
        mixture = Mixture(*map(self.get_buffer, Mixture._fields))
        shares, placed = measure(documents._replace(counts=counts), mixture, hints, pulls)
        shares = F.normalize((shares - _RUNNERS_UP * shares.amax(1, keepdim=True)).clamp_min(0), p=1)
        shares = shares.lerp(leanings, _RUNNERS_UP)
        known = documents.offsets.diff() > 0
        if given is not None:
            embedded = given.any(1)
            placed = torch.where(embedded, cosines.amax(1) >= self.least_cosine, placed)
            known |= embedded
        if len(self.limits):
            placed |= matches.matched.any(1)
        return Measurement(torch.where(known[:, None], shares, self.sizes), placed)

    def affinities(self, documents: Documents, proportions: Callable[[Documents], Tensor]) -> Tensor:
        if not (self.centroids.shape[1] and self.sizes.any()):
            return super().affinities(documents, proportions)
        points = self._points(documents.inputs.get("vectors"), documents.inputs.get("learned"))
        centroids = self.centroids
        if points.shape[1] < centroids.shape[1]:  # sentences that were not embedded go by their words
            centroids = F.normalize(centroids[:, len(self.centre) :])
        return points @ centroids.T

    def fit(self, grouping: Grouping) -> None:
        counts, guide, rng = damped(grouping.counts), grouping.guide, np.random.default_rng(grouping.seed)
        matches = self._fit_matches(counts, grouping, pulled=grouping.learned is not None)
        points = self._fit_points(grouping)
        near = None if points is None else smoothed(_sharpened(points, counts, grouping), rng)
        proportions, topics, found = self._first_groups(counts, grouping, near, matches, rng)
        if guide is not None:
            proportions = softmax(guided_odds(np.log(proportions + 1e-12), matches), 1)

        def adjusted(odds: np.ndarray, shares: np.ndarray) -> np.ndarray:
            if near is not None:
                odds = odds + _FIT_ODDS * (near @ normalize(shares.T @ near).T)
            return odds if guide is None else guided_odds(odds, matches)

        fitted = fit_mixture(counts, proportions, topics, found, adjusted)
        sizes = fitted.shares.sum(0, dtype=np.float64) + 1e-9
        self._keep(topics=fitted.topics, background=fitted.background, mix_cost=fitted.mix_cost)
        self._keep(sizes=sizes / sizes.sum(), weights=self._word_weights(counts, fitted, grouping))
        spread = counts.getnnz(axis=0) + 1
        votes = _votes(topics, fitted.background, spread / (1 + len(proportions)))
        self._keep(votes=votes * (sizes > 0.5))
        odds = np.log(sizes) + word_evidence(counts, fitted.topics, fitted.background)
        self._keep(least_probability=min(np.quantile(softmax(odds, 1).max(1), 0.03), 0.4))
        if points is not None:
            centroids = normalize(fitted.shares.T @ points)
            cosines = points @ centroids.T
            best = cosines.max(1)
            self._keep(centroids=centroids, least_cosine=min(0.4 * np.median(best), np.quantile(best, 0.01)))
            odds = odds + float(self.vector_odds) * cosines
        self._fit_limits(grouping, odds, matches, sizes)

    def topic_centres(self) -> Tensor | None:
        return self.centroids if self.centroids.shape[1] else None

    def _points(self, vectors: Tensor | None, learned: Tensor | None) -> Tensor:
        """(documents, width) directions in the space of `centroids`, on the vectors' own device."""
        parts = [
            weight * directions(own, centre.to(own.device))
            for own, centre, weight in (
                (vectors, self.centre, 1.0),
                (learned, self.learned_centre, float(self.learned_weight)),
            )
            if own is not None and len(centre)
        ]
        return F.normalize(torch.cat(parts, 1))

    def _fit_points(self, grouping: Grouping) -> np.ndarray | None:
        vectors, learned = (
            None if own is None else torch.from_numpy(own) for own in (grouping.vectors, grouping.learned)
        )
        if learned is not None:
            self._keep(learned_centre=centre_of(learned))
        return self._points(vectors, learned).float().numpy() if self.centroids.shape[1] else None

    def _first_groups(
        self,
        counts: sp.csr_matrix,
        grouping: Grouping,
        near: np.ndarray | None,
        matches: Matches,
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray, Mixing]:
        """The autoencoder's proportions and topics, or those of clusters of the bag encoder's vectors."""
        if near is None or grouping.word_vectors is None:
            return (
                grouping.proportions,
                grouping.topics,
                mixing(counts, grouping.proportions, grouping.topics),
            )

        def with_topics(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            proportions = normalize(groups + 1e-9, "l1")
            return proportions, normalize((counts.T @ proportions).T + 0.01, "l1")

        of_words = with_topics(
            word_clusters(counts, self._learned(grouping.word_vectors), len(self.sizes), rng) ** 2
        )
        if (found := mixing(counts, *of_words)).common and grouping.guide is None:
            return *of_words, found
        groups = guided_groups(
            matches.spread(near, len(self.sizes)),
            len(self.sizes),
            lambda left, n: vector_groups(near[left], n, rng),
        )
        return *with_topics(groups), found

    def _learned(self, vectors: np.ndarray) -> np.ndarray:
        return directions(torch.from_numpy(vectors), self.learned_centre.cpu().float()).numpy()

    def _word_weights(self, counts: sp.csr_matrix, fitted: FittedMixture, grouping: Grouping) -> np.ndarray:
        """(topics, words) log ratios to the background, for the lists of words.

        The network has its say, by its decoder or its vectors, and keeps topics from sharing their leading
        words. An entry of the codebook goes by its own documents and keywords, since the network fills even
        one that nobody discusses.
        """
        own, background = np.log(fitted.topics.T), np.log(fitted.background)
        network, spread = np.log(grouping.topics + 1e-30), counts.getnnz(axis=0) + 1
        entries = 0 if grouping.guide is None else grouping.guide.keywords.shape[1]
        if grouping.guide is not None:
            network[:entries] = own[:entries] + grouping.guide.keywords.T
        rarity = np.log1p(min(np.median(spread) / 4, _RARE) / spread)
        weights = _LIFT * (own + _NETWORK_PART * (network - own) - background) - rarity
        if grouping.learned is not None and grouping.word_vectors is not None:
            points, words = self._learned(grouping.learned), self._learned(grouping.word_vectors)
            weights[entries:] = listed_words(counts, fitted.shares, points, words)[entries:] - background
        return weights


def _sharpened(points: np.ndarray, counts: sp.csr_matrix, grouping: Grouping) -> np.ndarray:
    """The directions by which the first groups are made, with more of what their words say."""
    if grouping.learned is None:
        return points
    points = normalize(np.hstack([points, _UNTRAINED_WEIGHT * singular_points(counts, grouping.seed)]))
    # The few words of a very short text leave out what the pretrained vector knows, such as a "not".
    weight = 1 if grouping.vectors is None else min(counts.nnz / counts.shape[0] / _ENOUGH_WORDS, 1) ** 3
    return normalize(points + weight * by_words(counts, word_points(counts, points)))


def _votes(topics: np.ndarray, background: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """(words, topics): each word's relevance to the network's topics, times its idf."""
    relevance = topics * np.log(topics / background + 1e-30)
    return (relevance.clip(min=0) * -np.log(frequencies)).T
