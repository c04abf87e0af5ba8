"""The inference network: from sparse counts, and views of them, to a posterior over topics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.vectors import centre_of, directions
from lightning_topics.functional.views import View
from lightning_topics.nn.initialisers import Start

_VECTOR_NORM = 8.0


class EncoderInput:
    """What the encoder sees of a document: a value for each word, times a scale for the document."""

    def values(self, counts: Tensor, idf: Tensor) -> Tensor:
        """Elementwise, and 0 for a count of 0."""
        raise NotImplementedError

    def scale(self, squares: Tensor) -> Tensor:
        """From each document's sum of squared values."""
        raise NotImplementedError


@dataclass(frozen=True)
class CountInput(EncoderInput):
    """Raw counts, as in the paper."""

    def values(self, counts: Tensor, idf: Tensor) -> Tensor:
        return counts

    def scale(self, squares: Tensor) -> Tensor:
        return torch.ones_like(squares)


@dataclass(frozen=True)
class TfIdfInput(EncoderInput):
    """log(1 + count) · idf, scaled to the length `norm`."""

    norm: float = 8.0

    def values(self, counts: Tensor, idf: Tensor) -> Tensor:
        return counts.log1p() * idf

    def scale(self, squares: Tensor) -> Tensor:
        return self.norm * squares.clamp_min(1e-12).rsqrt()


class Noise(NamedTuple):
    """One step's random draws, which a document and its views share."""

    hidden: Tensor  # (documents, hidden) dropout mask, scaled
    normal: Tensor  # (documents, topics)
    sample: Tensor  # (documents, topics) dropout mask, scaled


class Posterior(NamedTuple):
    """A batch's posterior and its sample, with what the views reuse."""

    mean: Tensor  # (documents, topics)
    log_variance: Tensor  # (documents, topics)
    proportions: Tensor  # (documents, topics): z
    sums: Tensor  # (documents, hidden): the first layer, before the document's scale
    added: Tensor | float  # to the first layer, by the metadata and the vectors
    squares: Tensor  # (documents,)
    moments: tuple[Tensor, Tensor]  # the heads' mean and variance over the batch
    noise: Noise


class VectorInput(nn.Module):
    """What a document's embedding adds to the encoder's first layer."""

    centre: Tensor

    def __init__(self, width: int, hidden_size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(width, hidden_size))
        self.register_buffer("centre", torch.zeros(width))

    def reset(self, start: Start) -> None:
        """Given starting topics, hidden unit k responds to the mean direction of topic k's documents."""
        self.centre.copy_(centre_of(start.documents.inputs["vectors"]))
        nn.init.xavier_uniform_(self.weight, generator=start.generator)
        if start.directions is not None:
            tied = min(len(start.directions), self.weight.shape[1])
            self.weight[:, :tied] = start.directions[:tied].T

    def forward(self, vectors: Tensor) -> Tensor:
        return _VECTOR_NORM * (directions(vectors, self.centre) @ self.weight).to(self.centre.dtype)


class Encoder(nn.Module):
    """SCHOLAR's encoder: linear, softplus, dropout, then batch-normalised heads for mean and log variance."""

    idf: Tensor
    running_mean: Tensor
    running_variance: Tensor
    batches: Tensor

    def __init__(
        self,
        num_words: int,
        hidden_size: int,
        num_topics: int,
        inputs: EncoderInput,
        dropout: float,
        momentum: float,
        eps: float,
        width: int = 0,
    ) -> None:
        super().__init__()
        self.inputs, self.dropout, self.momentum, self.eps = inputs, dropout, momentum, eps
        self.embedding = nn.Parameter(torch.zeros(num_words, hidden_size))
        # Both heads in one matrix, the mean's rows first. Batch norm would cancel a bias, so it has a shift.
        self.heads = nn.Parameter(torch.zeros(2 * num_topics, hidden_size))
        self.shift = nn.Parameter(torch.zeros(2 * num_topics))
        self.vectors = VectorInput(width, hidden_size) if width else None
        self.register_buffer("idf", torch.ones(num_words))
        self.register_buffer("running_mean", torch.zeros(2 * num_topics))
        self.register_buffer("running_variance", torch.ones(2 * num_topics))
        self.register_buffer("batches", torch.tensor(0.0))

    def forward(self, documents: Documents, added: Tensor | float = 0.0) -> tuple[Tensor, Tensor]:
        """The (documents, topics) mean and log variance, free of noise and of the rest of the batch."""
        heads = self._heads(self._first_layer(documents) + added)
        return self._normalised(heads, (self.running_mean, self.running_variance))

    def reset(self, start: Start) -> None:
        """Random weights or, given starting topics, weights that already recognise them."""
        self.idf.copy_(start.idf)
        for weight in (self.embedding, self.heads):
            nn.init.xavier_uniform_(weight, generator=start.generator)
        if self.vectors:
            self.vectors.reset(start)
        if start.topics is None:
            return
        # Hidden unit k starts as a detector of topic k's words, and feeds topic k's mean.
        tied = min(len(start.topics), self.embedding.shape[1])
        self.embedding[:, :tied] = (start.topics - start.topics.mean(0))[:tied].T
        responses = self._scaled(*self._sums(start.documents))[:, :tied]
        self.embedding[:, :tied] /= responses.square().mean().sqrt().clamp_min(0.1)
        self.heads[:tied] *= 0.05
        self.heads[:tied, :tied] += torch.eye(tied)

    def sample(
        self, documents: Documents, generator: torch.Generator, added: Tensor | float = 0.0
    ) -> Posterior:
        """Draw z with dropout and the batch's own statistics. The running statistics do not move."""
        sums, squares = self._sums(documents)
        added = added + self._from_vectors(documents)
        noise = self.draw_noise(documents.size, generator)
        heads = self._heads(self._scaled(sums, squares) + added, noise.hidden)
        centre = heads.mean(0)
        variance = (heads - centre).square().mean(0)
        mean, log_variance = self._normalised(heads, (centre, variance))
        proportions = latent_sample(mean, log_variance, noise).softmax(-1)
        return Posterior(mean, log_variance, proportions, sums, added, squares, (centre, variance), noise)

    def sample_views(self, documents: Documents, posterior: Posterior, views: Sequence[View]) -> Tensor:
        """(views, documents, topics) proportions, under the documents' own noise and batch statistics.

        A view differs in k entries, so its first layer is the document's plus a k-entry correction.
        """
        entries = torch.stack([view.entries for view in views])
        words = documents.words[entries]
        old = self._values(documents.counts[entries], words)
        new = self._values(torch.stack([view.counts for view in views]), words)
        corrections = F.embedding_bag(
            words.flatten(0, 1), self.embedding, mode="sum", per_sample_weights=(new - old).flatten(0, 1)
        )
        sums = posterior.sums + corrections.unflatten(0, words.shape[:2])
        squares = posterior.squares + (new.square() - old.square()).sum(2)
        layers = self._scaled(sums, squares) + posterior.added
        if any(view.sources is not None or view.others is not None for view in views):
            layers = torch.stack(
                [self._borrowed(*pair, documents, posterior) for pair in zip(layers, views, strict=True)]
            )
        heads = self._heads(layers, posterior.noise.hidden)
        return latent_sample(*self._normalised(heads, posterior.moments), posterior.noise).softmax(-1)

    @torch.no_grad()
    def track(self, posterior: Posterior) -> None:
        """Move the running statistics. Early batches are averaged, so that a short run has good ones."""
        self.batches += 1
        rate = self.batches.reciprocal().clamp_min(self.momentum)
        self.running_mean.lerp_(posterior.moments[0], rate)
        self.running_variance.lerp_(posterior.moments[1], rate)

    def draw_noise(self, size: int, generator: torch.Generator) -> Noise:
        def mask(width: int) -> Tensor:
            uniform = self.shift.new_empty(size, width).uniform_(generator=generator)
            return uniform.ge_(self.dropout).div_(1 - self.dropout)

        topics = len(self.shift) // 2
        normal = self.shift.new_empty(size, topics).normal_(generator=generator)
        return Noise(mask(self.embedding.shape[1]), normal, mask(topics))

    def _borrowed(self, layer: Tensor, view: View, documents: Documents, posterior: Posterior) -> Tensor:
        """The first layer of a view that may be another document."""
        if view.others is not None:
            layer = self._first_layer(view.others) + posterior.added - self._from_vectors(documents)
        return layer if view.sources is None else layer[view.sources]

    def _first_layer(self, documents: Documents) -> Tensor:
        return self._scaled(*self._sums(documents)) + self._from_vectors(documents)

    def _from_vectors(self, documents: Documents) -> Tensor | float:
        return self.vectors(documents.inputs["vectors"]) if self.vectors else 0.0

    def _values(self, counts: Tensor, words: Tensor) -> Tensor:
        return self.inputs.values(counts.to(self.idf.dtype), self.idf[words])

    def _sums(self, documents: Documents) -> tuple[Tensor, Tensor]:
        values = self._values(documents.counts, documents.words)
        return documents.word_sums(self.embedding, values), documents.sum(values.square())

    def _scaled(self, sums: Tensor, squares: Tensor) -> Tensor:
        return sums * self.inputs.scale(squares)[..., None]

    def _heads(self, first_layer: Tensor, mask: Tensor | float = 1.0) -> Tensor:
        return F.linear(F.softplus(first_layer) * mask, self.heads).to(self.shift.dtype)

    def _normalised(self, heads: Tensor, moments: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        centre, variance = moments
        mean, log_variance = ((heads - centre) * (variance + self.eps).rsqrt() + self.shift).chunk(2, -1)
        return mean, log_variance


def latent_sample(mean: Tensor, log_variance: Tensor, noise: Noise) -> Tensor:
    # A view or an outlier can lie far outside the batch's statistics, where exp would overflow.
    deviation = (log_variance / 2).clamp_max(20).exp()
    return (mean + deviation * noise.normal) * noise.sample
