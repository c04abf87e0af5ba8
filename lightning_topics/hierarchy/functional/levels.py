"""One level of a fitted hierarchy: a Tucker model whose core is a CP tensor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from lightning_topics.hierarchy.functional.forward import link_products
from lightning_topics.hierarchy.functional.masked import MaskedTensor, by_phase, energy, in_order, laid_out
from lightning_topics.hierarchy.functional.nnls import nnls_gram
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import DataTensor, lay_out, product

_TINY = 1e-100


@dataclass(frozen=True)
class Level:
    """X̂ = ⟦F₁C₁, …, FₘCₘ⟧, in float64.

    Attributes:
        factors: each mode's F, (size, rank).
        mixing: each mode's C, (rank, components).
        parents: for each finer level, each mode's child-to-parent weights, (that level's rank, rank),
            as they are between columns of unit norm.
    """

    factors: list[Tensor]
    mixing: list[Tensor]
    parents: list[list[Tensor]]

    @staticmethod
    def cp(factors: Sequence[Tensor], parents: Sequence[list[Tensor]] = ()) -> "Level":
        identity = torch.eye(factors[0].shape[1], dtype=factors[0].dtype, device=factors[0].device)
        return Level(list(factors), [identity] * len(factors), list(parents))

    def core_shape(self) -> tuple[int, ...]:
        return tuple(len(mixing) for mixing in self.mixing)

    def core(self) -> Tensor:
        return cp_to_dense(self.mixing)

    def components(self) -> list[Tensor]:
        """Each mode's FC, so that X̂ is their CP tensor."""
        return [factor @ mixing for factor, mixing in zip(self.factors, self.mixing, strict=True)]

    def dense(self) -> Tensor:
        return cp_to_dense(self.components())

    def relative_error(self, tensor: DataTensor) -> float:
        """‖X − X̂‖ / ‖X‖ over the observed entries, without forming X̂."""
        inner = tensor.inner([f.T[None] for f in self.factors], [c.T[None] for c in self.mixing])
        squared_norm = energy(tensor, [factor[None] for factor in self.components()])
        return math.sqrt(max(1 + float(squared_norm - 2 * inner) / tensor.squared_norm, 0.0))

    def project(self, observed: Observed, mode: int) -> Tensor:
        """argmin over F ≥ 0 of ‖X − X̂‖ on the observed entries, with F (new indices, rank) as that factor."""
        mixing, size = self.mixing[mode], observed.shape[mode]
        if not observed.norm:
            return mixing.new_zeros(size, len(mixing))
        components = [factor[None] for factor in self.components()]
        components[mode] = mixing.new_zeros(1, size, mixing.shape[1])
        tensor = laid_out(observed, observed.norm, partial(lay_out, like=mixing))
        if isinstance(tensor, MaskedTensor):
            grams = next(result for place, result in tensor.row_grams(components) if place == mode)
        else:
            grams = product([factor.mT @ factor for factor in components], without=mode).unsqueeze(1)
        mttkrp = next(result for place, result in tensor.sweep(components) if place == mode)
        rows = nnls_gram(mixing @ grams @ mixing.T, mixing @ by_phase(mttkrp, grams.shape[1]).mT).mT
        return observed.norm * in_order(rows, size)[0].abs()  # or a file would show "-0.0"

    def profiles(self, anchor: int) -> list[Tensor]:
        """For each mode (size, rank): the part of X̂ that column j of mode `anchor` carries, summed over the
        other modes. Unlike a factor's column, this counts the core's entries off the diagonal."""
        sums = [factor.sum(0) @ mixing for factor, mixing in zip(self.factors, self.mixing, strict=True)]
        carried = self.factors[anchor].sum(0).unsqueeze(1) * self.mixing[anchor]
        sums[anchor] = torch.ones_like(sums[anchor])
        return [
            factor * (mixing @ product(sums))
            if mode == anchor
            else factor @ (mixing * product(sums, without=mode)) @ carried.T
            for mode, (factor, mixing) in enumerate(zip(self.factors, self.mixing, strict=True))
        ]


def chained_levels(
    flat: Sequence[Tensor], chains: Sequence[Sequence[Tensor]], weights: Sequence[Sequence[Tensor]]
) -> list[Level]:
    """The levels of a hierarchical NCPD, from each mode's X, its A¹, A², … and its S¹, S², …"""
    levels = [Level.cp(flat)]
    for depth in range(1, len(chains[0]) + 1):
        factors = [link_products(chain[:depth])[-1] for chain in chains]
        mixing = [mode[depth - 1] for mode in weights]
        norms = [column_norms(factor) for factor in factors]
        parents = [[matrix.T * norm for matrix, norm in zip(mixing, norms, strict=True)]]
        for finer in range(1, depth):
            links = [link_products(chain[finer:depth])[-1] for chain in chains]
            parents.append([link / norm for link, norm in zip(links, norms, strict=True)])
        levels.append(Level(factors, mixing, parents))
    return levels


def arranged(levels: Sequence[Level], anchor: int) -> list[Level]:
    """The same approximations with unit columns, matched across modes, the largest topic first."""
    result, orders = [], []
    for level in levels:
        norms = [column_norms(factor) for factor in level.factors]
        factors = [factor / norm for factor, norm in zip(level.factors, norms, strict=True)]
        mixing = [matrix * norm[:, None] for matrix, norm in zip(level.mixing, norms, strict=True)]
        by_size = level.profiles(anchor)[anchor].sum(0).argsort(descending=True, stable=True).cpu()
        orders.append([order[by_size] for order in matched_columns(mixing, anchor)])
        parents = [
            [
                summing_to_one(matrix, 1)[children][:, order]
                for matrix, children, order in zip(matrices, orders[finer], orders[-1], strict=True)
            ]
            for finer, matrices in enumerate(level.parents)
        ]
        result.append(
            Level(
                [factor[:, order] for factor, order in zip(factors, orders[-1], strict=True)],
                [matrix[order] for matrix, order in zip(mixing, orders[-1], strict=True)],
                parents,
            )
        )
    return result


def matched_columns(mixing: Sequence[Tensor], anchor: int) -> list[Tensor]:
    """Each mode's order of columns that puts most weight on the core's diagonal. `anchor` keeps its own."""

    def assign(agreement: Tensor) -> Tensor:
        return torch.from_numpy(linear_sum_assignment(agreement.cpu().numpy(), maximize=True)[1])

    sums = [matrix.sum(0) for matrix in mixing]
    orders = [torch.arange(len(matrix)) for matrix in mixing]
    others = [mode for mode in range(len(mixing)) if mode != anchor]
    for mode in others:  # first against the anchor alone, through the core summed over the remaining modes
        rest = [sums[other] for other in others if other != mode]
        orders[mode] = assign(product([mixing[anchor], *rest]) @ mixing[mode].T)
    for mode in others * 3:
        rows = [matrix[order] for matrix, order in zip(mixing, orders, strict=True)]
        orders[mode] = assign(product(rows, without=mode) @ mixing[mode].T)
    return orders


def cp_to_dense(factors: Sequence[Tensor]) -> Tensor:
    """⟦F₁, …, Fₘ⟧ from (size, rank) factors."""
    long = max(range(len(factors)), key=lambda mode: len(factors[mode]))
    rest, *others = (factor for mode, factor in enumerate(factors) if mode != long)
    for factor in others:
        rest = rest.unsqueeze(-2) * factor
    return (rest @ factors[long].T).movedim(-1, long).contiguous()


def column_norms(factor: Tensor) -> Tensor:
    return factor.norm(dim=-2).clamp_min(_TINY)


def summing_to_one(weights: Tensor, dim: int) -> Tensor:
    """Weights that sum to 1 along `dim`. A line of zeros stays zeros."""
    return weights / weights.sum(dim, keepdim=True).clamp_min(_TINY)
