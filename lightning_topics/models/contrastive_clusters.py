"""The quick topic model: an encoder learns to match the halves of each text, and its vectors are grouped."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from lightning_topics.callbacks.loss_log import step_output
from lightning_topics.data.run_sizes import BAG_BUDGET, Budget
from lightning_topics.errors import InputError, refuse_idle
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.topics import Ranking
from lightning_topics.models.adam import adam
from lightning_topics.models.completion import completed
from lightning_topics.models.guards import check_range
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.nn.bag_encoder import WIDTH, BagEncoder, temperature_for
from lightning_topics.nn.contrast import BatchContrast, Contrast
from lightning_topics.nn.distillation import BAT
from lightning_topics.nn.initialisers import Initialiser, SingularStart, Start
from lightning_topics.nn.loss_terms import LossTerm, VectorStep, check_terms, with_terms
from lightning_topics.nn.parts import Part
from lightning_topics.nn.samplers import HalfSampler, ViewSampler, checked_views
from lightning_topics.nn.shares import Shares
from lightning_topics.storage.arguments import as_builtin
from lightning_topics.text.preprocessing import Preprocessing

_LEARNING_RATE, _ADAM_BETA1 = 0.03, 0.9


class ContrastiveClusters(TopicModule):
    """The encoder is a bag of word vectors, and the topics are groups of what it makes of the texts.

        loss = contrastive_weight · InfoNCE(one random half of a text's words, the other half) + your terms

    Args:
        num_topics: at most 1,000.
        contrastive_weight: beside your `terms`. Without them it is 1, or 0 to leave the encoder untrained.
        sampler: makes the views. None is `HalfSampler()`.
        contrast: compares them. None is a symmetric `BatchContrast`, whose temperature follows the texts'
            length.
        terms: more `LossTerm`s, which are added to the loss. Each is given a `VectorStep`.
        initialiser: of the word vectors. None is `SingularStart()`.
        learning_rate: Adam's.
        adam_beta1: Adam's β₁.
        decay_learning_rate: warm up over 5% of the run, then fall to 0.
        ranking: the default of `top_words`, and of the logged NPMI.
        shares: None is `MixtureShares()`, or `CentreShares()` where texts are cut into clauses.
            `EncoderShares()` keeps the topics that the start had.
        codebook: name → keywords. Its entries are the first topics, in its order.
        seed: None draws one from torch's global generator when fitting starts.
    """

    learned_width = WIDTH
    damp_counts = True

    def __init__(
        self,
        num_topics: int = 50,
        *,
        contrastive_weight: float = 1.0,
        sampler: ViewSampler | None = None,
        contrast: Contrast | None = None,
        terms: Sequence[LossTerm] | None = None,
        initialiser: Initialiser | None = None,
        learning_rate: float = _LEARNING_RATE,
        adam_beta1: float = _ADAM_BETA1,
        decay_learning_rate: bool = True,
        ranking: Ranking = "relevance",
        shares: Shares | None = None,
        codebook: dict[Any, Any] | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(num_topics, initialiser or SingularStart(), ranking, seed, shares, codebook)
        self.sampler, self.terms = sampler or HalfSampler(), list(terms or ())
        self.contrast: Contrast = contrast or BatchContrast(symmetric=True)
        self.remember(locals())
        self.hparams["contrast"] = as_builtin(contrast)  # None, until the texts have set the temperature
        check_range(self.hparams, "0 or more", "contrastive_weight")
        check_range(self.hparams, "above 0", "learning_rate")
        check_range(self.hparams, "at least 0 and below 1", "adam_beta1")
        check_terms(self.terms)
        if any(isinstance(term, BAT) for term in self.terms):
            raise InputError("BAT teaches a decoder, which ContrastiveClusters lacks. Use ContrastiveNTM.")
        if not contrastive_weight:
            idle = {"sampler": self.sampler != HalfSampler(), "contrast": contrast is not None}
            refuse_idle(idle, "with contrastive_weight=0")
        self.beta, self.reads_beta = 1.0, self.contrast.reads_beta

    def check_fit(self, schema: Preprocessing) -> None:
        super().check_fit(schema)
        if self.terms:  # the constructor cannot tell, since a checkpoint is loaded without the user's terms
            return
        weight = self.hparams["contrastive_weight"]
        refuse_idle({"contrastive_weight": weight not in (0, 1)}, "without `terms`: Adam undoes its scale")
        usual = {"learning_rate": _LEARNING_RATE, "adam_beta1": _ADAM_BETA1, "decay_learning_rate": True}
        idle = {name: not weight and self.hparams[name] != value for name, value in usual.items()}
        refuse_idle(idle, "with contrastive_weight=0")

    def training_step(self, batch: Documents, batch_idx: int) -> dict[str, Any]:
        return step_output(self.loss_terms(batch, self.step_generator()))

    def loss_terms(self, documents: Documents, generator: torch.Generator) -> dict[str, Tensor]:
        """The batch's mean "loss" and its parts."""
        contrastive = self.contrast(*self._view_vectors(documents, generator), self.beta).mean()
        terms = {"loss": self.hparams["contrastive_weight"] * contrastive, "contrastive": contrastive}
        if not self.terms:
            return terms
        vectors = self.bag(documents)
        step = VectorStep(documents, vectors, self.bag.proportions(vectors), self.bag.word_vectors())
        return with_terms(terms, self.terms, step)

    def view_proportions(self, documents: Documents, generator: torch.Generator) -> tuple[Tensor, ...]:
        """z, z⁺ and z⁻ as a training step would draw them, with no effect on the model."""
        return tuple(map(self.bag.proportions, self._view_vectors(documents, generator)))

    def proportions(self, documents: Documents) -> Tensor:
        return self.bag.proportions(self.bag(documents))

    def topic_parameters(self) -> tuple[Tensor, Tensor]:
        return self.bag.topics, self.bag.background

    def held_out_loss(self, documents: Documents) -> Tensor:
        return -completed(self, documents)

    def build(self, schema: Preprocessing) -> None:
        self.bag = BagEncoder(len(schema.vocabulary), self.num_topics)

    def initialise(self, start: Start) -> None:
        self.bag.reset(start, self.initialiser)
        if self.hparams["contrast"] is None and self.hparams["contrastive_weight"]:
            self.contrast = BatchContrast(temperature_for(start.mean_length), symmetric=True)
            self.hparams["contrast"] = as_builtin(self.contrast)

    def configure_optimizers(self) -> Any:
        settings = (self.hparams[name] for name in ("learning_rate", "adam_beta1", "decay_learning_rate"))
        return adam(self.trainer, self.bag.parameters(), *settings)

    def _encode(self, documents: Documents) -> Tensor:
        return self.bag(documents)

    def _word_vectors(self) -> Tensor:
        return self.bag.word_vectors()

    def _budget(self, metadata: bool) -> Budget:
        return BAG_BUDGET

    def _training_parts(self) -> list[Part]:
        return [*self.terms, self.sampler]

    def _view_vectors(
        self, documents: Documents, generator: torch.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        with torch.no_grad():
            inputs = self.bag.view_inputs(documents, generator, self.sampler.reads_topics)
            views = checked_views(self.sampler, self.contrast, inputs)
        return self.bag.of_views(documents, *views)
