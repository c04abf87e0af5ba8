"""CP algebra on a tensor with holes.

With holes, row i of a factor has a Gram matrix of its own: Γᵢ = Σ W[i, j, k] (bⱼ ∘ cₖ)(bⱼ ∘ cₖ)ᵀ. That is the
MTTKRP of the mask W with factors whose columns are the products of two columns. So a mask is contracted like
any other tensor, and the model is never formed. Rows that the mask's tile repeats share their Γ.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import DataTensor, longest_mode, product

LayOut = Callable[[Tensor, float, int], DataTensor]
"""From values, the scale that divides them, and the mode that a sweep ends with."""


def laid_out(observed: Observed, scale: float, lay_out: LayOut) -> DataTensor:
    """The observed entries, divided by `scale`."""
    if observed.complete:
        return lay_out(observed.values, scale, longest_mode(observed.shape))
    return MaskedTensor(observed, scale, lay_out)


class MaskedTensor:
    """W ∘ X, which contracts like any tensor, and W."""

    def __init__(self, observed: Observed, scale: float, lay_out: LayOut) -> None:
        long = longest_mode(observed.shape)
        self._values = lay_out(observed.values, scale, long)
        self.shape, self.squared_norm = self._values.shape, self._values.squared_norm
        terms = [observed.tile, *([] if observed.listed is None else [observed.listed])]
        self._terms = [lay_out(term, 1, long) for term in terms]
        self.density = sum(float(term.sum()) / term.numel() for term in terms)

    def sweep(self, factors: list[Tensor]) -> Iterator[tuple[int, Tensor]]:
        return self._values.sweep(factors)

    def inner(self, rows: Sequence[Tensor], mixing: Sequence[Tensor]) -> Tensor:
        return self._values.inner(rows, mixing)

    def row_grams(self, factors: list[Tensor]) -> Iterator[tuple[int, Tensor]]:
        """Each mode, in the order of `sweep`, with Γ (starts, period, rank, rank) for its rows `by_phase`.

        The caller may replace that mode's factor in the list before it asks for the next.
        """
        rank, device = factors[0].shape[-1], factors[0].device
        first, second = torch.triu_indices(rank, rank, device=device)
        upper = first * rank + second
        mirrored = upper.new_empty(rank, rank)
        mirrored[first, second] = mirrored[second, first] = torch.arange(len(upper), device=device)

        def pairs(mode: int, term: DataTensor) -> Tensor:
            if term.shape[mode] == self.shape[mode]:
                rows = factors[mode].mT
                return (rows.index_select(1, first) * rows.index_select(1, second)).mT
            rows = by_phase(factors[mode], term.shape[mode])
            return (rows.mT @ rows).flatten(2).mT.index_select(1, upper).mT

        for mode, grams in self._sweep_mask(pairs):
            yield mode, grams.mT.index_select(1, mirrored.flatten()).mT.unflatten(2, (rank, rank))

    def row_sums(self, factors: list[Tensor]) -> Iterator[tuple[int, Tensor]]:
        """As `sweep`, of the mask: Σ W[i, j, k] bⱼ ∘ cₖ for each row i."""

        def folded(mode: int, term: DataTensor) -> Tensor:
            return by_phase(factors[mode], term.shape[mode]).sum(2)

        for mode, sums in self._sweep_mask(folded):
            yield mode, _repeated_rows(sums, self.shape[mode])

    def _sweep_mask(self, columns: Callable[[int, DataTensor], Tensor]) -> Iterator[tuple[int, Tensor]]:
        """Each mode with W's MTTKRP. `columns` gives a mode's factor, folded to the size of a term of W."""
        tables = [[columns(mode, term) for mode in range(len(self.shape))] for term in self._terms]
        sweeps = [term.sweep(table) for term, table in zip(self._terms, tables, strict=True)]
        for place, ((mode, result), *listed) in enumerate(zip(*sweeps, strict=True), start=1):
            for _, own in listed:
                result = own + _repeated_rows(result, own.shape[1])
            yield mode, result
            if place < len(self.shape):
                for term, table in zip(self._terms, tables, strict=True):
                    table[mode] = columns(mode, term)


def _repeated_rows(rows: Tensor, size: int) -> Tensor:
    """(starts, period, width) as (starts, size, width)."""
    return rows[:, torch.arange(size, device=rows.device) % rows.shape[1]]


class _Energy(torch.autograd.Function):
    """In any one mode the energy is Σᵢ fᵢᵀ Γᵢ fᵢ, so its gradient there is 2 Γᵢ fᵢ."""

    @staticmethod
    def forward(ctx: Any, tensor: MaskedTensor, *factors: Tensor) -> Tensor:
        halves = {mode: times_grams(factors[mode], grams) for mode, grams in tensor.row_grams(list(factors))}
        ctx.save_for_backward(*(halves[mode] for mode in range(len(factors))))
        return (halves[0] * factors[0]).sum((1, 2))

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        twice = 2 * upstream.view(-1, 1, 1)
        return None, *(half * twice for half in ctx.saved_tensors)


def energy(tensor: DataTensor, factors: Sequence[Tensor]) -> Tensor:
    """‖⟦F₁, …, Fₘ⟧‖² over the observed cells, for each start. Differentiable in the factors."""
    if isinstance(tensor, MaskedTensor):
        return _Energy.apply(tensor, *factors)
    return product([factor.mT @ factor for factor in factors]).sum((1, 2))


def times_grams(factor: Tensor, grams: Tensor) -> Tensor:
    """Each row of (starts, size, rank) times its own Γ."""
    return in_order(by_phase(factor, grams.shape[1]) @ grams, factor.shape[1])


def by_phase(factor: Tensor, period: int) -> Tensor:
    """(starts, size, rank) as (starts, period, repeats, rank): row i joins phase i mod period, padded."""
    if short := -factor.shape[1] % period:
        factor = pad(factor, (0, 0, 0, short))
    return factor.unflatten(1, (-1, period)).transpose(1, 2)


def in_order(phases: Tensor, size: int) -> Tensor:
    """Undo `by_phase`."""
    return phases.transpose(1, 2).flatten(1, 2)[:, :size]
