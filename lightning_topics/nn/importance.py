"""How much each word matters to its document, which decides the words that a view replaces."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.views import low_rank_values
from lightning_topics.nn.parts import Part


class ViewInputs(NamedTuple):
    """What a sampler may look at. None of it carries a gradient."""

    documents: Documents
    reconstruction: Tensor  # (non-zeros,) x̂
    idf: Tensor  # (words,)
    proportions: Tensor  # (documents, topics) z
    topic_weights: Tensor  # (topics, words) W
    generator: torch.Generator | None = None  # for any random draw, so that resuming is exact


class Importance(Part):
    def __call__(self, inputs: ViewInputs) -> Tensor:
        """(non-zeros,) scores. Only their order within a document counts."""
        raise NotImplementedError


@dataclass(frozen=True)
class TfIdfImportance(Importance):
    """count · idf: the paper's choice."""

    def __call__(self, inputs: ViewInputs) -> Tensor:
        return inputs.documents.counts * inputs.idf[inputs.documents.words]


@dataclass(frozen=True)
class TfImportance(Importance):
    """The count."""

    def __call__(self, inputs: ViewInputs) -> Tensor:
        return inputs.documents.counts


@dataclass(frozen=True)
class IdfImportance(Importance):
    """The word's idf."""

    def __call__(self, inputs: ViewInputs) -> Tensor:
        return inputs.idf[inputs.documents.words]


@dataclass(frozen=True)
class SVDImportance(Importance):
    """The word's value in the batch's best approximation of this rank."""

    rank: int = 15

    def __call__(self, inputs: ViewInputs) -> Tensor:
        return low_rank_values(inputs.documents, len(inputs.idf), self.rank, centre=False)


@dataclass(frozen=True)
class PCAImportance(Importance):
    """How far the batch's leading principal components lift the word above its mean."""

    rank: int = 50

    def __call__(self, inputs: ViewInputs) -> Tensor:
        return low_rank_values(inputs.documents, len(inputs.idf), self.rank, centre=True)


@dataclass(frozen=True)
class TopicImportance(Importance):
    """The word's weight in the document's largest topics, each in proportion to its share.

    With it, `WordSampler` is the paper's topic-based sampler.
    """

    topics: int = 1

    def __call__(self, inputs: ViewInputs) -> Tensor:
        shares, topics = inputs.proportions.topk(min(self.topics, inputs.proportions.shape[1]))
        owners, words = inputs.documents.owners, inputs.documents.words
        return torch.sum(shares[owners] * inputs.topic_weights[topics[owners], words[:, None]], 1)
