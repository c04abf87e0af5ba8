"""The fitted mixture that gives a model's shares: its topics' words, sizes and directions, and a codebook."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy.special import softmax
from sklearn.preprocessing import normalize
from torch import Tensor

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.guidance import Matches, entry_limits, guided_odds
from lightning_topics.functional.mixture import BACKGROUND_PART, Measurement, Mixture, measure
from lightning_topics.functional.mixture_fit import FittedMixture, fit_mixture, rough_mixture, word_evidence
from lightning_topics.functional.vectors import centre_of, directions, smoothed, word_neighbours
from lightning_topics.functional.word_statistics import damped
from lightning_topics.nn.share_layer import Grouping, ShareLayer

# Log odds for each unit of cosine to a topic. Fitting uses vectors that were averaged with their neighbours,
# whose cosines lie further apart.
_FIT_ODDS, _VECTOR_ODDS = 15.0, 20.0
_NEIGHBOUR_ODDS = 8.0  # for a topic that all of a document's nearest neighbours have
# Shares this small are noise. In their place, this part of a document goes by its leaning to all topics, so
# that the runners-up are in order for whatever reads the shares as features.
_RUNNERS_UP = 0.01
_LEANING_ODDS, _VECTOR_PART = 2.0, 0.9  # with embeddings, the leaning goes mostly by the cosines
_NETWORK_ODDS = 1.0
_TRUSTED_DOCUMENTS = 15  # a word in this many counts half
# An entry is absent if it has under this part of the documents, and under this many.
_ABSENT_PART, _ABSENT_DOCUMENTS = 0.003, 15
_NETWORK_PART, _LIFT = 0.6, 1.4  # of a topic's listed words


class MixtureLayer(ShareLayer):
    learns = True
    topics: Tensor  # (words, topics) probabilities
    weights: Tensor  # (topics, words) log ratios to the background, which `top_words` ranks
    background: Tensor
    votes: Tensor  # (words, topics)
    trust: Tensor
    sizes: Tensor
    mix_cost: Tensor
    least_probability: Tensor
    centre: Tensor
    centroids: Tensor  # (topics, width)
    least_cosine: Tensor
    keywords: Tensor  # (words, entries)
    entries: Tensor  # (entries, width) directions, or zeros
    limits: Tensor
    absent: Tensor  # (entries,) 1 or 0

    def __init__(self, num_topics: int, num_words: int, width: int, entries: int, metadata: bool) -> None:
        super().__init__()
        self.metadata = metadata
        shapes = {
            "topics": (num_words, num_topics),
            "weights": (num_topics, num_words),
            "background": (num_words,),
            "votes": (num_words, num_topics),
            "trust": (num_words,),
            "sizes": (num_topics,),
            "mix_cost": (),
            "least_probability": (),
            "centre": (width,),
            "centroids": (num_topics, width),
            "least_cosine": (),
            "keywords": (num_words, entries),
            "entries": (entries, width),
            "limits": (entries,),
            "absent": (entries,),
        }
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape))

    def forward(self, documents: Documents, proportions: Callable[[Documents], Tensor]) -> Measurement:
        if not self.sizes.any():
            return super().forward(documents, proportions)
        counts = documents.counts.to(self.topics.dtype).log1p() / math.log(2)
        leanings = F.normalize(_sums(documents, self.votes, counts) + 1e-9, p=1)
        hints, points = self.sizes.new_zeros(documents.size, len(self.sizes)), None
        if len(self.centre):
            points = directions(documents.inputs["vectors"], self.centre)
            cosines = points @ self.centroids.T
            hints += _VECTOR_ODDS * cosines
            leanings = leanings.lerp((_LEANING_ODDS * cosines).softmax(1), _VECTOR_PART)
        if len(self.limits):
            keywords = _sums(documents, self.keywords, counts)
            matches = Matches.of(
                keywords, points @ self.entries.T if points is not None and self.entries.any() else None
            )
            hints[:, : len(self.limits)] += matches.limited(self.limits)
        if self.metadata:  # only the network knows the covariates, and what the label taught it
            leanings = proportions(documents)
            hints += _NETWORK_ODDS * leanings.clamp_min(1e-12).log()
        mixture = Mixture(
            self.topics, self.background, self.trust, self.sizes, self.mix_cost, self.least_probability
        )
        shares, placed = measure(documents._replace(counts=counts), mixture, hints)
        shares = F.normalize((shares - _RUNNERS_UP * shares.amax(1, keepdim=True)).clamp_min(0), p=1)
        shares = shares.lerp(leanings, _RUNNERS_UP)
        known = documents.offsets.diff() > 0
        if points is not None:
            embedded = points.any(1)
            placed = torch.where(embedded, cosines.amax(1) >= self.least_cosine, placed)
            known |= embedded
        if len(self.limits):
            placed |= matches.matched.any(1)
        return Measurement(torch.where(known[:, None], shares, self.sizes), placed)

    def fit(self, grouping: Grouping, thorough: bool) -> None:
        counts, guide, proportions = damped(grouping.counts), grouping.guide, grouping.proportions
        points = near = cosines = matches = None
        if grouping.vectors is not None:
            centre = centre_of(vectors := torch.from_numpy(grouping.vectors))
            points = directions(vectors, centre).numpy()
            near = smoothed(points, np.random.default_rng(0)) if thorough else points
            self._keep(centre=centre)
            if guide is not None and guide.vectors is not None:
                entries = directions(torch.tensor(guide.vectors), centre).numpy()
                cosines = points @ entries.T
                self._keep(entries=entries)
        if guide is not None:
            matches = Matches.of(counts @ guide.keywords, cosines)
            proportions = softmax(guided_odds(np.log(proportions + 1e-12), matches), 1)

        links = word_neighbours(counts) if thorough and points is None and guide is None else None

        def adjusted(odds: np.ndarray, shares: np.ndarray) -> np.ndarray:
            if near is not None:
                odds = odds + _FIT_ODDS * (near @ normalize(shares.T @ near).T)
            if links is not None:
                odds = odds + _NEIGHBOUR_ODDS * (links @ shares)
            return odds if matches is None else guided_odds(odds, matches)

        if thorough:
            fitted = fit_mixture(counts, proportions, grouping.topics, adjusted)
        else:
            fitted = rough_mixture(counts, proportions)
        sizes = fitted.shares.sum(0, dtype=np.float64) + 1e-9
        self._keep(topics=fitted.topics, background=fitted.background, mix_cost=fitted.mix_cost)
        self._keep(sizes=sizes / sizes.sum(), weights=_word_weights(fitted, grouping))
        spread = counts.getnnz(axis=0) + 1
        votes = _votes(grouping.topics, fitted.background, spread / (1 + len(proportions)))
        self._keep(trust=spread / (spread + _TRUSTED_DOCUMENTS), votes=votes * (sizes > 0.5))
        odds = np.log(sizes) + word_evidence(counts, fitted.topics, fitted.background)
        self._keep(least_probability=min(np.quantile(softmax(odds, 1).max(1), 0.03), 0.4))
        if points is not None:
            centroids = normalize(fitted.shares.T @ points)
            cosines = points @ centroids.T
            best = cosines.max(1)
            self._keep(centroids=centroids, least_cosine=min(0.4 * np.median(best), np.quantile(best, 0.01)))
            odds = odds + _VECTOR_ODDS * cosines
        if guide is not None and matches is not None:
            self._keep(keywords=guide.keywords, limits=entry_limits(odds, matches))
            fewest = np.clip(_ABSENT_PART * len(odds), 0.5, _ABSENT_DOCUMENTS)
            # Some document always lies nearest to an entry's vector, so a faint likeness alone proves little.
            faint = ~(counts @ guide.keywords).any(0) & (matches.worth.max(0) < 1)
            self._keep(absent=sizes[: len(faint)] < np.where(faint, max(fewest, 0.01 * len(odds)), fewest))

    def topic_parameters(self) -> tuple[Tensor, Tensor] | None:
        return (self.weights, self.background.log()) if self.sizes.any() else None

    def word_probabilities(self, described: Tensor) -> Tensor:
        return self.topics.T.lerp(self.background, BACKGROUND_PART) if self.sizes.any() else described

    def absent_entries(self) -> list[int]:
        return self.absent.nonzero().flatten().tolist()

    def _keep(self, **values: Any) -> None:
        for name, value in values.items():
            self.get_buffer(name).copy_(torch.from_numpy(np.asarray(value).astype(np.float32)))


def _sums(documents: Documents, table: Tensor, counts: Tensor) -> Tensor:
    return F.embedding_bag(
        documents.words, table, documents.offsets[:-1], mode="sum", per_sample_weights=counts
    )


def _votes(topics: np.ndarray, background: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """(words, topics): each word's relevance to the network's topics, times its idf."""
    relevance = topics * np.log(topics / background + 1e-30)
    return (relevance.clip(min=0) * -np.log(frequencies)).T


def _word_weights(fitted: FittedMixture, grouping: Grouping) -> np.ndarray:
    """A mean of the mixture's and the network's log probabilities, less the background's, times `_LIFT`.

    The network's keep topics from sharing their leading words. An entry's are left out, since the network
    fills even an entry that nobody discusses. The factor takes out some of the words that any text might use,
    and the last term the rare ones that would take their place.
    """
    own, network = np.log(fitted.topics.T), np.log(grouping.topics + 1e-30)
    if grouping.guide is not None:
        entries = grouping.guide.keywords.shape[1]
        network[:entries] = own[:entries] + grouping.guide.keywords.T
    spread = grouping.counts.getnnz(axis=0) + 1
    rare = min(np.median(spread) / 4, _TRUSTED_DOCUMENTS)
    mean = own + _NETWORK_PART * (network - own)
    return _LIFT * (mean - np.log(fitted.background)) - np.log1p(rare / spread)
