"""Nonnegative CP decomposition by hierarchical alternating least squares, many starts as one batch."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from lightning_topics.hierarchy.functional.masked import MaskedTensor, by_phase, in_order, times_grams
from lightning_topics.hierarchy.functional.tensors import Contractible, Measured, product

# Keeps a column alive when an update would empty it. Columns have norms near 1.
_FLOOR = 1e-10
# Any ω below 2 lowers the loss. Going past the minimum crosses shallow valleys in fewer sweeps, so that a
# fresh rival can overtake a leader that has settled in a poor one.
_OVERSHOOT = 1.5
# The next two apply to a tensor with holes, as fractions of the Gram matrix that it would have without them.
# What a component puts in the holes is penalised by at most this much.
_HIGHEST_PRICE = 0.1
# This ridge keeps an entry finite where its row's observed cells say nothing of that component.
_RIDGE = 1e-5


def without_floor(factor: Tensor) -> Tensor:
    """Exact zeros where HALS held entries just above zero, as in an empty slice."""
    return factor.where(factor > 100 * _FLOOR, 0.0)


def random_factors(
    tensor: Measured, rank: int, starts: int, generator: torch.Generator, like: Tensor
) -> list[Tensor]:
    """Peaked factors, the same on any device and in any dtype. Flat ones would all chase one component."""
    length = (tensor.squared_norm**0.5 / rank) ** (1 / len(tensor.shape))
    draws = [
        torch.rand(starts, rank, size, generator=generator, dtype=torch.float32) ** 4 for size in tensor.shape
    ]
    return [(draw * length / draw.norm(dim=-1, keepdim=True).clamp_min(1e-20)).to(like).mT for draw in draws]


def hals(
    tensor: Contractible, factors: Sequence[Tensor], sweeps: int, tolerance: float
) -> tuple[list[Tensor], Tensor]:
    """Improve (starts, size, rank) factors. Returns them, and each start's squared relative error.

    Column j's update is aⱼ ← max(0, aⱼ + ω (Mⱼ − A Gⱼ) / Gⱼⱼ), with the MTTKRP M and the other modes' Gram
    product G. It stops once a sweep adds under a fraction `tolerance` to what any start explains.
    """
    factors = [factor.mT.clone(memory_format=torch.contiguous_format).mT for factor in factors]
    losses = torch.ones_like(factors[0][:, 0, 0])
    before = losses + torch.inf
    for sweep in range(1, sweeps + 1):
        # The first sweep is too far from a minimum to overshoot, and the last should land on it.
        overshoot = 1.0 if sweep in (1, sweeps) else _OVERSHOOT
        if isinstance(tensor, MaskedTensor):
            factor, gram, mttkrp = _masked_sweep(tensor, factors, overshoot, losses.min())
        else:
            factor, gram, mttkrp = _sweep(tensor, factors, overshoot)
        if sweep % 5 == 0 or sweep in (1, sweeps):
            gain = (factor * (2 * mttkrp - times_grams(factor, gram))).sum((1, 2))
            losses = 1 - gain.double() / tensor.squared_norm
        if sweep == sweeps:
            break
        if sweep % 5 == 0:
            if (before - losses).max() < 5 * tolerance * (1 - losses.min()).clamp_min(0.01):
                sweeps = sweep + 1
            before = losses
        if sweep % 5 == 1:
            factors = balanced(factors)
    return balanced(factors), losses


def _sweep(tensor: Contractible, factors: list[Tensor], overshoot: float) -> tuple[Tensor, Tensor, Tensor]:
    """Update each factor in place. Returns the last one, with its G (starts, 1, rank, rank) and its M."""
    grams = [factor.mT @ factor for factor in factors]
    for place, (mode, mttkrp) in enumerate(tensor.sweep(factors), start=1):
        gram = product(grams, without=mode)
        _update(factors[mode].mT, gram, mttkrp.mT, overshoot)
        if place < len(factors):
            grams[mode] = factors[mode].mT @ factors[mode]
    return factors[mode], gram.unsqueeze(1), mttkrp


def _masked_sweep(
    tensor: MaskedTensor, factors: list[Tensor], overshoot: float, loss: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """As `_sweep`, where each row has its own G.

    A spare component can fit a few noisy entries by growing huge in the holes. So what it puts there has a
    slight price, which follows the noise and the unknowns for each observed entry. An exact fit pays none.
    """
    unknowns = factors[0].shape[-1] * sum(tensor.shape)
    price = (loss * (unknowns / math.prod(tensor.shape))).clamp(0, _HIGHEST_PRICE * tensor.density)
    for (mode, mttkrp), (_, grams) in zip(tensor.sweep(factors), tensor.row_grams(factors), strict=True):
        whole = product([factor.square().sum(1) for factor in factors], without=mode).unsqueeze(1)
        seen = grams.diagonal(dim1=-2, dim2=-1)
        seen += price * (whole - seen) + _RIDGE * tensor.density * whole
        rows, targets = (by_phase(part, grams.shape[1]) for part in (factors[mode], mttkrp))
        rows = rows.mT.clone(memory_format=torch.contiguous_format)
        _update(rows.flatten(0, 1), grams.flatten(0, 1), targets.mT.flatten(0, 1), overshoot)
        factors[mode].copy_(in_order(rows.mT, mttkrp.shape[1]))
    return factors[mode], grams, mttkrp


def balanced(factors: Sequence[Tensor]) -> list[Tensor]:
    """The same CP model, with each component's norm equal in every mode."""
    norms = torch.stack([factor.norm(dim=-2, keepdim=True) for factor in factors]).clamp_min(_FLOOR)
    scales = norms.log().mean(0).exp() / norms
    return [factor * scale for factor, scale in zip(factors, scales, strict=True)]


def _update(rows: Tensor, gram: Tensor, mttkrp: Tensor, overshoot: float) -> None:
    """One pass over the components, in place. `rows` and `mttkrp` are (starts, rank, size)."""
    diagonal = gram.diagonal(dim1=-2, dim2=-1).unsqueeze(-1).clamp_min(torch.finfo(gram.dtype).tiny ** 0.5)
    diagonal /= overshoot
    coupling = gram / -diagonal
    coupling.diagonal(dim1=-2, dim2=-1).fill_(1 - overshoot)
    targets = torch.div(mttkrp, diagonal, out=torch.empty_like(rows))
    for row, target, others in zip(
        *(part.unsqueeze(2).unbind(1) for part in (rows, targets, coupling)), strict=True
    ):
        torch.clamp_min(torch.baddbmm(target, others, rows), _FLOOR, out=row)
