"""The terms of a neural topic model's loss."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.topics import relevance

_MOST_LOGITS = 2**25  # held at once


def word_log_probs(proportions: Tensor, weights: Tensor, bias: Tensor, documents: Documents) -> Tensor:
    """log softmax(zW + b) at the documents' non-zeros.

    (documents, topics), (topics, words), (words,) → (non-zeros,).
    """
    if len(proportions) * weights.shape[1] > _MOST_LOGITS:
        return _chunked_log_probs(proportions, weights, bias, documents)
    entries = documents.owners * weights.shape[1] + documents.words
    return _LogSoftmaxAtEntries.apply(proportions, weights, bias, entries, documents.owners)


def _chunked_log_probs(proportions: Tensor, weights: Tensor, bias: Tensor, documents: Documents) -> Tensor:
    """For a huge vocabulary: a few documents' logits at a time, computed again on the way back."""

    def normalisers(z: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
        return torch.addmm(bias, z, weights).logsumexp(1)

    parts = [
        checkpoint(normalisers, z, weights, bias, use_reentrant=False, preserve_rng_state=False)
        for z in proportions.split(max(_MOST_LOGITS // weights.shape[1], 1))
    ]
    owners, words = documents.owners, documents.words
    return (proportions[owners] * weights.T[words]).sum(1) + bias[words] - torch.cat(parts)[owners]


class _LogSoftmaxAtEntries(torch.autograd.Function):
    """Autograd would fill three more (documents, words) matrices on the way back; this fills one."""

    @staticmethod
    def forward(
        ctx: Any, z: Tensor, weights: Tensor, bias: Tensor, entries: Tensor, owners: Tensor
    ) -> Tensor:
        log_probs = z @ weights
        torch.log_softmax(log_probs.add_(bias), 1, out=log_probs)
        ctx.save_for_backward(z, weights, log_probs, entries, owners)
        return log_probs.view(-1)[entries]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        z, weights, log_probs, entries, owners = ctx.saved_tensors
        totals = grad.new_zeros(len(z)).index_add_(0, owners, grad)
        slopes = log_probs.exp().mul_(-totals[:, None])
        slopes.view(-1).index_add_(0, entries, grad)
        return (
            slopes @ weights.T,
            z.T @ slopes,
            slopes.sum(0) if ctx.needs_input_grad[2] else None,
            None,
            None,
        )


def fold_batch_norm(proportions: Tensor, weights: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    """z′ and W′ such that z′W′ is the batch-normalised zW + b, without forming zW.

    Word w's variance over the batch is W_wᵀ C W_w, where C is the (topics, topics) covariance of z.
    """
    centred = proportions - proportions.mean(0)
    covariance = centred.T @ centred / len(centred)
    variance = ((covariance @ weights) * weights).sum(0).clamp_min(0)
    return centred, weights * (variance + eps).rsqrt()


def laplace_variance(num_topics: int, alpha: float) -> float:
    """The variance of the zero-mean logistic normal that approximates a symmetric Dirichlet(α)."""
    num_topics = max(num_topics, 2)  # one topic's variance would be 0, though its z is always 1
    return (1 - 2 / num_topics) / alpha + 1 / (num_topics * alpha)


def gaussian_kl(mean: Tensor, log_variance: Tensor, prior_variance: float) -> Tensor:
    """KL(N(mean, variance) ‖ N(0, prior_variance · I)): (documents, topics) → (documents,)."""
    spread = (log_variance.exp() + mean.square()) / prior_variance
    return 0.5 * (spread - 1 + math.log(prior_variance) - log_variance).sum(1)


def contrastive_loss(positive: Tensor, negative: Tensor, beta: float) -> Tensor:
    """Eq. 6's −log(e^{s⁺} / (e^{s⁺} + β e^{s⁻})) = softplus(s⁻ − s⁺ + log β), for similarities s."""
    return F.softplus(negative - positive + math.log(beta))


def symmetric_info_nce(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """Each of the (documents, width) unit vectors must pick its own partner among all on the other side.

    With s = first · secondᵀ / temperature, it is (log Σ_j e^{s_ij} + log Σ_j e^{s_ji}) / 2 − s_ii.
    """
    with torch.autocast(first.device.type, enabled=False):
        first = first / temperature
        return _BothNormalisers.apply(first, second, 1 / temperature) - (first * second).sum(1)


class _BothNormalisers(torch.autograd.Function):
    """Autograd would fill eight (documents, documents) matrices; this fills two."""

    @staticmethod
    def forward(ctx: Any, first: Tensor, second: Tensor, highest: float) -> Tensor:
        # No odds pass `highest`, so one exponential serves both directions.
        terms = (first @ second.T).sub_(highest).clamp_min_(-80).exp_()
        rows, columns = terms.sum(1), terms.sum(0)
        ctx.save_for_backward(first, second, terms, rows, columns)
        return (rows.log() + columns.log()) / 2 + highest

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        first, second, terms, rows, columns = ctx.saved_tensors
        slopes = ((grad / rows / 2)[:, None] + grad / columns / 2).mul_(terms)
        return slopes @ second, slopes.T @ first, None


def overlap_penalty(weights: Tensor, background: Tensor, leading: int = 30) -> Tensor:
    """How much the topics share their leading words: 0 when none is shared.

    With r the positive part of each topic's relevance, the mean over topics k of the sum over l ≠ k of
    (Σ r_k r_l / ‖r_k‖‖r_l‖)², where the sum and the norm of r_k run over k's `leading` words. The choice
    of those words and each topic's normaliser carry no gradient, so the backward pass stays small.
    """
    topics, words = weights.shape
    with torch.no_grad():
        log_probs = (weights + background).log_softmax(1)
        log_normaliser = weights[:, :1] + background[0] - log_probs[:, :1]
        columns = relevance(log_probs, background).topk(min(leading, words), sorted=False).indices.flatten()
    log_probs = weights.index_select(1, columns) + background[columns] - log_normaliser
    scores = relevance(log_probs, background[columns]).clamp_min(0).view(topics, topics, -1)
    own = scores.diagonal().T  # scores[l, k] is topic l at topic k's words
    norms = (own.square().sum(1) + 1e-12).sqrt()
    cosines = (scores * own).sum(2) / (norms[:, None] * norms)
    return (cosines.square().sum() - cosines.diagonal().square().sum()) / topics


def mixture_log_probs(proportions: Tensor, weights: Tensor, bias: Tensor, documents: Documents) -> Tensor:
    """log Σ_k z_k softmax(W_k + b) at the documents' non-zeros. The shapes are those of `word_log_probs`."""
    topics = (weights + bias).softmax(1).T.contiguous()
    mixed = F.embedding(documents.owners, proportions) * F.embedding(documents.words, topics)
    return mixed.sum(1).clamp_min(1e-30).log()


def diffusion_mmd(first: Tensor, second: Tensor, time: float) -> Tensor:
    """Unbiased squared MMD of two (samples, topics) sets on the simplex, under exp(−arccos²(Σ√(ab)) / t)."""

    def kernel(left: Tensor, right: Tensor) -> Tensor:
        # The bounds keep the slopes of the root and of arccos finite.
        overlap = left.clamp_min(1e-12).sqrt() @ right.clamp_min(1e-12).sqrt().T
        return (-overlap.clamp_max(1 - 1e-6).arccos().square() / time).exp()

    def within(samples: Tensor) -> Tensor:
        values = kernel(samples, samples)
        return (values.sum() - values.trace()) / max(len(samples) * (len(samples) - 1), 1)

    with torch.autocast(first.device.type, enabled=False):
        return within(first) + within(second) - 2 * kernel(first, second).mean()


def reverse_gradient(values: Tensor) -> Tensor:
    """The same values, through which gradients flow with the opposite sign."""
    return 2 * values.detach() - values
