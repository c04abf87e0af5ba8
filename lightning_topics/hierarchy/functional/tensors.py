"""A tensor laid out for CP algebra: everything a fit needs from the data is a contraction.

Factors come in batches, one (starts, mode size, rank) tensor a mode. The arithmetic takes their dtype.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag
from torch.utils.checkpoint import checkpoint

# Fibres contracted at once. Working memory follows this number, not the tensor's size.
_BLOCK_FIBRES = 2**14


class Measured(Protocol):
    """What a random start needs from a tensor X."""

    shape: tuple[int, ...]
    squared_norm: float


class Contractible(Measured, Protocol):
    """What alternating least squares needs from a tensor X."""

    def sweep(self, factors: list[Tensor]) -> Iterator[tuple[int, Tensor]]:
        """Each mode with its MTTKRP, X₍ₘ₎ (⊙ of the other factors): (starts, size, rank).

        The caller may replace that mode's factor in the list before it asks for the next.
        """


class DataTensor(Contractible, Protocol):
    """A tensor that gradient descent can fit too."""

    def inner(self, rows: Sequence[Tensor], mixing: Sequence[Tensor]) -> Tensor:
        """⟨X, ⟦F₁C₁, …, FₘCₘ⟧⟩ for each start, from Fᵀ (starts, rank, size) and Cᵀ (starts, width, rank)."""


def lay_out(
    values: Tensor, scale: float, long: int | None = None, *, like: Tensor, part: int = 0, parts: int = 1
) -> DataTensor:
    """One of `parts` parts of values / scale, on the device and in the dtype of `like`.

    `values` is dense, or sparse and coalesced. The parts' contractions add up to the whole tensor's.
    A sweep ends with the mode `long`, by default the longest.
    """
    long = longest_mode(values.shape) if long is None else long
    return (SparseTensor if values.is_sparse else DenseTensor)(values, scale, long, like, part, parts)


def frobenius_norm(values: Tensor) -> float:
    """‖X‖, without overflow or underflow at any scale."""
    entries = (values.values() if values.is_sparse else values).reshape(-1)
    if not entries.any():
        return 0.0
    largest = float(entries.max())
    squares = sum(float((piece.double() / largest).square().sum()) for piece in entries.split(2**22))
    return largest * math.sqrt(squares)


class KruskalTensor:
    """⟦F₁, …, Fₘ⟧ from (size, rank) factors, never formed."""

    def __init__(self, factors: Sequence[Tensor]) -> None:
        self.factors = list(factors)
        self.shape = tuple(len(factor) for factor in factors)
        self.squared_norm = float(product([factor.mT @ factor for factor in factors]).sum())

    def sweep(self, factors: list[Tensor]) -> Iterator[tuple[int, Tensor]]:
        crosses = [own.mT @ factor for own, factor in zip(self.factors, factors, strict=True)]
        for mode, own in enumerate(self.factors):
            yield mode, own @ product(crosses, without=mode)
            crosses[mode] = own.mT @ factors[mode]


class DenseTensor:
    """A matrix with a column for each index of the longest mode. A part is a range of those columns."""

    def __init__(self, values: Tensor, scale: float, long: int, like: Tensor, part: int, parts: int) -> None:
        self.shape = tuple(values.shape)
        self._long, self._short = long, [mode for mode in range(values.ndim) if mode != long]
        size = self.shape[self._long]
        self._columns = slice(size * part // parts, size * (part + 1) // parts)
        own = values.movedim(self._long, -1)[..., self._columns].flatten(0, -2)
        self._matrix, self.squared_norm = _scaled(own, scale, like)

    def sweep(self, factors: list[Tensor]) -> Iterator[tuple[int, Tensor]]:
        starts, _, rank = factors[0].shape
        fibres = self._contract_long(factors[self._long].mT)
        for place, mode in enumerate(self._short):
            rest = fibres
            for other in self._short[:place]:
                rest = _contract_first(rest, factors[other])
            for other in reversed(self._short[place + 1 :]):
                rest = (rest.unflatten(-1, (-1, self.shape[other])) * factors[other].mT.unsqueeze(-2)).sum(-1)
            yield mode, rest.mT
        khatri_rao = factors[self._short[0]].mT
        for other in self._short[1:]:
            khatri_rao = (khatri_rao.unsqueeze(-1) * factors[other].mT.unsqueeze(-2)).flatten(-2)
        result = khatri_rao.new_zeros(starts, rank, self.shape[self._long])
        result[..., self._columns] = khatri_rao.contiguous() @ self._matrix.to(result.dtype)
        yield self._long, result.mT

    def inner(self, rows: Sequence[Tensor], mixing: Sequence[Tensor]) -> Tensor:
        # Two modes are contracted before mixing, while they are as narrow as their factors.
        *others, last = self._short
        starts, rank, size = rows[last].shape
        fibres = self._contract_long(rows[self._long]).view(starts, -1, size)
        pairs = (mixing[last].unsqueeze(-1) * mixing[self._long].unsqueeze(-2)).flatten(2)
        rest = pairs.bmm(rows[last].bmm(fibres.mT).view(starts, rank * rank, -1))
        for mode in others[:-1]:
            rest = _contract_first(rest, mixing[mode].bmm(rows[mode]).mT)
        return (rest * mixing[others[-1]].bmm(rows[others[-1]]) if others else rest).sum((1, 2))

    def _contract_long(self, rows: Tensor) -> Tensor:
        """(starts, rank, size) gives (starts, rank, fibres)."""
        if self._matrix.shape[1] < rows.shape[-1]:
            rows = rows[..., self._columns]
        if rows.dtype == self._matrix.dtype:
            return rows.contiguous() @ self._matrix.T
        return torch.cat([rows @ piece.to(rows.dtype).T for piece in self._matrix.tensor_split(16)], -1)


class SparseTensor:
    """The non-empty fibres along the longest mode, in blocks. A part is a range of the non-zeros."""

    def __init__(self, values: Tensor, scale: float, long: int, like: Tensor, part: int, parts: int) -> None:
        self.shape = tuple(values.shape)
        self._long, self._short = long, [mode for mode in range(values.ndim) if mode != long]
        places, order = ravel(values, self._short).sort(stable=True)
        places, order = places.tensor_split(parts)[part], order.tensor_split(parts)[part]
        weights, self.squared_norm = _scaled(values.values()[order], scale, like)
        fibres = places.unique_consecutive(return_inverse=True)[1]
        # A block's results have a row for each index of a mode, so a smaller block would save nothing.
        length = max(_BLOCK_FIBRES, max(self.shape) // 2)
        counts = (fibres // length).bincount(minlength=1).tolist()
        self._blocks = [
            self._block(values.indices()[:, entries].to(like.device), rows.to(like.device) % length, block)
            for entries, rows, block in zip(
                order.split(counts), fibres.split(counts), weights.split(counts), strict=True
            )
        ]

    def _block(self, indices: Tensor, rows: Tensor, weights: Tensor) -> dict[int, "_SparseMatrix"]:
        """A (fibres, size) matrix a mode: the entries for the longest, else each fibre's index."""
        counts = rows.bincount()
        fibres, firsts = torch.arange(len(counts), device=rows.device), counts.cumsum(0) - counts
        block = {self._long: _SparseMatrix.of(rows, indices[self._long], weights, self.shape[self._long])}
        for mode in self._short:
            block[mode] = _SparseMatrix.of(fibres, indices[mode, firsts], None, self.shape[mode])
        return block

    def sweep(self, factors: list[Tensor]) -> Iterator[tuple[int, Tensor]]:
        tables = [_side_by_side(factor) for factor in factors]
        # The product with the entries costs most. A single block's fits in memory, so all modes reuse it.
        kept = self._blocks[0][self._long].rows(tables[self._long]) if len(self._blocks) == 1 else None
        for mode in (*self._short, self._long):
            total = None
            for block in self._blocks:
                terms = [block[other].rows(tables[other]) for other in self._short if other != mode]
                if mode != self._long:
                    terms.append(block[self._long].rows(tables[self._long]) if kept is None else kept)
                result = block[mode].columns(product(terms))
                total = result if total is None else total.add_(result)
            assert total is not None
            yield mode, total.unflatten(1, (len(factors[mode]), -1)).transpose(0, 1)
            if mode != self._long:
                tables[mode] = _side_by_side(factors[mode])

    def inner(self, rows: Sequence[Tensor], mixing: Sequence[Tensor]) -> Tensor:
        starts = len(rows[0])
        tables = {mode: _side_by_side(mixing[mode].bmm(rows[mode]).mT) for mode in self._short}
        long = _side_by_side(rows[self._long].mT)

        def contract(block: dict[int, _SparseMatrix]) -> Tensor:
            fibres = _Product.apply(block[self._long], long).unflatten(1, (starts, -1))
            others = product([_Product.apply(block[mode], table) for mode, table in tables.items()])
            # Summing over the fibres before mixing keeps the longest mode as narrow as its factor.
            summed = fibres.permute(1, 2, 0) @ others.unflatten(1, (starts, -1)).transpose(0, 1)
            return (summed * mixing[self._long].mT).sum((1, 2))

        if len(self._blocks) == 1:
            return contract(self._blocks[0])
        return torch.stack(
            [
                checkpoint(contract, block, use_reentrant=False, preserve_rng_state=False)
                for block in self._blocks
            ]
        ).sum(0)


class SplitTensor:
    """A tensor of which each process holds one part. `add_up` sums a value over the processes."""

    def __init__(
        self, part: DataTensor, parts: int, add_up: Callable[[Tensor], Tensor], like: Tensor
    ) -> None:
        self._part, self._parts, self._add_up = part, parts, add_up
        self.shape = part.shape
        self.squared_norm = float(add_up(like.new_tensor(part.squared_norm, dtype=torch.float64)))

    def sweep(self, factors: list[Tensor]) -> Iterator[tuple[int, Tensor]]:
        return ((mode, self._add_up(result.contiguous())) for mode, result in self._part.sweep(factors))

    def inner(self, rows: Sequence[Tensor], mixing: Sequence[Tensor]) -> Tensor:
        own = self._part.inner(rows, mixing)
        # Every process gets the whole value. DDP averages gradients, so each one's counts `parts` times.
        return self._add_up(own.detach().clone()) + self._parts * (own - own.detach())


def product(terms: Sequence[Tensor], without: int | None = None) -> Tensor:
    """The elementwise product of the terms, leaving out the one at `without`."""
    first, *rest = (term for place, term in enumerate(terms) if place != without)
    return math.prod(rest, start=first)


class SparseRows(NamedTuple):
    """A CSR matrix. `embedding_bag` multiplies it faster than torch.sparse does, on any device."""

    indices: Tensor
    offsets: Tensor
    weights: Tensor | None

    def __call__(self, table: Tensor) -> Tensor:
        weights = None if self.weights is None else self.weights.to(table.dtype)
        return embedding_bag(
            self.indices, table.detach(), self.offsets, mode="sum", per_sample_weights=weights
        )


class _SparseMatrix(NamedTuple):
    """M as two functions: rows(T) = M T and columns(T) = Mᵀ T."""

    rows: SparseRows
    columns: SparseRows

    @staticmethod
    def of(rows: Tensor, columns: Tensor, weights: Tensor | None, width: int) -> "_SparseMatrix":
        """From entries sorted by row."""
        order = columns.argsort(stable=True)
        across, down = rows.bincount(), columns.bincount(minlength=width)
        return _SparseMatrix(
            SparseRows(columns.int(), (across.cumsum(0) - across).int(), weights),
            SparseRows(
                rows[order].int(), (down.cumsum(0) - down).int(), None if weights is None else weights[order]
            ),
        )


class _Product(torch.autograd.Function):
    """M T, with the stored transpose for a gradient that is quick and deterministic."""

    @staticmethod
    def forward(ctx: Any, matrix: _SparseMatrix, table: Tensor) -> Tensor:
        ctx.matrix = matrix
        return matrix.rows(table)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[None, Tensor]:
        return None, ctx.matrix.columns(upstream.contiguous())


def longest_mode(shape: Sequence[int]) -> int:
    return max(reversed(range(len(shape))), key=shape.__getitem__)


def ravel(values: Tensor, modes: Sequence[int]) -> Tensor:
    """Each non-zero's place in the row-major grid of those modes."""
    places = torch.zeros_like(values.indices()[0])
    for mode in modes:
        places.mul_(values.shape[mode]).add_(values.indices()[mode])
    return places


def _scaled(values: Tensor, scale: float, like: Tensor) -> tuple[Tensor, float]:
    """values / scale, divided in float64 a piece at a time, and the result's squared norm."""
    result = like.new_empty(values.shape)
    squares = 0.0
    for source, target in zip(values.tensor_split(16), result.tensor_split(16), strict=True):
        squares += float(target.copy_(source.double() / scale).double().square().sum())
    return result, squares


def _side_by_side(factor: Tensor) -> Tensor:
    """(starts, size, rank) as (size, starts × rank)."""
    return factor.mT.flatten(0, 1).T.contiguous()


def _contract_first(fibres: Tensor, factor: Tensor) -> Tensor:
    """(starts, rank, size × rest) with (starts, size, rank) gives (starts, rank, rest)."""
    return (fibres.unflatten(-1, (factor.shape[1], -1)) * factor.mT.contiguous().unsqueeze(-1)).sum(-2)
