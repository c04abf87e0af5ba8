"""BATM: the bidirectional adversarial topic model (Wang et al., 2020)."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from lightning_topics.callbacks.loss_log import step_output
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.losses import reverse_gradient
from lightning_topics.functional.topics import Ranking
from lightning_topics.models.adam import adam
from lightning_topics.models.guards import check_range, hidden_width
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.nn.initialisers import Initialiser, Start
from lightning_topics.nn.perceptrons import Layer, NormalisedPerceptron, detect, reset_layers, route
from lightning_topics.nn.shares import Shares
from lightning_topics.text.preprocessing import Preprocessing


class BATM(TopicModule):
    """A critic learns to tell (encoder(x), x) from (z, generator(z)), for tf-idf x and z ~ Dirichlet(α).

    The encoder and the generator learn to defeat it. One backward pass serves both sides, with the
    gradient reversed between them, so the Trainer's accumulation, clipping and step counts apply.

    Args:
        num_topics: at most 1,000.
        initialiser: None is `AssociationStart()`; the paper uses `RandomStart()`.
        hidden_size: of each network. None is 100, or `num_topics` if that is larger.
        alpha: of the Dirichlet prior. None is 1 / `num_topics`.
        critic_steps: the critic's steps for each step of the other two.
        clip: the bound on the critic's weights.
        learning_rate: Adam's.
        ranking: the default of `top_words`, and of the logged NPMI.
        shares: None is `MixtureShares()`; the papers use `EncoderShares()`.
        seed: None draws one from torch's global generator when fitting starts.
    """

    idf: Tensor
    background: Tensor

    def __init__(
        self,
        num_topics: int = 50,
        *,
        initialiser: Initialiser | None = None,
        hidden_size: int | None = None,
        alpha: float | None = None,
        critic_steps: int = 5,
        clip: float = 0.01,
        learning_rate: float = 0.001,
        ranking: Ranking = "relevance",
        seed: int | None = None,
        shares: Shares | None = None,
    ) -> None:
        super().__init__(num_topics, initialiser, ranking, seed, shares)
        self.remember(locals())
        check_range(self.hparams, "above 0", "hidden_size", "alpha", "critic_steps", "clip", "learning_rate")

    def training_step(self, batch: Documents, batch_idx: int) -> dict[str, Any]:
        documents = self._tfidf(batch)
        encoded = self.encoder(documents, fitting=True).softmax(1)
        drawn = self._prior(batch.size, self._step_seed())
        generated = self.generator(drawn, fitting=True).softmax(1)
        # Real and generated pairs share one batch, or batch norm would hide the difference in their means.
        pairs = self.critic.first(reverse_gradient(torch.cat([encoded, drawn]))) + torch.cat(
            [self.critic_words(documents), self.critic_words(reverse_gradient(generated))]
        )
        real, fake = self.critic.from_first_layer(pairs, fitting=True).chunk(2)
        return step_output({"loss": fake.mean() - real.mean()})

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        if (self.global_step + 1) % self.hparams["critic_steps"]:
            self.encoder.zero_grad()
            self.generator.zero_grad()

    @torch.no_grad()
    def on_train_batch_start(self, batch: Documents, batch_idx: int) -> None:
        for weight in (*self.critic.parameters(), *self.critic_words.parameters()):
            weight.clamp_(-self.hparams["clip"], self.hparams["clip"])

    def proportions(self, documents: Documents) -> Tensor:
        return self.encoder(self._tfidf(documents), fitting=False).softmax(1)

    def held_out_loss(self, documents: Documents) -> Tensor:
        """The cross-entropy of a document's tf-idf after a trip through the encoder and the generator."""
        log_probs = self.generator(self.proportions(documents), fitting=False).log_softmax(1)
        return -documents.sum(self._tfidf(documents).counts * log_probs[documents.owners, documents.words])

    def topic_parameters(self) -> tuple[Tensor, Tensor]:
        with torch.autocast(self.device.type, enabled=False):
            logits = self.generator(torch.eye(self.num_topics).to(self.idf), fitting=False)
        return logits.log_softmax(1) - self.background, self.background

    def build(self, schema: Preprocessing) -> None:
        topics, words = self.num_topics, len(schema.vocabulary)
        hidden = hidden_width(self.hparams["hidden_size"], topics, words)
        self.encoder = NormalisedPerceptron(words, hidden, topics)
        self.generator = NormalisedPerceptron(topics, hidden, words)
        self.critic, self.critic_words = NormalisedPerceptron(topics, hidden, 1), Layer(words, hidden)
        self.register_buffer("idf", torch.ones(words))
        self.register_buffer("background", torch.zeros(words))

    def initialise(self, start: Start) -> None:
        self.idf.copy_(start.idf)
        self.background.copy_((start.background + start.idf.log()).log_softmax(0))
        reset_layers(self, start)
        self.generator.second.bias.copy_(self.background)
        if start.topics is None:
            return
        topics = start.topics[: len(self.encoder.first.bias)]
        detect(self.encoder.first, topics, self._tfidf(start.documents))
        route(self.encoder.second, len(topics), 3.0)
        # The generator's hidden unit k carries z_k. After batch norm, a pure topic gives it 1 / deviation.
        route(self.generator.first, len(topics), 1.0)
        variance, mean = torch.var_mean(self.generator.first(self._prior(4_000, self.seed)), 0)
        self.generator.norm.running_mean, self.generator.norm.running_var = mean, variance
        self.generator.second.weight.mul_(0.05)
        self.generator.second.weight[: len(topics)] = topics * variance[: len(topics), None].sqrt()

    def configure_optimizers(self) -> Any:
        return adam(self.trainer, self.parameters(), self.hparams["learning_rate"], beta1=0.5)

    def _prior(self, size: int, seed: int) -> Tensor:
        alpha = self.hparams["alpha"] or 1 / self.num_topics
        draws = np.random.default_rng(seed).dirichlet([alpha] * self.num_topics, size)
        return torch.from_numpy(draws).to(self.idf.dtype).to(self.idf.device)

    def _tfidf(self, documents: Documents) -> Documents:
        values = documents.counts * self.idf[documents.words]
        return documents._replace(counts=values / documents.sum(values)[documents.owners])
