"""The contrastive neural topic model (Nguyen and Luu, 2021)."""

import math
from typing import Any

import numpy as np
import torch
from lightning.pytorch import Callback
from torch import Tensor

from lightning_topics.callbacks.beta import BetaWarmStart
from lightning_topics.callbacks.run import planned_steps
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.losses import gaussian_kl, laplace_variance, overlap_penalty
from lightning_topics.functional.schedules import batch_norm_share, warm_up_and_decay
from lightning_topics.functional.topics import Ranking
from lightning_topics.functional.word_statistics import damped, word_statistics
from lightning_topics.models.checkpoint import as_builtin
from lightning_topics.models.guards import check_range
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.nn.contrast import Contrast, PairContrast
from lightning_topics.nn.decoder import Decoder
from lightning_topics.nn.encoder import Encoder, EncoderInput, Posterior, TfIdfInput
from lightning_topics.nn.initialisers import AssociationStart, Initialiser
from lightning_topics.nn.samplers import ViewSampler, WordSampler
from lightning_topics.text.corpus import Rows

# The starting weights come from a sample of at most this many documents, and about this many words.
_SAMPLE_DOCUMENTS, _SAMPLE_WORDS = 100_000, 4_000_000


class ContrastiveNTM(TopicModule):
    """A neural topic model that is trained to keep a document near its positive view, and far from its negative.

    loss = reconstruction + KL + contrastive_weight · softplus(z·z⁻ − z·z⁺ + log β) + overlap

    Args:
        num_topics: at most 1,000.
        contrastive_weight: 0 turns the term off.
        sampler: makes the views. None is `WordSampler(k=15)`.
        contrast: compares them. None is `PairContrast()`, the paper's Eq. 6.
        encoder_input: None is `TfIdfInput()`; the paper uses `CountInput()`.
        initialiser: None is `AssociationStart()`; the paper uses `RandomStart()`.
        hidden_size: of the encoder. None is 100, or `num_topics` if that is larger.
        dropout: on the hidden layer and on the latent sample.
        alpha: of the Dirichlet that the prior approximates.
        damp_counts: reconstruct log₂(1 + count), so that one document's repeats do not make a topic.
        overlap_weight: of the penalty on leading words that topics share, for each word of a mean document.
        topic_prior: the precision of a Gaussian prior on the decoder's weights, which holds rare words back.
        decoder_batch_norm: SCHOLAR's batch-normalised decoder, annealed away over 75% of the run.
        batch_norm_momentum: of the encoder's running statistics.
        batch_norm_eps: at the paper's 0.001 the encoder can shrink below it, and give all documents one mix.
        learning_rate: Adam's, for the encoder.
        decoder_rate: the decoder's learning rate, as a multiple of the encoder's.
        adam_beta1: Adam's β₁.
        decay_learning_rate: warm up over 5% of the run, then fall to 0.
        ranking: the default of `top_words`, and of the logged NPMI.
        seed: None draws one from torch's global generator when fitting starts.
    """

    def __init__(
        self,
        num_topics: int = 50,
        *,
        contrastive_weight: float = 1.0,
        sampler: ViewSampler | None = None,
        contrast: Contrast | None = None,
        encoder_input: EncoderInput | None = None,
        initialiser: Initialiser | None = None,
        hidden_size: int | None = None,
        dropout: float = 0.2,
        alpha: float = 1.0,
        damp_counts: bool = True,
        overlap_weight: float = 0.07,
        topic_prior: float = 0.4,
        decoder_batch_norm: bool = False,
        batch_norm_momentum: float = 0.1,
        batch_norm_eps: float = 1e-8,
        learning_rate: float = 0.003,
        decoder_rate: float = 12.0,
        adam_beta1: float = 0.9,
        decay_learning_rate: bool = True,
        ranking: Ranking = "relevance",
        seed: int | None = None,
    ) -> None:
        arguments = {name: value for name, value in locals().items() if name not in ("self", "__class__")}
        super().__init__(num_topics, ranking, seed)
        self.sampler = sampler or WordSampler()
        self.contrast = contrast or PairContrast()
        self.encoder_input = encoder_input or TfIdfInput()
        self.initialiser = initialiser or AssociationStart()
        arguments |= {
            name: getattr(self, name) for name in ("sampler", "contrast", "encoder_input", "initialiser")
        }
        self.save_hyperparameters(as_builtin(arguments))
        check_range(self.hparams, "0 or more", "contrastive_weight", "overlap_weight", "topic_prior")
        check_range(
            self.hparams, "above 0", "hidden_size", "alpha", "batch_norm_eps", "learning_rate", "decoder_rate"
        )
        check_range(self.hparams, "at least 0 and below 1", "dropout", "adam_beta1", "batch_norm_momentum")
        self.beta = 1.0
        self._total_steps = 1

    def training_step(self, batch: Documents, batch_idx: int) -> dict[str, Any]:
        terms = self.loss_terms(batch, self.step_generator(), self._batch_norm_share())
        logged = {name: term.detach() for name, term in terms.items()}
        return {"loss": terms["loss"], "terms": {**logged, "beta": self.beta}}

    def loss_terms(
        self, documents: Documents, generator: torch.Generator, share: float = 0.0
    ) -> dict[str, Tensor]:
        """The batch's mean "loss" and its parts. `share` is the weight of the batch-normalised decoder."""
        posterior = self.encoder.sample(documents, generator)
        self.encoder.track(posterior)
        log_probs = self.decoder(posterior.proportions, documents, share)
        terms = {
            "reconstruction": self._reconstruction(documents, log_probs).mean(),
            "kl": self._kl(posterior.mean, posterior.log_variance).mean(),
        }
        loss = terms["reconstruction"] + terms["kl"]
        if weight := self.hparams["contrastive_weight"]:
            positive, negative = self._views(documents, posterior, log_probs)
            terms["contrastive"] = self.contrast(posterior.proportions, positive, negative, self.beta).mean()
            loss = loss + weight * terms["contrastive"]
        if weight := self.hparams["overlap_weight"]:
            terms["overlap"] = overlap_penalty(*self.topic_parameters())
            loss = loss + weight * self.decoder.mean_length * terms["overlap"]
        return {"loss": loss, **terms}

    def view_proportions(
        self, documents: Documents, generator: torch.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        """z, z⁺ and z⁻ as a training step would draw them, with no effect on the model."""
        posterior = self.encoder.sample(documents, generator)
        log_probs = self.decoder(posterior.proportions, documents, self._batch_norm_share())
        positive, negative = self._views(documents, posterior, log_probs)
        return posterior.proportions, positive, negative

    def proportions(self, documents: Documents) -> Tensor:
        return self.encoder(documents)[0].softmax(1)

    def held_out_loss(self, documents: Documents) -> Tensor:
        mean, log_variance = self.encoder(documents)
        reconstruction = self._reconstruction(documents, self.decoder(mean.softmax(1), documents))
        return reconstruction + self._kl(mean, log_variance)

    def topic_parameters(self) -> tuple[Tensor, Tensor]:
        return self.decoder.weight, self.decoder.background

    def build(self, num_words: int) -> None:
        settings, topics = self.hparams, self.num_topics
        hidden, eps = settings["hidden_size"] or max(100, topics), settings["batch_norm_eps"]
        self.encoder = Encoder(
            num_words,
            hidden,
            topics,
            self.encoder_input,
            settings["dropout"],
            settings["batch_norm_momentum"],
            eps,
        )
        self.decoder = Decoder(topics, num_words, settings["decoder_batch_norm"], eps)

    def initialise(self, rows: Rows) -> None:
        blocks = map(damped, rows.blocks()) if self.hparams["damp_counts"] else rows.blocks()
        statistics = word_statistics(blocks, rows.counts.shape[1])
        self.encoder.idf.copy_(torch.from_numpy(statistics.idf))
        self.decoder.background.copy_(torch.from_numpy(np.log(statistics.background)))
        self.decoder.mean_length.fill_(statistics.mean_length)
        size = min(_SAMPLE_DOCUMENTS, math.ceil(_SAMPLE_WORDS * rows.counts.shape[0] / rows.counts.nnz))
        self.initialiser(
            self.encoder, self.decoder, rows.sample(size, np.random.default_rng(self.seed)), self.seed
        )

    def configure_optimizers(self) -> Any:
        settings, trainer = self.hparams, self.trainer
        total = self._total_steps = planned_steps(trainer)
        decoder = {
            "params": self.decoder.parameters(),
            "lr": settings["learning_rate"] * settings["decoder_rate"],
            # The loss is a mean over documents, so each of them bears its part of the prior.
            "weight_decay": settings["topic_prior"] / self._fitted().num_documents,
        }
        optimizer = torch.optim.Adam(
            [{"params": self.encoder.parameters()}, decoder],
            lr=settings["learning_rate"],
            betas=(settings["adam_beta1"], 0.999),
            # Lightning cannot clip the gradients of a fused optimiser under mixed precision.
            fused=not (trainer.gradient_clip_val and "mixed" in trainer.precision),
        )
        if not settings["decay_learning_rate"]:
            return optimizer
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: warm_up_and_decay(step, total))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def default_callbacks(self) -> list[type[Callback]]:
        return [*super().default_callbacks(), BetaWarmStart]

    def _views(self, documents: Documents, posterior: Posterior, log_probs: Tensor) -> Tensor:
        reconstruction = documents.sum(documents.counts)[documents.owners] * log_probs.detach().exp()
        views = self.sampler(documents, reconstruction, self.encoder.idf)
        return self.encoder.sample_views(documents, posterior, views)

    def _reconstruction(self, documents: Documents, log_probs: Tensor) -> Tensor:
        counts = documents.counts.to(log_probs.dtype)
        return -documents.sum(
            (counts.log1p() / math.log(2) if self.hparams["damp_counts"] else counts) * log_probs
        )

    def _kl(self, mean: Tensor, log_variance: Tensor) -> Tensor:
        return gaussian_kl(mean, log_variance, laplace_variance(self.num_topics, self.hparams["alpha"]))

    def _batch_norm_share(self) -> float:
        return batch_norm_share(self.global_step, self._total_steps)
