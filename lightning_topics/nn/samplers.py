"""View samplers: how a document's positive and negative views are made."""

from dataclasses import dataclass

from torch import Tensor

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.views import View, extreme_entries, replaced


class ViewSampler:
    """Makes the two views. Write a subclass as a dataclass, and checkpoints record its fields."""

    def __call__(self, documents: Documents, reconstruction: Tensor, idf: Tensor) -> tuple[View, View]:
        """The positive and the negative view, from x̂ at the (non-zeros,) and the (words,) idf."""
        raise NotImplementedError


@dataclass(frozen=True)
class WordSampler(ViewSampler):
    """The paper's sampler: x⁺ takes x̂ at the k words of lowest tf-idf, and x⁻ at the k of highest.

    Args:
        k: capped at half of each document's distinct words.
    """

    k: int = 15

    def __post_init__(self) -> None:
        if self.k < 1:
            raise ValueError(
                f"k={self.k} must be 1 or more. To train without views, set contrastive_weight=0."
            )

    def __call__(self, documents: Documents, reconstruction: Tensor, idf: Tensor) -> tuple[View, View]:
        lowest, highest, used = extreme_entries(documents, documents.counts * idf[documents.words], self.k)
        return replaced(documents, lowest, used, reconstruction), replaced(
            documents, highest, used, reconstruction
        )
