"""Which entries of a tensor are observed, and holding some of them out."""

import math
from collections.abc import Iterator, Sequence
from typing import Self

import torch
from torch import Tensor

from lightning_topics.hierarchy.functional.tensors import frobenius_norm

# The pattern of held-out cells repeats after this many indices, so it stays small for a tensor of any size.
# A prime is unlikely to be a period of the data too.
_PERIOD = 61


class Observed:
    """The observed entries of a tensor, on the CPU.

    The mask W is 1 on an observed cell and 0 on a hole. It is `tile`, repeated along every mode, plus
    `listed`. So neither the holes of a sparse tensor nor its observed zeros have to be written out.

    Attributes:
        values: dense, or sparse and coalesced, with zeros in the holes.
        tile: dense booleans. A mode along which W does not change has size 1.
        listed: None, or a sparse tensor of +1 and −1 on the cells where W differs from the tile.
        norm: the Frobenius norm of `values`.
    """

    def __init__(self, values: Tensor, tile: Tensor, listed: Tensor | None = None) -> None:
        self.values, self.tile = values, tile
        self.listed = listed if listed is not None and len(listed.values()) else None
        self.shape, self.norm = tuple(values.shape), frobenius_norm(values)
        self.complete = self.listed is None and bool(tile.all())

    @classmethod
    def of(cls, values: Tensor, absent_missing: bool = False) -> Self:
        """NaN is a hole. With `absent_missing`, so is every cell that a sparse tensor does not store."""
        tile = values.new_ones([1] * values.ndim, dtype=torch.bool, layout=torch.strided)
        holes = (values.values() if values.is_sparse else values).isnan()
        if not (holes.any() or (absent_missing and values.is_sparse)):
            return cls(values, tile)
        if not values.is_sparse:
            return cls(values.masked_fill(holes, 0), _collapsed(~holes))
        if 4 * len(holes) >= values.numel():  # dense algebra is faster, and by now needs no more memory
            dense = torch.full(values.shape, math.nan if absent_missing else 0, dtype=values.dtype)
            return cls.of(dense.index_put_(tuple(values.indices()), values.values()))
        known = _chosen(values, ~holes)
        if absent_missing:
            return cls(known, ~tile, _chosen(values, ~holes, fill=1))
        return cls(known, tile, _chosen(values, holes, fill=-1))

    def split(self, fraction: float, seed: int) -> tuple["Observed", "Observed"]:
        """The entries to fit, and a random `fraction` of the observed cells, zeros included, to hold out."""
        period = min(_PERIOD, max(round(_PERIOD ** (3 / len(self.shape))), 2))
        shape = [min(size, period) for size in self.shape]
        order = torch.randperm(math.prod(shape), generator=torch.Generator().manual_seed(seed))
        held = order.view(shape) < max(round(fraction * len(order)), 1)
        return self._within(~held), self._within(held)

    def unobserved(self) -> list[list[int]]:
        """For each mode, the indices whose slice has no observed entry."""
        if self.complete:
            return [[] for _ in self.shape]
        return [(counts == 0).nonzero().flatten().tolist() for counts in self._slice_counts()]

    def count(self) -> int:
        """The number of observed cells."""
        return math.prod(self.shape) if self.complete else int(next(self._slice_counts()).sum())

    def _slice_counts(self) -> Iterator[Tensor]:
        """For each mode, the number of observed cells in each slice."""
        phases = [
            torch.arange(size) % period for size, period in zip(self.shape, self.tile.shape, strict=True)
        ]
        repeats = [phase.bincount() for phase in phases]
        for mode, phase in enumerate(phases):
            counts = self.tile.movedim(mode, 0)
            for other in reversed([*repeats[:mode], *repeats[mode + 1 :]]):
                counts = counts.sum(-1) if other.max() == 1 else (counts * other).sum(-1)
            counts = counts[phase]
            if self.listed is not None:
                counts.index_add_(0, self.listed.indices()[mode], self.listed.values().long())
            yield counts

    def _within(self, pattern: Tensor) -> "Observed":
        """Only the cells on which the repeated `pattern` is true."""

        def kept(values: Tensor) -> Tensor:
            if not values.is_sparse:
                return values * _repeated(pattern, values.shape)
            periods = torch.tensor(pattern.shape).unsqueeze(1)
            return _chosen(values, pattern[tuple(values.indices() % periods)])

        tile = self.tile & _repeated(pattern, list(map(max, self.tile.shape, pattern.shape)))
        return Observed(kept(self.values), tile, None if self.listed is None else kept(self.listed))


def _collapsed(mask: Tensor) -> Tensor:
    """With size 1 along each mode in which it is constant, as it is where whole fibres are missing."""
    for mode in range(mask.ndim):
        if (mask == (first := mask.narrow(mode, 0, 1))).all():
            mask = first.clone()
    return mask


def _repeated(tile: Tensor, shape: Sequence[int]) -> Tensor:
    for mode, size in enumerate(shape):
        tile = tile.index_select(mode, torch.arange(size) % tile.shape[mode])
    return tile


def _chosen(values: Tensor, which: Tensor, fill: float | None = None) -> Tensor:
    """Those entries of a coalesced tensor, or `fill` on their cells."""
    entries = values.values()[which]
    entries = entries if fill is None else torch.full_like(entries, fill)
    indices = values.indices()[:, which]
    return torch.sparse_coo_tensor(indices, entries, values.shape, is_coalesced=True, check_invariants=False)
