"""The contrastive neural topic model (Nguyen and Luu, 2021)."""

from typing import Any, Self

import torch
from torch import Tensor

from lightning_topics.errors import refuse_idle
from lightning_topics.functional.documents import Documents
from lightning_topics.models.guards import check_range
from lightning_topics.models.published import published_arguments
from lightning_topics.models.scholar import Scholar
from lightning_topics.nn.contrast import Contrast, PairContrast
from lightning_topics.nn.encoder import Posterior
from lightning_topics.nn.importance import ViewInputs
from lightning_topics.nn.parts import Part
from lightning_topics.nn.samplers import ViewSampler, WordSampler, checked_views


class ContrastiveNTM(Scholar):
    """`Scholar`, with a term that keeps each document near its positive view and far from its negative one:

        loss = Scholar's loss + contrastive_weight · softplus(z·z⁻ − z·z⁺ + log β)

    `BetaWarmStart` sets β unless the Trainer has another schedule. The defaults are this library's quick
    recipe, and `published` gives the paper's settings.

    Args:
        num_topics: at most 1,000.
        contrastive_weight: 0 turns the term off.
        sampler: makes the views. None is the paper's, `WordSampler(k=15)`.
        contrast: compares them. None is the paper's Eq. 6, `PairContrast()`.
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
        self.sampler, self.contrast = sampler or WordSampler(), contrast or PairContrast()
        self.remember(locals())
        check_range(self.hparams, "0 or more", "contrastive_weight")
        if not contrastive_weight:
            idle = {"sampler": self.sampler != WordSampler(), "contrast": self.contrast != PairContrast()}
            refuse_idle(idle, "with contrastive_weight=0")
        self.beta, self.reads_beta = 1.0, bool(contrastive_weight) and self.contrast.reads_beta

    @classmethod
    def published(cls, corpus: str, num_topics: int = 50, **changes: Any) -> Self:
        """The model with the paper's settings for "20ng", "imdb" or "wikitext", and then your `changes`.

        The paper trains it for 500 epochs, in batches of 200 documents, or of 500 for WikiText.
        """
        return cls(num_topics, **published_arguments(corpus) | changes)

    def loss_terms(
        self, documents: Documents, generator: torch.Generator, share: float = 0.0
    ) -> dict[str, Tensor]:
        posterior, log_probs = self._sample(documents, generator, share)
        terms = self._backbone_terms(documents, posterior, log_probs, share)
        if weight := self.hparams["contrastive_weight"]:
            positive, negative = self._view_samples(documents, posterior, log_probs, generator)
            terms["contrastive"] = self.contrast(posterior.proportions, positive, negative, self.beta).mean()
            terms["loss"] = terms["loss"] + weight * terms["contrastive"]
        return terms

    def view_proportions(self, documents: Documents, generator: torch.Generator) -> tuple[Tensor, ...]:
        """z, z⁺ and z⁻ as a training step would draw them, with no effect on the model."""
        posterior, log_probs = self._sample(documents, generator, self._batch_norm_share())
        return posterior.proportions, *self._view_samples(documents, posterior, log_probs, generator)

    def _training_parts(self) -> list[Part]:
        return [*super()._training_parts(), self.sampler]

    def _view_samples(
        self, documents: Documents, posterior: Posterior, log_probs: Tensor, generator: torch.Generator
    ) -> Tensor:
        with torch.no_grad():
            reconstruction = documents.sum(documents.counts)[documents.owners] * log_probs.exp()
            topics = posterior.proportions, self.decoder.weight
            inputs = ViewInputs(documents, reconstruction, self.encoder.idf, *topics, generator)
            views = checked_views(self.sampler, self.contrast, inputs)
        return self.encoder.sample_views(documents, posterior, views)
