"""The contrastive neural topic model: this library's quick one, and the paper's (Nguyen and Luu, 2021)."""

import inspect
from typing import Any

import torch
from lightning.pytorch import Callback
from torch import Tensor

from lightning_topics.callbacks.beta import BetaWarmStart
from lightning_topics.data.run_sizes import BAG_BUDGET, Budget
from lightning_topics.errors import InputError
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.views import View, check_positions
from lightning_topics.models.adam import adam
from lightning_topics.models.guards import check_range
from lightning_topics.models.scholar import LEARNING_RATE, Scholar
from lightning_topics.nn.bag_encoder import WIDTH, BagEncoder, temperature_for
from lightning_topics.nn.contrast import BatchContrast, Contrast, PairContrast
from lightning_topics.nn.encoder import Posterior
from lightning_topics.nn.importance import ViewInputs
from lightning_topics.nn.initialisers import AssociationStart, SingularStart, Start
from lightning_topics.nn.loss_terms import TrainingSet
from lightning_topics.nn.samplers import HalfSampler, ViewSampler, WordSampler
from lightning_topics.storage.arguments import as_builtin
from lightning_topics.text.preprocessing import Preprocessing

# What None stands for, without the autoencoder and with it.
_DEFAULTS: dict[str, tuple[Any, Any]] = {
    "sampler": (HalfSampler(), WordSampler()),
    "contrast": (BatchContrast(symmetric=True), PairContrast()),
    "initialiser": (SingularStart(), AssociationStart()),
    "learning_rate": (0.03, LEARNING_RATE),
}
_FOR_BOTH = ("adam_beta1", "decay_learning_rate", "ranking", "seed", "codebook")


class ContrastiveNTM(Scholar):
    """An encoder that learns to keep each document near its positive view and far from the negative ones.

    By default the encoder is a bag of word vectors, and the topics are groups of what it makes of the texts:

        loss = contrastive_weight · InfoNCE(one random half of a text's words, the other half)

    The paper's model is `Scholar`, a variational autoencoder, with tf-idf views:

        loss = Scholar's loss + contrastive_weight · softplus(z·z⁻ − z·z⁺ + log β)

    Args:
        num_topics: at most 1,000.
        contrastive_weight: 0 turns the term off.
        sampler: makes the views. None is `HalfSampler()`, or `WordSampler(k=15)` for the autoencoder.
        contrast: compares them. None is a symmetric `BatchContrast` whose temperature follows the texts'
            length, or `PairContrast()`, the paper's Eq. 6, for the autoencoder.
        learning_rate: Adam's. None is 0.03, or 0.003 for the autoencoder.
        autoencoder: whether to fit the paper's network. None does so where the data has labels or covariates,
            or where an argument sets a part of it, such as `initialiser`, `shares`, `terms` or `dropout`.
    """

    def __init__(
        self,
        num_topics: int = 50,
        *,
        contrastive_weight: float = 1.0,
        sampler: ViewSampler | None = None,
        contrast: Contrast | None = None,
        learning_rate: float | None = None,
        autoencoder: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_topics, **kwargs)
        self.sampler: ViewSampler = sampler or HalfSampler()
        self.contrast: Contrast = contrast or PairContrast()
        self.remember(locals())
        check_range(self.hparams, "0 or more", "contrastive_weight")
        check_range(self.hparams, "above 0", "learning_rate")
        self._given: dict[str, Any] = {
            "sampler": sampler,
            "contrast": contrast,
            "learning_rate": learning_rate,
        }
        self._given["initialiser"] = kwargs.get("initialiser")
        self._asked = _sets_the_autoencoder(kwargs) or None if autoencoder is None else autoencoder
        if autoencoder is False and (self.terms or self.distillation):
            raise InputError("`terms` and `distillation` need the autoencoder. Leave `autoencoder` out.")
        self._choose(bool(self._asked))
        self.bag: BagEncoder | None = None
        self.beta = 1.0

    def training_step(self, batch: Documents, batch_idx: int) -> dict[str, Any]:
        output = super().training_step(batch, batch_idx)
        output["terms"]["beta"] = self.beta
        return output

    def loss_terms(
        self, documents: Documents, generator: torch.Generator, share: float = 0.0
    ) -> dict[str, Tensor]:
        weight = self.hparams["contrastive_weight"]
        if self.bag:
            contrastive = self.contrast(*self._view_vectors(self.bag, documents, generator), self.beta).mean()
            return {"loss": weight * contrastive, "contrastive": contrastive}
        posterior, log_probs = self.sample(documents, generator, share)
        terms = self.backbone_terms(documents, posterior, log_probs, share)
        if weight:
            positive, negative = self._view_samples(documents, posterior, log_probs, generator)
            terms["contrastive"] = self.contrast(posterior.proportions, positive, negative, self.beta).mean()
            terms["loss"] = terms["loss"] + weight * terms["contrastive"]
        return terms

    def view_proportions(self, documents: Documents, generator: torch.Generator) -> tuple[Tensor, ...]:
        """z, z⁺ and z⁻ as a training step would draw them, with no effect on the model."""
        if self.bag:
            return tuple(map(self.bag.proportions, self._view_vectors(self.bag, documents, generator)))
        posterior, log_probs = self.sample(documents, generator, self.batch_norm_share())
        return posterior.proportions, *self._view_samples(documents, posterior, log_probs, generator)

    def build(self, schema: Preprocessing) -> None:
        if schema.columns and self._asked is False:
            raise InputError("Labels and covariates need the autoencoder. Leave `autoencoder` out.")
        self._choose(bool(self._asked or schema.columns))
        self.bag = None if self.autoencoder else BagEncoder(len(schema.vocabulary), self.num_topics)
        self.learned_width = WIDTH if self.bag else 0
        if self.autoencoder:
            super().build(schema)

    def initialise(self, start: Start) -> None:
        if not self.bag:
            super().initialise(start)
            return
        self.bag.reset(start, self.initialiser)
        self.contrast = self._given["contrast"] or BatchContrast(temperature_for(start.mean_length), True)
        self.hparams["contrast"] = as_builtin(self.contrast)

    def encode(self, documents: Documents) -> Tensor:
        return self.bag(documents) if self.bag else super().encode(documents)

    def word_vectors(self) -> Tensor | None:
        return self.bag.word_vectors() if self.bag else None

    def proportions(self, documents: Documents) -> Tensor:
        return self.bag.proportions(self.bag(documents)) if self.bag else super().proportions(documents)

    def topic_parameters(self) -> tuple[Tensor, Tensor]:
        return (self.bag.topics, self.bag.background) if self.bag else super().topic_parameters()

    def held_out_loss(self, documents: Documents) -> Tensor:
        return -self.completed(documents) if self.bag else super().held_out_loss(documents)

    def budget(self, metadata: bool) -> Budget:
        return super().budget(metadata) if self.autoencoder or metadata else BAG_BUDGET

    def configure_optimizers(self) -> Any:
        if not self.bag:
            return super().configure_optimizers()
        settings = (self.hparams[name] for name in ("learning_rate", "adam_beta1", "decay_learning_rate"))
        return adam(self.trainer, self.bag.parameters(), *settings)

    def document_inputs(self, data: TrainingSet, device: torch.device) -> dict[str, Any]:
        return super().document_inputs(data, device) | self.sampler.document_inputs(data, device)

    def default_callbacks(self) -> list[type[Callback]]:
        return [*super().default_callbacks(), BetaWarmStart]

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        stored = checkpoint["hyper_parameters"].get("autoencoder", True)
        if self._asked not in (None, stored):
            raise InputError(f"The checkpoint was fitted with autoencoder={stored}. Give the model the same.")
        if stored != self.autoencoder:
            self._asked, self.schema = stored, None  # its weights then build the other network

    def _choose(self, autoencoder: bool) -> None:
        """Settle the network, and with it each argument that was left as None."""
        self.autoencoder = self.hparams["autoencoder"] = autoencoder
        for name, defaults in _DEFAULTS.items():
            setattr(self, name, self._given[name] or defaults[autoencoder])
            self.hparams[name] = as_builtin(getattr(self, name))

    def _views(self, inputs: ViewInputs) -> tuple[View, View]:
        views = self.sampler(inputs)
        if not type(self.sampler).__module__.startswith("lightning_topics."):  # the check waits for a GPU
            for view in views:
                check_positions(inputs.documents, view, type(self.sampler).__name__)
        return views

    def _view_vectors(
        self, bag: BagEncoder, documents: Documents, generator: torch.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        with torch.no_grad():
            views = self._views(bag.view_inputs(documents, generator, self.sampler.reads_topics))
        return bag.of_views(documents, *views)

    def _view_samples(
        self, documents: Documents, posterior: Posterior, log_probs: Tensor, generator: torch.Generator
    ) -> Tensor:
        with torch.no_grad():
            reconstruction = documents.sum(documents.counts)[documents.owners] * log_probs.exp()
            topics = posterior.proportions, self.decoder.weight
            views = self._views(ViewInputs(documents, reconstruction, self.encoder.idf, *topics, generator))
        return self.encoder.sample_views(documents, posterior, views)


def _sets_the_autoencoder(arguments: dict[str, Any]) -> bool:
    """By their values, since the command line passes every default too."""
    defaults = inspect.signature(Scholar).parameters
    return any(
        value != defaults[name].default and value != []
        for name, value in arguments.items()
        if name not in _FOR_BOTH
    )
