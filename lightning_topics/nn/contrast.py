"""Contrastive objectives: how a document is compared with its views."""

from dataclasses import dataclass

import torch.nn.functional as F
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.functional.losses import contrastive_loss, symmetric_info_nce


class Contrast:
    """A loss on documents and their two views: a bag encoder's vectors, or an autoencoder's proportions."""

    reads_beta = True
    batch_negatives = False  # whether the batch's other documents take the place of the negative view

    def __call__(self, anchor: Tensor, positive: Tensor, negative: Tensor, beta: float) -> Tensor:
        """Three (documents, width) Tensors → (documents,)."""
        raise NotImplementedError


@dataclass(frozen=True)
class PairContrast(Contrast):
    """Eq. 6: softplus((z·z⁻ − z·z⁺) / temperature + log β).

    Args:
        temperature: 1 in the paper.
        cosine: compare directions, instead of the paper's dot product.
    """

    temperature: float = 1.0
    cosine: bool = False

    def __post_init__(self) -> None:
        _check_temperature(self.temperature)

    def __call__(self, anchor: Tensor, positive: Tensor, negative: Tensor, beta: float) -> Tensor:
        return contrastive_loss(self._similarity(anchor, positive), self._similarity(anchor, negative), beta)

    def _similarity(self, first: Tensor, second: Tensor) -> Tensor:
        return (
            F.cosine_similarity(first, second) if self.cosine else (first * second).sum(1)
        ) / self.temperature


@dataclass(frozen=True)
class BatchContrast(Contrast):
    """InfoNCE: z must pick its own z⁺ among all of the batch's, by cosine / temperature. β is not used.

    Args:
        temperature: a high one groups texts, and a low one tells them apart.
        symmetric: each z⁺ must also pick its own z.
    """

    temperature: float = 0.2
    symmetric: bool = False
    reads_beta, batch_negatives = False, True

    def __post_init__(self) -> None:
        _check_temperature(self.temperature)

    def __call__(self, anchor: Tensor, positive: Tensor, negative: Tensor, beta: float) -> Tensor:
        anchor, positive = F.normalize(anchor), F.normalize(positive)
        if self.symmetric:
            return symmetric_info_nce(anchor, positive, self.temperature)
        odds = (anchor @ positive.T).to(anchor.dtype) / self.temperature
        return odds.logsumexp(1) - odds.diagonal()


@dataclass(frozen=True)
class PositiveOnly(Contrast):
    """Eq. 9: −z·z⁺."""

    reads_beta = False

    def __call__(self, anchor: Tensor, positive: Tensor, negative: Tensor, beta: float) -> Tensor:
        return -(anchor * positive).sum(1)


@dataclass(frozen=True)
class NegativeOnly(Contrast):
    """Eq. 10: α z·z⁻, with α = 1. `contrastive_weight` sets another α."""

    reads_beta = False

    def __call__(self, anchor: Tensor, positive: Tensor, negative: Tensor, beta: float) -> Tensor:
        return (anchor * negative).sum(1)


def _check_temperature(temperature: float) -> None:
    if not temperature > 0:
        raise InputError(f"temperature={temperature} must be above 0.")
