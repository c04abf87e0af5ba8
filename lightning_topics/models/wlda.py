"""W-LDA: a Wasserstein autoencoder with a Dirichlet prior (Nan, Ding, Nallapati and Xiang, 2019)."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lightning_topics.callbacks.loss_log import step_output
from lightning_topics.errors import refuse_idle
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.losses import diffusion_mmd
from lightning_topics.functional.topics import Ranking
from lightning_topics.models.adam import adam
from lightning_topics.models.guards import check_range, hidden_width
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.nn.decoder import Decoder
from lightning_topics.nn.initialisers import Initialiser, Start
from lightning_topics.nn.perceptrons import Layer, detect, reset_layers, route
from lightning_topics.nn.shares import Shares
from lightning_topics.text.preprocessing import Preprocessing


class WLDA(TopicModule):
    """loss = reconstruction / (mean length · log words) + mmd_weight · MMD(z, Dirichlet(α)).

    The reconstruction is scaled so that a uniform guess costs 1, which puts it on the scale of the MMD.

    Args:
        num_topics: at most 1,000.
        initialiser: None is `AssociationStart()`; the paper uses `RandomStart()`.
        hidden_size: of both hidden layers. None is 100, or `num_topics` if that is larger.
        alpha: of the Dirichlet prior.
        noise: the weight of a draw from the prior that is mixed into z before decoding.
        mmd_weight: of the distance to the prior.
        kernel_time: t in the kernel exp(−arccos²(Σ√(ab)) / t).
        learning_rate: Adam's.
        ranking: the default of `top_words`, and of the logged NPMI.
        shares: None is `MixtureShares()`; the papers use `EncoderShares()`.
        seed: None draws one from torch's global generator when fitting starts.
    """

    def __init__(
        self,
        num_topics: int = 50,
        *,
        initialiser: Initialiser | None = None,
        hidden_size: int | None = None,
        alpha: float = 0.1,
        noise: float = 0.2,
        mmd_weight: float = 1.0,
        kernel_time: float = 1.0,
        learning_rate: float = 0.002,
        ranking: Ranking = "relevance",
        seed: int | None = None,
        shares: Shares | None = None,
    ) -> None:
        super().__init__(num_topics, initialiser, ranking, seed, shares)
        self.remember(locals())
        check_range(self.hparams, "above 0", "hidden_size", "alpha", "kernel_time", "learning_rate")
        check_range(self.hparams, "at least 0 and below 1", "noise")
        check_range(self.hparams, "0 or more", "mmd_weight")

    def training_step(self, batch: Documents, batch_idx: int) -> dict[str, Any]:
        settings, z = self.hparams, self.proportions(batch)
        draws = np.random.default_rng(self._step_seed()).dirichlet(
            [settings["alpha"]] * self.num_topics, (2, len(z))
        )
        noise, prior = torch.from_numpy(draws).to(z.dtype).to(z.device)
        reconstruction = self._reconstruction(batch, z.lerp(noise, settings["noise"])).mean()
        mmd = diffusion_mmd(z, prior, settings["kernel_time"])
        loss = reconstruction + settings["mmd_weight"] * mmd
        return step_output({"loss": loss, "reconstruction": reconstruction, "mmd": mmd})

    def proportions(self, documents: Documents) -> Tensor:
        return self.encoder(documents).softmax(1)

    def held_out_loss(self, documents: Documents) -> Tensor:
        return self._reconstruction(documents, self.proportions(documents))

    def topic_parameters(self) -> tuple[Tensor, Tensor]:
        return self.decoder.weight, self.decoder.background

    def check_fit(self, schema: Preprocessing) -> None:
        super().check_fit(schema)
        idle = {"kernel_time": self.hparams["kernel_time"] != 1 and not self.hparams["mmd_weight"]}
        refuse_idle(idle, "with mmd_weight=0")

    def build(self, schema: Preprocessing) -> None:
        topics, words = self.num_topics, len(schema.vocabulary)
        hidden = hidden_width(self.hparams["hidden_size"], topics, words)
        self.encoder = nn.Sequential(
            Layer(words, hidden), nn.Softplus(), Layer(hidden, hidden), nn.Softplus(), Layer(hidden, topics)
        )
        self.decoder = Decoder(topics, words)

    def initialise(self, start: Start) -> None:
        reset_layers(self.encoder, start)
        self.decoder.reset(start)
        if start.topics is not None:
            first, second, third = (layer for layer in self.encoder if isinstance(layer, Layer))
            topics = start.topics[: len(first.bias)]
            detect(first, topics, start.documents)
            route(second, len(topics), 1.0)
            route(third, len(topics), 3.0)

    def configure_optimizers(self) -> Any:
        return adam(self.trainer, self.parameters(), self.hparams["learning_rate"], beta1=0.99)

    def _reconstruction(self, documents: Documents, z: Tensor) -> Tensor:
        scale = self.decoder.mean_length * math.log(len(self.decoder.background))
        return -documents.sum(documents.counts * self.decoder(z, documents)) / scale
