"""A tensor flattened to a matrix, for the baselines that factorise one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.hierarchy.functional.greedy import hntf_levels
from lightning_topics.hierarchy.functional.levels import Level, column_norms
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import Contractible, product, ravel


def refuse_holes(observed: Observed) -> None:
    if not observed.complete:
        raise InputError(
            "StandardHNMF and NeuralNMF need a complete tensor. This one has missing or held-out entries. "
            "NeuralNCPD, StandardNCPD, StandardHNCPD and HNTF can take it."
        )


def used_columns(values: Tensor, mode: int) -> Tensor:
    """The places of the columns of X₍ₘ₎ that hold entries, in order. Empty ones need no weights."""
    if values.is_sparse:
        return ravel(values, _others(values.ndim, mode)).unique()
    return values.any(mode).flatten().nonzero().squeeze(1)


def unfold(values: Tensor, mode: int, columns: Tensor) -> Tensor:
    """Those columns of X₍ₘ₎, dense or sparse like X."""
    if not values.is_sparse:
        return values.movedim(mode, 0).flatten(1)[:, columns]
    places = ravel(values, _others(values.ndim, mode))
    kept = torch.isin(places, columns)
    indices = torch.stack([values.indices()[mode][kept], torch.searchsorted(columns, places[kept])])
    shape = (values.shape[mode], len(columns))
    return torch.sparse_coo_tensor(indices, values.values()[kept], shape, check_invariants=False).coalesce()


def cross_product(basis: Tensor, matrix: Contractible) -> Tensor:
    """AᵀX (starts, rank, columns) for A (starts, rows, rank), differentiable in A."""
    return _Cross.apply(basis, matrix)


class _Cross(torch.autograd.Function):
    """A matrix's two MTTKRPs are XᵀA and X B."""

    @staticmethod
    def forward(ctx: Any, basis: Tensor, matrix: Contractible) -> Tensor:
        ctx.matrix = matrix
        ctx.save_for_backward(basis)
        unused = basis.new_zeros(len(basis), matrix.shape[1], basis.shape[2])
        return next(result for mode, result in matrix.sweep([basis, unused]) if mode == 1).mT

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None]:
        sweep = ctx.matrix.sweep([*ctx.saved_tensors, upstream.mT])
        return next(result for mode, result in sweep if mode == 0), None


def matrix_levels(chain: Sequence[Tensor], weights: Sequence[Tensor]) -> list[Level]:
    """X ≈ A⁰…AˡSˡ as levels of two modes, which nest as HNTF's do."""
    return hntf_levels([[basis, rows.T] for basis, rows in zip(chain, weights, strict=True)], 0)


@dataclass(frozen=True)
class FoldedLevel(Level):
    """A level of a matrix factorisation, seen as a tensor again.

    Only the unfolded mode has a true factor. The others' are sums of the weights over the remaining modes,
    and the core is the weights themselves: full length along every mode but the unfolded one.
    """

    mode: int
    columns: Tensor
    weights: Tensor

    @staticmethod
    def of(matrix: Level, shape: Sequence[int], mode: int, columns: Tensor) -> "FoldedLevel":
        loadings, spread = matrix.factors
        weights = matrix.core() @ spread.T
        sizes = [shape[other] for other in _others(len(shape), mode)]
        sums = [
            weights.new_zeros(size, len(weights)).index_add_(0, index, weights.T)
            for size, index in zip(sizes, torch.unravel_index(columns, sizes), strict=True)
        ]
        factors = [summed / column_norms(summed) for summed in sums]
        mass = weights.sum(1) / product([factor.sum(0) for factor in factors]).clamp_min(1e-100)
        factors.insert(mode, loadings)
        mixing = [mass.diag(), *Level.cp(factors).mixing[1:]]
        parents = [[matrices[0]] * len(shape) for matrices in matrix.parents]
        return FoldedLevel(factors, mixing, parents, mode, columns, weights)

    def core_shape(self) -> tuple[int, ...]:
        return tuple(factor.shape[mode == self.mode] for mode, factor in enumerate(self.factors))

    def core(self) -> Tensor:
        return self._folded(self.weights)

    def dense(self) -> Tensor:
        return self._folded(self.factors[self.mode] @ self.weights)

    def project(self, observed: Observed, mode: int) -> Tensor:
        if mode != self.mode:
            raise InputError(
                f"This model has a factor only for mode {self.mode}, so it cannot project mode {mode}."
            )
        refuse_holes(observed)
        matrix = Level.cp([self.factors[mode], self.weights.T])
        return matrix.project(Observed.of(unfold(observed.values, mode, self.columns.cpu())), 0)

    def _folded(self, rows: Tensor) -> Tensor:
        sizes = [len(self.factors[other]) for other in _others(len(self.factors), self.mode)]
        whole = rows.new_zeros(len(rows), math.prod(sizes)).index_copy_(1, self.columns, rows)
        return whole.view(-1, *sizes).movedim(0, self.mode).contiguous()


def _others(modes: int, mode: int) -> list[int]:
    return [other for other in range(modes) if other != mode]
