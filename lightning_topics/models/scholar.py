"""SCHOLAR (Card, Tan and Smith, 2018), with BAT (Hoyle, Goel and Resnik, 2020) as an option."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from lightning_topics.callbacks.loss_log import step_output
from lightning_topics.callbacks.trainer_state import planned_steps
from lightning_topics.data.run_sizes import FULL_BUDGET, SHORT_BUDGET, Budget
from lightning_topics.errors import InputError, refuse_idle
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.schedules import batch_norm_blend
from lightning_topics.functional.topics import Ranking
from lightning_topics.models.adam import adam
from lightning_topics.models.guards import check_range, hidden_width
from lightning_topics.models.published import LABEL_SETTINGS
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.nn.decoder import Decoder
from lightning_topics.nn.distillation import BAT
from lightning_topics.nn.encoder import Encoder, EncoderInput, Posterior, TfIdfInput
from lightning_topics.nn.initialisers import AssociationStart, Initialiser, Start
from lightning_topics.nn.loss_terms import (
    LabelLoss,
    LossTerm,
    PriorDivergence,
    Reconstruction,
    Step,
    TopicOverlap,
    TopicPrior,
    check_terms,
    with_terms,
)
from lightning_topics.nn.metadata import MetadataLayers
from lightning_topics.nn.parts import Part
from lightning_topics.nn.shares import MixtureShares, Shares
from lightning_topics.text.corpus.metadata import width
from lightning_topics.text.preprocessing import Preprocessing

_LABEL_WEIGHT = 10.0


class Scholar(TopicModule):
    """A variational topic model with a logistic-normal prior and a product-of-topics decoder.

    loss = reconstruction + KL + overlap between topics + the label's cross-entropy + a prior on the topics

    The defaults are this library's quick recipe. `ContrastiveNTM.published` has the papers' settings.

    Args:
        num_topics: at most 1,000.
        encoder_input: None is `TfIdfInput()`; the papers use `CountInput()`.
        initialiser: None is `AssociationStart()`; the papers use `RandomStart()`.
        hidden_size: of the encoder. None is 100, or `num_topics` if that is larger.
        dropout: on the hidden layer and on the latent sample.
        alpha: of the Dirichlet that the prior approximates.
        damp_counts: reconstruct log₂(1 + count), so that one document's repeats do not make a topic.
        overlap_weight: of the penalty on leading words that topics share, for each word of a mean document.
        topic_prior: the precision of a Gaussian prior on the decoder's weights, which holds rare words back.
            None is 12 / (mean document length), from 0.25 to 2: a short text tells less about its words.
        decoder_batch_norm: the batch-normalised decoder, annealed away over 75% of the run.
        batch_norm_momentum: of the encoder's running statistics.
        batch_norm_eps: at the papers' 0.001 the encoder can shrink below it, and give all documents one mix.
        label_weight: of the cross-entropy, where the data has a `label_column`.
        encode_labels: also feed training labels to the encoder, as published. Inference gives it zeros.
        interactions: give each topic covariate its own word deviations in each topic.
        distillation: `BAT(...)` adds a transformer teacher.
        terms: more `LossTerm`s, which are added to the loss.
        learning_rate: Adam's, for the encoder.
        decoder_rate: the other layers' learning rate, as a multiple of the encoder's.
        adam_beta1: Adam's β₁.
        decay_learning_rate: warm up over 5% of the run, then fall to 0.
        ranking: the default of `top_words`, and of the logged NPMI.
        shares: None is `MixtureShares()`; the papers use `EncoderShares()`.
        codebook: name → keywords. Its entries are the first topics, in its order.
        seed: None draws one from torch's global generator when fitting starts.
    """

    takes_metadata = True

    def __init__(
        self,
        num_topics: int = 50,
        *,
        encoder_input: EncoderInput | None = None,
        initialiser: Initialiser | None = None,
        hidden_size: int | None = None,
        dropout: float = 0.2,
        alpha: float = 1.0,
        damp_counts: bool = True,
        overlap_weight: float = 0.04,
        topic_prior: float | None = None,
        decoder_batch_norm: bool = False,
        batch_norm_momentum: float = 0.1,
        batch_norm_eps: float = 1e-8,
        label_weight: float = _LABEL_WEIGHT,
        encode_labels: bool = False,
        interactions: bool = False,
        distillation: BAT | None = None,
        learning_rate: float = 0.003,
        decoder_rate: float = 12.0,
        adam_beta1: float = 0.9,
        decay_learning_rate: bool = True,
        ranking: Ranking = "relevance",
        seed: int | None = None,
        terms: Sequence[LossTerm] | None = None,
        shares: Shares | None = None,
        codebook: dict[Any, Any] | None = None,
    ) -> None:
        super().__init__(num_topics, initialiser, ranking, seed, shares, codebook)
        self.encoder_input = encoder_input or TfIdfInput()
        self.distillation, self.terms = distillation, list(terms or ())
        self.damp_counts = damp_counts
        self.remember(locals())
        check_range(self.hparams, "0 or more", "overlap_weight", "topic_prior", "label_weight")
        check_range(
            self.hparams, "above 0", "hidden_size", "alpha", "batch_norm_eps", "learning_rate", "decoder_rate"
        )
        check_range(self.hparams, "at least 0 and below 1", "dropout", "adam_beta1", "batch_norm_momentum")
        check_terms(self._loss_parts())
        self._total_steps = 1

    def training_step(self, batch: Documents, batch_idx: int) -> dict[str, Any]:
        return step_output(self.loss_terms(batch, self.step_generator(), self._batch_norm_share()))

    def loss_terms(
        self, documents: Documents, generator: torch.Generator, share: float = 0.0
    ) -> dict[str, Tensor]:
        """The batch's mean "loss" and its parts. `share` is the weight of the batch-normalised decoder."""
        return self._backbone_terms(documents, *self._sample(documents, generator, share), share)

    def proportions(self, documents: Documents) -> Tensor:
        return self.encoder(documents, self._encoder_extra(documents))[0].softmax(1)

    def held_out_loss(self, documents: Documents) -> Tensor:
        mean, log_variance = self.encoder(documents, self._encoder_extra(documents))
        divergence = PriorDivergence(self.hparams["alpha"]).of(mean, log_variance, documents, self.metadata)
        log_probs = self._decode(mean.softmax(1), documents, documents)
        return divergence - documents.sum(self._targets(documents) * log_probs)

    def topic_parameters(self) -> tuple[Tensor, Tensor]:
        return self.decoder.weight, self.decoder.background

    def check_fit(self, schema: Preprocessing) -> None:
        super().check_fit(schema)
        labels = {name: self.hparams[name] for name in LABEL_SETTINGS}
        # The published settings are one set for any data, so they pass without labels, as the defaults do.
        if not width(schema.columns, "label") and labels != LABEL_SETTINGS:
            refuse_idle(
                labels | {"label_weight": labels["label_weight"] != _LABEL_WEIGHT}, "without a label_column"
            )
        if self.hparams["interactions"] and not width(schema.columns, "topic"):
            raise InputError("interactions=True needs topic_covariates in the DataModule.")

    def build(self, schema: Preprocessing) -> None:
        settings, topics, words = self.hparams, self.num_topics, len(schema.vocabulary)
        hidden, eps = hidden_width(settings["hidden_size"], topics, words), settings["batch_norm_eps"]
        self.encoder = Encoder(
            words,
            hidden,
            topics,
            self.encoder_input,
            settings["dropout"],
            settings["batch_norm_momentum"],
            eps,
            self.vector_width,
        )
        self.decoder = Decoder(topics, words, settings["decoder_batch_norm"], eps)
        widths = (
            width(schema.columns, "label"),
            width(schema.columns, "prior"),
            width(schema.columns, "topic"),
        )
        options = settings["interactions"], settings["encode_labels"]
        self.metadata = MetadataLayers(widths, topics, hidden, words, *options) if schema.columns else None

    def initialise(self, start: Start) -> None:
        self.encoder.reset(start)
        self.decoder.reset(start)

    def configure_optimizers(self) -> Any:
        settings, self._total_steps = self.hparams, planned_steps(self.trainer)
        size = self.fitted_schema.num_documents
        rest = {
            "params": [weight for name, weight in self.named_parameters() if not name.startswith("encoder.")],
            "lr": settings["learning_rate"] * settings["decoder_rate"],
            "weight_decay": sum(part.weight_decay(self.decoder, size) for part in self._loss_parts()),
        }
        groups = [{"params": self.encoder.parameters()}, rest]
        return adam(
            self.trainer,
            groups,
            settings["learning_rate"],
            settings["adam_beta1"],
            settings["decay_learning_rate"],
        )

    def _loss_parts(self) -> list[LossTerm]:
        """The loss is the weighted sum of these."""
        settings, teacher = self.hparams, [self.distillation] if self.distillation else []
        return [
            Reconstruction(1 - sum(term.weight for term in teacher)),
            *teacher,
            PriorDivergence(settings["alpha"]),
            TopicOverlap(settings["overlap_weight"]),
            LabelLoss(settings["label_weight"]),
            TopicPrior(settings["topic_prior"]),
            *self.terms,
        ]

    def _training_parts(self) -> list[Part]:
        return [*self._loss_parts()]

    def _budget(self, metadata: bool) -> Budget:
        """It is short unless the network has more to learn."""
        usual = isinstance(self.initialiser, AssociationStart) and isinstance(self.shares, MixtureShares)
        return SHORT_BUDGET if usual and not (metadata or self.terms or self.distillation) else FULL_BUDGET

    def _sample(
        self, documents: Documents, generator: torch.Generator, share: float
    ) -> tuple[Posterior, Tensor]:
        """A draw from the posterior, and log p(word | z) at the non-zeros."""
        posterior = self.encoder.sample(documents, generator, self._encoder_extra(documents))
        return posterior, self._decode(posterior.proportions, documents, documents, share)

    def _backbone_terms(
        self, documents: Documents, posterior: Posterior, log_probs: Tensor, share: float
    ) -> dict[str, Tensor]:
        self.encoder.track(posterior)

        def decode(entries: Documents, temperature: float) -> Tensor:
            return self._decode(posterior.proportions, documents, entries, share, temperature)

        targets = self._targets(documents)
        step = Step(documents, posterior, targets, log_probs, self.decoder, self.metadata, decode)
        return with_terms({"loss": log_probs.new_zeros(())}, self._loss_parts(), step)

    def _batch_norm_share(self) -> float:
        return batch_norm_blend(self.global_step, self._total_steps)

    def _encoder_extra(self, documents: Documents) -> Tensor | float:
        if self.metadata and "metadata" in documents.inputs:
            return self.metadata.encoder_input(documents.inputs["metadata"])
        return 0.0

    def _decode(
        self,
        z: Tensor,
        documents: Documents,
        entries: Documents,
        blend: float = 0.0,
        temperature: float = 1.0,
    ) -> Tensor:
        covariates = None
        if self.metadata and "metadata" in documents.inputs:
            covariates = self.metadata.covariate_terms(documents.inputs["metadata"], z)
        return self.decoder(z, entries, blend, covariates, temperature)

    def _targets(self, documents: Documents) -> Tensor:
        counts = documents.counts.to(self.decoder.weight.dtype)
        return counts.log1p() / math.log(2) if self.damp_counts else counts
