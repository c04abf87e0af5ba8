"""View samplers: how a document's positive and negative views are made."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.functional.views import View, check_positions, extreme_entries, halves, replaced
from lightning_topics.nn.contrast import Contrast
from lightning_topics.nn.importance import Importance, TfIdfImportance, TopicImportance, ViewInputs
from lightning_topics.nn.parts import Part, TrainingSet
from lightning_topics.text.corpus.neighbours import Neighbours


class ViewSampler(Part):
    """Makes the two views."""

    reads_topics = True  # False spares `ContrastiveClusters` the reconstruction and the proportions

    def __call__(self, inputs: ViewInputs) -> tuple[View, View | None]:
        """The positive and the negative view, with as many slots each. `BatchContrast` wants no negative."""
        raise NotImplementedError


def checked_views(sampler: ViewSampler, contrast: Contrast, inputs: ViewInputs) -> tuple[View, View]:
    """The sampler's views. Only a user's own are checked, since the check makes the host wait for a GPU."""
    (positive, negative), name = sampler(inputs), type(sampler).__name__
    if negative is None and not contrast.batch_negatives:
        raise InputError(f"{name} returned no negative view, and {type(contrast).__name__} needs one.")
    if not type(sampler).__module__.startswith("lightning_topics."):
        for view in (positive, negative or positive):
            check_positions(inputs.documents, view, name)
        if contrast.batch_negatives and negative is not None and negative.sources is None:
            raise InputError(
                f"The negative view of {name} has no effect, since {type(contrast).__name__} takes the "
                "rest of the batch as negatives. Give contrast=PairContrast(), or return None for that view."
            )
    return positive, negative or positive


@dataclass(frozen=True)
class HalfSampler(ViewSampler):
    """A random half of the document's words is its anchor, and the other half is x⁺. x⁻ is another's x⁺.

    `ContrastiveNTM` reconstructs the whole document, so there that is the anchor.
    """

    reads_topics = False

    def __call__(self, inputs: ViewInputs) -> tuple[View, View]:
        first, second = halves(inputs.documents, inputs.generator)
        positive, negative = RandomDocumentSampler()(inputs)
        return positive._replace(others=second, anchors=first), negative._replace(others=second)


@dataclass(frozen=True)
class WordSampler(ViewSampler):
    """The paper's sampler: x⁺ takes x̂ at the k least important words, and x⁻ at the k most important.

    Args:
        k: capped at half of each document's distinct words.
        importance: None is tf-idf.
    """

    k: int = 15
    importance: Importance | None = None

    def __post_init__(self) -> None:
        _check_size("k", self.k)

    def __call__(self, inputs: ViewInputs) -> tuple[View, View]:
        documents, values = inputs.documents, self.replacements(inputs)
        lowest, highest, used = extreme_entries(
            documents, (self.importance or TfIdfImportance())(inputs), self.k
        )
        return replaced(documents, lowest, used, values), replaced(documents, highest, used, values)

    def replacements(self, inputs: ViewInputs) -> Tensor:
        return inputs.reconstruction

    def document_inputs(self, data: TrainingSet, device: torch.device) -> dict[str, Any]:
        return self.importance.document_inputs(data, device) if self.importance else {}


@dataclass(frozen=True)
class ZeroSampler(WordSampler):
    """The same words as `WordSampler`, set to 0."""

    def replacements(self, inputs: ViewInputs) -> Tensor:
        return torch.zeros_like(inputs.reconstruction)


@dataclass(frozen=True)
class TopicSampler(ViewSampler):
    """Ranks a document's words by their weight in its largest topics, then replaces as `WordSampler` does.

    Args:
        k: capped at half of each document's distinct words.
        topics: how many of the document's topics count.
    """

    k: int = 15
    topics: int = 1

    def __post_init__(self) -> None:
        _check_size("k", self.k)
        _check_size("topics", self.topics)

    def __call__(self, inputs: ViewInputs) -> tuple[View, View]:
        return WordSampler(self.k, TopicImportance(self.topics))(inputs)


@dataclass(frozen=True)
class RandomDocumentSampler(ViewSampler):
    """x⁻ is another document of the shuffled batch, and x⁺ is the document itself."""

    reads_topics = False

    def __call__(self, inputs: ViewInputs) -> tuple[View, View]:
        documents = inputs.documents
        first = documents.offsets[:-1, None]
        same = View(first, documents.counts[first])
        return same, same._replace(sources=torch.arange(documents.size, device=first.device).roll(1))


@dataclass(frozen=True)
class NeighbourSampler(ViewSampler):
    """x⁺ is a near neighbour of the document, by embedding or else by tf-idf. x⁻ is another document's.

    Args:
        neighbours: how many of the nearest x⁺ is drawn from.
    """

    neighbours: int = 10
    reads_topics = False

    def __post_init__(self) -> None:
        _check_size("neighbours", self.neighbours)

    def __call__(self, inputs: ViewInputs) -> tuple[View, View]:
        views = RandomDocumentSampler()(inputs)
        positive, negative = (view._replace(others=inputs.documents.inputs["neighbour"]) for view in views)
        return positive, negative

    def document_inputs(self, data: TrainingSet, device: torch.device) -> dict[str, Any]:
        return {"neighbour": Neighbours.among(data.training_rows(), self.neighbours)}


def _check_size(name: str, value: int) -> None:
    if value < 1:
        raise InputError(
            f"{name}={value} must be 1 or more. To train without views, set contrastive_weight=0."
        )
