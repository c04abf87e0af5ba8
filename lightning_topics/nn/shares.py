"""Ways to infer a document's shares: by a mixture that is fitted after the network, or by the network."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.guidance import Guide
from lightning_topics.functional.mixture import BACKGROUND_PART, Measurement, Mixture, measure
from lightning_topics.functional.mixture_fit import fit_mixture, rough_mixture
from lightning_topics.functional.vectors import centre_of, directions
from lightning_topics.functional.word_statistics import damped

NONE_RULE = (
    "A document has no topic if it has no known word, if no topic has a chance of one in four of being its "
    "own, or if the corpus as a whole explains its words better than any topic does."
)
_VECTOR_WEIGHT = 20.0


class Grouping(NamedTuple):
    """A sample of the training documents, and what the network makes of them."""

    counts: sp.csr_matrix  # (documents, words)
    proportions: np.ndarray  # (documents, topics)
    topics: np.ndarray  # (topics, words) probabilities
    vectors: np.ndarray | None  # (documents, width)
    guide: Guide | None


class ShareLayer(nn.Module):
    """Gives the network's own proportions. A subclass learns from the training documents in `fit`."""

    learns = False

    def fit(self, grouping: Grouping, thorough: bool) -> None:
        """Called before each validation and checkpoint. Only the results that are kept are `thorough`."""

    def forward(self, documents: Documents, proportions: Callable[[Documents], Tensor]) -> Measurement:
        placed, shares = documents.offsets.diff() > 0, proportions(documents)
        if "vectors" in documents.inputs:
            placed = placed | documents.inputs["vectors"].any(1)
        return Measurement(shares.masked_fill(~placed[:, None], 1 / shares.shape[1]), placed)

    def topic_parameters(self) -> tuple[Tensor, Tensor] | None:
        """As the model's own method, for the topics that the shares refer to. None means the network's."""
        return None

    def word_probabilities(self, described: Tensor) -> Tensor:
        """(topics, words) probabilities for predicting a document's words, given those of `topic_word`."""
        return described

    def absent_entries(self) -> list[int]:
        return []


class Shares:
    """A way to infer shares. Write a subclass as a dataclass, and checkpoints record its fields."""

    def build(self, num_topics: int, num_words: int, width: int, entries: int, metadata: bool) -> ShareLayer:
        """For vectors of this `width`, this many `entries` of a codebook, and data with or without metadata."""
        raise NotImplementedError


@dataclass(frozen=True)
class EncoderShares(Shares):
    """The encoder's proportions, as in the papers. They give each topic about 1/K of the corpus."""

    def build(self, num_topics: int, num_words: int, width: int, entries: int, metadata: bool) -> ShareLayer:
        return ShareLayer()


@dataclass(frozen=True)
class MixtureShares(Shares):
    """Shares under a mixture with topics of unequal sizes, which starts from the network's grouping."""

    def build(self, num_topics: int, num_words: int, width: int, entries: int, metadata: bool) -> ShareLayer:
        return MixtureLayer(num_topics, num_words, width, entries, metadata)


class MixtureLayer(ShareLayer):
    learns = True
    topics: Tensor
    described: Tensor
    background: Tensor
    sizes: Tensor
    mix_cost: Tensor
    centre: Tensor
    centroids: Tensor

    def __init__(self, num_topics: int, num_words: int, width: int, entries: int, metadata: bool) -> None:
        super().__init__()
        self.metadata = metadata
        shapes = {
            "topics": (num_words, num_topics),
            "described": (num_topics, num_words),
            "background": (num_words,),
            "sizes": (num_topics,),
            "mix_cost": (),
            "centre": (width,),
            "centroids": (width, num_topics),
        }
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape))

    def fit(self, grouping: Grouping, thorough: bool) -> None:
        counts, points, hints = damped(grouping.counts), None, None
        if grouping.vectors is not None:
            self.centre.copy_(centre := centre_of(vectors := torch.tensor(grouping.vectors)))
            points = directions(vectors, centre).numpy()

            def hints(shares: np.ndarray) -> np.ndarray:
                sums = points.T @ shares
                dots = points @ sums
                norms = np.square(sums).sum(0) - 2 * shares * dots + shares**2
                return _VECTOR_WEIGHT * (dots - shares) / np.sqrt(norms.clip(min=1))

        if thorough:
            fitted = fit_mixture(counts, grouping.proportions, grouping.topics, hints)
        else:
            fitted = rough_mixture(counts, grouping.proportions)
        sizes = fitted.shares.sum(0) + 0.1
        values = {
            "topics": fitted.topics,
            "described": np.log(fitted.topics.T * grouping.topics + 1e-30) / 2 - np.log(fitted.background),
            "background": fitted.background,
            "sizes": sizes / sizes.sum(),
            "mix_cost": fitted.mix_cost,
        }
        if points is not None:
            values["centroids"] = F.normalize(torch.from_numpy(points.T @ fitted.shares), dim=0).numpy()
        for name, value in values.items():
            self.get_buffer(name).copy_(torch.from_numpy(np.array(value, np.float32)))

    def forward(self, documents: Documents, proportions: Callable[[Documents], Tensor]) -> Measurement:
        if not self.sizes.any():
            return super().forward(documents, proportions)
        hints = None
        if len(self.centre):
            hints = _VECTOR_WEIGHT * directions(documents.inputs["vectors"], self.centre) @ self.centroids
        if self.metadata:
            hints = (0 if hints is None else hints) + proportions(documents).clamp_min(1e-12).log()
        counts = documents.counts.to(self.topics.dtype).log1p() / math.log(2)
        mixture = Mixture(self.topics, self.background, self.sizes, self.mix_cost)
        return measure(documents._replace(counts=counts), mixture, hints)

    def word_probabilities(self, described: Tensor) -> Tensor:
        return self.topics.T.lerp(self.background, BACKGROUND_PART) if self.sizes.any() else described

    def topic_parameters(self) -> tuple[Tensor, Tensor] | None:
        return (self.described, self.background.log()) if self.sizes.any() else None
