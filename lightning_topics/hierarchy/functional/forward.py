"""Neural NCPD's forward pass and loss, from Gram matrices alone.

A step is a few hundred tiny operations, so their number sets its time. Hence every mode and start is one
batch of `torch.bmm`, of length modes × starts, with the starts of a mode together.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

from lightning_topics.hierarchy.functional.masked import MaskedTensor, energy
from lightning_topics.hierarchy.functional.nnls import nnls_gram
from lightning_topics.hierarchy.functional.tensors import DataTensor, product


def gram_matrices(flat: Sequence[Tensor], rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """A¹ᵀA¹ (batch, r₁, r₁) and A¹ᵀX (batch, r₁, r), from each X (size, r) and A¹ᵀ (starts, r₁, size)."""
    return _Grams.apply(flat, *rows)


class _Grams(torch.autograd.Function):
    """Autograd would pass over a long mode's rows five times for this gradient; two are enough."""

    @staticmethod
    def forward(ctx: Any, flat: Sequence[Tensor], *rows: Tensor) -> tuple[Tensor, Tensor]:
        ctx.flat = flat
        ctx.save_for_backward(*rows)
        crosses = [mode.flatten(0, 1).mm(factor) for mode, factor in zip(rows, flat, strict=True)]
        return torch.cat([mode.bmm(mode.mT) for mode in rows]), torch.cat(crosses).view(
            -1, rows[0].shape[1], flat[0].shape[1]
        )

    @staticmethod
    def backward(ctx: Any, by_gram: Tensor, by_cross: Tensor) -> tuple[Tensor | None, ...]:
        modes = len(ctx.flat)
        parts = ctx.saved_tensors, ctx.flat, (by_gram + by_gram.mT).chunk(modes), by_cross.chunk(modes)
        return None, *(
            cross.flatten(0, 1).mm(factor.T).view_as(rows).baddbmm_(gram, rows)
            for rows, factor, gram, cross in zip(*parts, strict=True)
        )


def nnls_chain(gram: Tensor, cross: Tensor, links: Sequence[Tensor]) -> list[Tensor]:
    """Sˡ = argmin over S ≥ 0 of ‖Sˡ⁻¹ − AˡS‖ for l = 1, 2, …, where `links` holds A², A³, …"""
    weights = [nnls_gram(gram, cross)]
    for link in links:
        transposed = link.mT
        weights.append(nnls_gram(transposed.bmm(link), transposed.bmm(weights[-1])))
    return weights


def link_products(links: Sequence[Tensor]) -> list[Tensor]:
    """A², A²A³, …: each later level's loadings as combinations of A¹'s columns."""
    return list(accumulate(links, torch.matmul))


def mixing_matrices(links: Sequence[Tensor], weights: Sequence[Tensor]) -> list[Tensor]:
    """S¹, A²S², A²A³S³, …: each level's components as combinations of A¹'s columns."""
    return [weights[0], *map(torch.bmm, link_products(links), weights[1:])]


def explained(tensor: DataTensor, rows: Sequence[Tensor], gram: Tensor, mixing: Sequence[Tensor]) -> Tensor:
    """Σₗ (1 − ‖X − ⟦A₁¹C₁ˡ, …, Aₘ¹Cₘˡ⟧‖² / ‖X‖²) for each start, from each level's C (batch, r₁, r).

    The norms are over the observed entries.
    """
    levels, rank = len(mixing), mixing[0].shape[-1]
    together = torch.cat(list(mixing), -1)
    transposed = together.mT
    inner = tensor.inner(rows, transposed.chunk(len(rows)))
    if isinstance(tensor, MaskedTensor):
        by_mode = zip(transposed.chunk(len(rows)), rows, strict=True)
        components = [own.bmm(mode).view(-1, rank, mode.shape[-1]).mT for own, mode in by_mode]
        return energy(tensor, components).view(-1, levels).sum(1).sub(inner, alpha=2) / -tensor.squared_norm
    overlaps = product(transposed.bmm(gram.bmm(together)).chunk(len(rows)))
    within_levels = overlaps.view(-1, levels, rank, levels, rank).diagonal(dim1=1, dim2=3)
    return within_levels.sum((1, 2, 3)).sub(inner, alpha=2) / -tensor.squared_norm


def volume(gram: Tensor) -> Tensor:
    """log det(cosines + 0.1 I) of the columns with this Gram matrix (…, k, k): small for a narrow cone."""
    return _Volume.apply(gram)


class _Volume(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, gram: Tensor) -> Tensor:
        scale = gram.diagonal(dim1=-2, dim2=-1).clamp_min(1e-12).rsqrt()
        scales = scale.unsqueeze(-1) * scale.unsqueeze(-2)
        padded = gram * scales
        padded.diagonal(dim1=-2, dim2=-1).fill_(1.1)
        ctx.save_for_backward(padded, scales)
        return torch.linalg.slogdet(padded).logabsdet

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Tensor:
        # The value is log det(G + 0.1 diag G) − Σ log Gⱼⱼ.
        padded, scales = ctx.saved_tensors
        inverse = torch.linalg.inv_ex(padded).inverse
        inverse.diagonal(dim1=-2, dim2=-1).mul_(1.1).sub_(1)
        return inverse * scales * upstream[..., None, None]
