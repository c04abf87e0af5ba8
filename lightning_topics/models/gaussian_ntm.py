"""The Gaussian-softmax neural topic model (Miao, Grefenstette and Blunsom, 2017)."""

from typing import Any

import torch
from torch import Tensor, nn

from lightning_topics.callbacks.loss_log import step_output
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.losses import gaussian_kl, mixture_log_probs
from lightning_topics.functional.topics import Ranking
from lightning_topics.models.adam import adam
from lightning_topics.models.guards import check_range, hidden_width
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.nn.decoder import Decoder
from lightning_topics.nn.encoder import Encoder, EncoderInput, TfIdfInput, latent_sample
from lightning_topics.nn.initialisers import Initialiser, Start
from lightning_topics.nn.shares import Shares
from lightning_topics.text.preprocessing import Preprocessing


class GaussianNTM(TopicModule):
    """A variational autoencoder: h ~ N(0, I), z = softmax(hA), and words from the mixture Σ z_k p(word | k).

    Args:
        num_topics: at most 1,000.
        encoder_input: None is `TfIdfInput()`.
        initialiser: None is `AssociationStart()`; the paper uses `RandomStart()`.
        hidden_size: of the encoder. None is 100, or `num_topics` if that is larger.
        dropout: on the hidden layer and on the latent sample.
        learning_rate: Adam's, with warm-up and decay.
        ranking: the default of `top_words`, and of the logged NPMI.
        shares: None is `MixtureShares()`; the papers use `EncoderShares()`.
        seed: None draws one from torch's global generator when fitting starts.
    """

    def __init__(
        self,
        num_topics: int = 50,
        *,
        encoder_input: EncoderInput | None = None,
        initialiser: Initialiser | None = None,
        hidden_size: int | None = None,
        dropout: float = 0.1,
        learning_rate: float = 0.01,
        ranking: Ranking = "relevance",
        seed: int | None = None,
        shares: Shares | None = None,
    ) -> None:
        super().__init__(num_topics, initialiser, ranking, seed, shares)
        self.encoder_input = encoder_input or TfIdfInput()
        self.remember(locals())
        check_range(self.hparams, "above 0", "hidden_size", "learning_rate")
        check_range(self.hparams, "at least 0 and below 1", "dropout")

    def training_step(self, batch: Documents, batch_idx: int) -> dict[str, Any]:
        posterior = self.encoder.sample(batch, self.step_generator())
        self.encoder.track(posterior)
        latent = latent_sample(posterior.mean, posterior.log_variance, posterior.noise)
        reconstruction = self._reconstruction(batch, latent).mean()
        kl = gaussian_kl(posterior.mean, posterior.log_variance, 1.0).mean()
        return step_output({"loss": reconstruction + kl, "reconstruction": reconstruction, "kl": kl})

    def proportions(self, documents: Documents) -> Tensor:
        return self._mixed(self.encoder(documents)[0])

    def held_out_loss(self, documents: Documents) -> Tensor:
        mean, log_variance = self.encoder(documents)
        return self._reconstruction(documents, mean) + gaussian_kl(mean, log_variance, 1.0)

    def topic_parameters(self) -> tuple[Tensor, Tensor]:
        return self.decoder.weight, self.decoder.background

    def build(self, schema: Preprocessing) -> None:
        topics, words = self.num_topics, len(schema.vocabulary)
        hidden = hidden_width(self.hparams["hidden_size"], topics, words)
        self.encoder = Encoder(
            words, hidden, topics, self.encoder_input, self.hparams["dropout"], 0.1, 1e-8, self.vector_width
        )
        self.mixing = nn.Parameter(2 * torch.eye(topics))
        self.decoder = Decoder(topics, words)

    def initialise(self, start: Start) -> None:
        self.encoder.reset(start)
        self.decoder.reset(start)

    def configure_optimizers(self) -> Any:
        return adam(self.trainer, self.parameters(), self.hparams["learning_rate"], decay=True)

    def _mixed(self, latent: Tensor) -> Tensor:
        return (latent @ self.mixing).to(latent.dtype).softmax(1)

    def _reconstruction(self, documents: Documents, latent: Tensor) -> Tensor:
        log_probs = mixture_log_probs(self._mixed(latent), *self.topic_parameters(), documents)
        return -documents.sum(documents.counts * log_probs)
