"""The contrastive neural topic model (Nguyen and Luu, 2021)."""

from typing import Any

import torch
from lightning.pytorch import Callback
from torch import Tensor

from lightning_topics.callbacks.beta import BetaWarmStart
from lightning_topics.functional.documents import Documents
from lightning_topics.models.guards import check_range
from lightning_topics.models.scholar import Scholar
from lightning_topics.nn.contrast import Contrast, PairContrast
from lightning_topics.nn.encoder import Posterior
from lightning_topics.nn.importance import ViewInputs
from lightning_topics.nn.loss_terms import TrainingSet
from lightning_topics.nn.samplers import ViewSampler, WordSampler


class ContrastiveNTM(Scholar):
    """`Scholar`, also trained to keep each document near its positive view and far from its negative view.

    loss = Scholar's loss + contrastive_weight · softplus(z·z⁻ − z·z⁺ + log β)

    Args:
        num_topics: at most 1,000.
        contrastive_weight: 0 turns the term off.
        sampler: makes the views. None is `WordSampler(k=15)`.
        contrast: compares them. None is `PairContrast()`, the paper's Eq. 6.
    """

    def __init__(
        self,
        num_topics: int = 50,
        *,
        contrastive_weight: float = 1.0,
        sampler: ViewSampler | None = None,
        contrast: Contrast | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_topics, **kwargs)
        self.sampler = sampler or WordSampler()
        self.contrast = contrast or PairContrast()
        self.remember(locals())
        check_range(self.hparams, "0 or more", "contrastive_weight")
        self.beta = 1.0

    def training_step(self, batch: Documents, batch_idx: int) -> dict[str, Any]:
        output = super().training_step(batch, batch_idx)
        output["terms"]["beta"] = self.beta
        return output

    def loss_terms(
        self, documents: Documents, generator: torch.Generator, share: float = 0.0
    ) -> dict[str, Tensor]:
        posterior, log_probs = self.sample(documents, generator, share)
        terms = self.backbone_terms(documents, posterior, log_probs, share)
        if weight := self.hparams["contrastive_weight"]:
            positive, negative = self._views(documents, posterior, log_probs)
            terms["contrastive"] = self.contrast(posterior.proportions, positive, negative, self.beta).mean()
            terms["loss"] = terms["loss"] + weight * terms["contrastive"]
        return terms

    def view_proportions(
        self, documents: Documents, generator: torch.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        """z, z⁺ and z⁻ as a training step would draw them, with no effect on the model."""
        posterior, log_probs = self.sample(documents, generator, self.batch_norm_share())
        positive, negative = self._views(documents, posterior, log_probs)
        return posterior.proportions, positive, negative

    def document_inputs(self, data: TrainingSet, device: torch.device) -> dict[str, Any]:
        return super().document_inputs(data, device) | self.sampler.document_inputs(data, device)

    def default_callbacks(self) -> list[type[Callback]]:
        return [*super().default_callbacks(), BetaWarmStart]

    def _views(self, documents: Documents, posterior: Posterior, log_probs: Tensor) -> Tensor:
        with torch.no_grad():
            reconstruction = documents.sum(documents.counts)[documents.owners] * log_probs.exp()
            views = self.sampler(
                ViewInputs(
                    documents, reconstruction, self.encoder.idf, posterior.proportions, self.decoder.weight
                )
            )
        return self.encoder.sample_views(documents, posterior, views)
