"""A tensor laid out for a Poisson fit, whose cost follows the non-zeros.

The deviance of rates X̂ is Σ x log(x / x̂) − x + x̂ over the observed cells. Only the non-zeros have a
logarithm, and the sum of the rates is a product of the factors' column sums, so no zero is ever visited.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from lightning_topics.hierarchy.functional.masked import MaskedTensor
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import DataTensor, SparseRows, longest_mode, product

# Non-zeros handled at once. Working memory follows this number, not the tensor's size.
_BLOCK_ENTRIES = 2**12
# The deviance of a constant tensor from its mean is zero, so it counts as this much of the tensor's sum.
_LEAST_BASELINE = 1e-3


class _Block(NamedTuple):
    """Some non-zeros. For each mode: their indices, the distinct ones, and the sum over each of those."""

    values: Tensor
    indices: Tensor
    distinct: list[Tensor]
    sums: list[SparseRows]

    @staticmethod
    def of(values: Tensor, indices: Tensor) -> "_Block":
        distinct, sums = [], []
        for mode in indices:
            ordered, order = mode.sort(stable=True)
            rows, sizes = ordered.unique_consecutive(return_counts=True)
            distinct.append(rows)
            sums.append(SparseRows(order.int(), (sizes.cumsum(0) - sizes).int(), None))
        return _Block(values.unsqueeze(1), indices.int(), distinct, sums)


class Counts:
    """One of `parts` parts of the non-zeros of observed / scale. `add_up` sums a value over the parts.

    Factors are (starts, size, rank), as for the other layouts.

    Attributes:
        entries: the number of non-zeros.
        total: their sum.
        mean: that sum over the number of observed cells.
        baseline: the deviance of that mean as the rate of every cell.
        density: the part of the cells that is observed.
    """

    def __init__(
        self,
        observed: Observed,
        scale: float,
        laid_out: DataTensor,
        like: Tensor,
        part: int = 0,
        parts: int = 1,
        add_up: Callable[[Tensor], Tensor] = lambda value: value,
    ) -> None:
        self.shape, self.squared_norm = laid_out.shape, laid_out.squared_norm
        self._holes = laid_out if isinstance(laid_out, MaskedTensor) else None
        self._add_up = add_up
        sparse = observed.values.to_sparse()
        values, indices = sparse.values().double() / scale, sparse.indices()
        kept = values > torch.finfo(like.dtype).tiny ** 0.5  # a stored zero has no logarithm
        values, indices = values[kept], indices[:, kept]
        cells = observed.count()
        self.total, self.density = float(values.sum()), cells / math.prod(self.shape)
        self.entries, self.mean = len(values), self.total / cells
        self.baseline = max(float(values @ (values / self.mean).log()), _LEAST_BASELINE * self.total)
        # In the order of the longest mode, a block touches few rows of the largest factor.
        order = indices[longest_mode(self.shape)].argsort(stable=True).tensor_split(parts)[part]
        self._blocks = [
            _Block.of(values[entries].to(like), indices[:, entries].to(like.device))
            for entries in order.split(_BLOCK_ENTRIES)
            if len(entries)
        ]

    def allocate(self, factors: Sequence[Tensor], least_rate: float = 0.0) -> tuple[Tensor, list[Tensor]]:
        """Divide each non-zero among the components, in proportion to their rates in its cell.

        Returns Σ x log(x / x̂) for each start, and for each mode the amounts that each index and component
        received: (starts, size, rank).
        """
        starts, _, rank = factors[0].shape
        tables = [factor.transpose(0, 1).reshape(-1, starts * rank) for factor in factors]
        received = [torch.zeros_like(table) for table in tables]
        surprise = tables[0].new_zeros(starts)
        # A product with this matrix adds up each start's components, faster than a sum over so short an axis.
        members = torch.eye(starts, dtype=surprise.dtype, device=surprise.device).repeat_interleave(rank, 1)
        least_rate = max(least_rate, torch.finfo(surprise.dtype).tiny ** 0.8)
        for block in self._blocks:
            rates = tables[0].index_select(0, block.indices[0])
            for table, indices in zip(tables[1:], block.indices[1:], strict=True):
                rates *= table.index_select(0, indices)
            ratios = block.values / rates.mm(members.T).clamp_min_(least_rate)
            rates *= ratios.mm(members)
            surprise += ratios.log_().mul_(block.values).sum(0)
            for total, rows, add in zip(received, block.distinct, block.sums, strict=True):
                total.index_add_(0, rows, add(rates))
        return self._add_up(surprise), [
            self._add_up(total).view(-1, starts, rank).transpose(0, 1) for total in received
        ]

    def exposures(self, factors: list[Tensor]) -> Iterator[tuple[int, Tensor]]:
        """Each mode, with the derivative of the observed cells' summed rates by its factor.

        That is (starts, size, rank), or (starts, 1, rank) where no cell is missing. The caller may replace
        that mode's factor in the list before it asks for the next.
        """
        if self._holes is not None:
            yield from self._holes.row_sums(factors)
            return
        sums = [factor.sum(1, keepdim=True) for factor in factors]
        for mode in range(len(factors)):
            yield mode, product(sums, without=mode)
            sums[mode] = factors[mode].sum(1, keepdim=True)

    def relative_deviance(self, factors: Sequence[Tensor], least_rate: float = 0.0) -> Tensor:
        """Each start's deviance over `baseline`. Differentiable in the factors' positive entries."""
        return _Deviance.apply(self, least_rate, *factors)


class _Deviance(torch.autograd.Function):
    """The gradient by an entry f of a factor is its exposure, less what it received divided by f."""

    @staticmethod
    def forward(ctx: Any, counts: Counts, least_rate: float, *factors: Tensor) -> Tensor:
        surprise, received = counts.allocate(factors, least_rate)
        exposures = dict(counts.exposures(list(factors)))
        tiny = torch.finfo(surprise.dtype).tiny
        ctx.baseline = counts.baseline
        ctx.save_for_backward(
            *(exposures[mode] - received[mode] / own.clamp_min(tiny) for mode, own in enumerate(factors))
        )
        return (surprise + ((exposures[0] * factors[0]).sum((1, 2)) - counts.total)) / counts.baseline

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        scale = upstream.view(-1, 1, 1) / ctx.baseline
        return None, None, *(gradient * scale for gradient in ctx.saved_tensors)
