"""Loss terms: the parts of `Scholar`'s loss, and the base of a user's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.losses import gaussian_kl, laplace_variance, overlap_penalty
from lightning_topics.nn.decoder import Decoder
from lightning_topics.nn.encoder import Posterior
from lightning_topics.nn.metadata import MetadataLayers
from lightning_topics.nn.parts import Part


class Step(NamedTuple):
    """What a training step of `Scholar` or `ContrastiveNTM` has computed, for the terms to read."""

    documents: Documents
    posterior: Posterior
    targets: Tensor  # (non-zeros,) the counts to reconstruct, damped or not
    log_probs: Tensor  # (non-zeros,) log p(word | z)
    decoder: Decoder
    metadata: MetadataLayers | None
    decode: Callable[[Documents, float], Tensor]  # log softmax(η / temperature) at other entries

    @property
    def proportions(self) -> Tensor:
        """(documents, topics): z."""
        return self.posterior.proportions


class VectorStep(NamedTuple):
    """What a term reads in a step of `ContrastiveClusters`."""

    documents: Documents
    vectors: Tensor  # (documents, width) unit vectors of the whole documents
    proportions: Tensor  # (documents, topics) under the topics of the start
    word_vectors: Tensor  # (words, width) unit vectors


class LossTerm(Part):
    """One part of the loss.

    Attributes:
        name: the term is logged, unweighted, as "train/<name>". By default it is the class's name.
        weight: its factor in the loss.
    """

    weight: float = 1.0

    @property
    def name(self) -> str:
        return type(self).__name__

    def __call__(self, step: Step) -> Tensor | None:
        """A scalar, or one value a document, which is averaged. None leaves the term out of this step."""
        raise NotImplementedError

    def factor(self, step: Step) -> Tensor | float:
        return self.weight

    def weight_decay(self, decoder: Decoder, num_documents: int) -> float:
        """λ, for a term λ/2 · ‖W‖² on the layers outside the encoder. Adam adds its gradient at no cost."""
        return 0.0


def check_terms(terms: Sequence[LossTerm]) -> None:
    if not all(isinstance(term, LossTerm) for term in terms):
        raise InputError("terms must be a list of LossTerm objects.")
    names = ["loss", "contrastive", "beta", *(term.name for term in terms)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two loss terms are named {twice[0]!r}. Give yours another `name`.")


def with_terms(logged: dict[str, Tensor], terms: Sequence[LossTerm], step: Any) -> dict[str, Tensor]:
    """`logged`, with each term's mean under its name, and weighted in "loss"."""
    for term in terms:
        if (values := term(step)) is not None:
            logged[term.name] = values.mean()
            logged["loss"] = logged["loss"] + term.factor(step) * logged[term.name]
    return logged


@dataclass(frozen=True)
class Reconstruction(LossTerm):
    """−Σ count · log p(word | z)."""

    weight: float = 1.0
    name = "reconstruction"

    def __call__(self, step: Step) -> Tensor:
        return -step.documents.sum(step.targets * step.log_probs)


@dataclass(frozen=True)
class PriorDivergence(LossTerm):
    """KL from the posterior to the logistic normal that approximates Dirichlet(α)."""

    alpha: float = 1.0
    name = "kl"

    def __call__(self, step: Step) -> Tensor:
        return self.of(step.posterior.mean, step.posterior.log_variance, step.documents, step.metadata)

    def of(
        self, mean: Tensor, log_variance: Tensor, documents: Documents, metadata: MetadataLayers | None
    ) -> Tensor:
        """(documents,). Prior covariates shift the prior's mean."""
        if metadata and "metadata" in documents.inputs:
            mean = mean - metadata.prior_mean(documents.inputs["metadata"])
        return gaussian_kl(mean, log_variance, laplace_variance(mean.shape[1], self.alpha))


@dataclass(frozen=True)
class TopicOverlap(LossTerm):
    """How far topics have the same leading words. The weight is for each word of a mean document."""

    weight: float = 0.04
    name = "overlap"

    def __call__(self, step: Step) -> Tensor | None:
        return overlap_penalty(step.decoder.weight, step.decoder.background) if self.weight else None

    def factor(self, step: Step) -> Tensor:
        return self.weight * step.decoder.mean_length


@dataclass(frozen=True)
class LabelLoss(LossTerm):
    """The cross-entropy of the label, predicted from z."""

    weight: float = 10.0
    name = "label"

    def __call__(self, step: Step) -> Tensor | None:
        if not (step.metadata and "metadata" in step.documents.inputs):
            return None
        return step.metadata.label_loss(step.documents.inputs["metadata"], step.proportions)


@dataclass(frozen=True)
class TopicPrior(LossTerm):
    """A Gaussian prior on the topics' weights: precision/2 · ‖W‖², of which each document bears its part.

    Args:
        precision: None is 12 / (mean document length), from 0.25 to 2: a short text tells less of its words.
    """

    precision: float | None = None

    def __call__(self, step: Step) -> None:
        return None

    def weight_decay(self, decoder: Decoder, num_documents: int) -> float:
        automatic = float((12 / decoder.mean_length).clamp(0.25, 2))
        return (automatic if self.precision is None else self.precision) / num_documents
