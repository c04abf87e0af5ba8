"""Neural NCPD's layers: a chain of NNLS problems on each mode's factor."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from lightning_topics.hierarchy.functional.forward import (
    explained,
    gram_matrices,
    mixing_matrices,
    nnls_chain,
    volume,
)
from lightning_topics.hierarchy.functional.levels import Level, chained_levels
from lightning_topics.hierarchy.functional.masked import energy
from lightning_topics.hierarchy.functional.ncpd import ncpd, race
from lightning_topics.hierarchy.functional.starts import Chains, starting_chains
from lightning_topics.hierarchy.nn.tensor_list import TensorList


class ForwardPass(NamedTuple):
    """Each start's summed relative losses less the number of levels, with A¹ᵀA¹, A¹ᵀ, A², … and S¹, …"""

    losses: Tensor
    gram: Tensor
    rows: list[Tensor]
    links: list[Tensor]
    weights: list[Tensor]


class FactorHierarchy(nn.Module):
    """The frozen factors X, a batch of starts for A¹, A², …, and a copy of the best start so far.

    `rows` holds each mode's A¹ᵀ (starts, r₁, size). `links` holds A², A³, …, each for all modes at once:
    (modes × starts, rₗ₋₁, rₗ).
    """

    def __init__(self) -> None:
        super().__init__()
        self.flat = TensorList()
        self.stake = TensorList()  # the part of X that the flat fit explains
        self.rows = TensorList(trainable=True)
        self.links = TensorList(trainable=True)
        self.best = TensorList()  # the best start's loss, its A¹ᵀ of each mode, its links and its S¹, S², …
        self.finalists = TensorList()  # once the others are dropped: the starts that go on
        # Each start's loss less the number of levels, as `best` holds it too. A dropped start has 0.
        self.latest = torch.zeros(1)

    def allocate(self, shape: Sequence[int], ranks: Sequence[int], starts: int, like: Tensor) -> None:
        """Make the parameters, which have to exist before the Trainer wraps the model."""
        self.rows.assign(like.new_zeros(starts, ranks[1], size) for size in shape)
        self.links.assign(like.new_zeros(len(shape) * starts, *pair) for pair in pairwise(ranks[1:]))

    def fit_flat(self, tensor: Any, rank: int, starts: int, generator: torch.Generator, like: Tensor) -> None:
        self.flat.assign(ncpd(tensor, rank, starts, generator, like))

    def start(self, tensor: Any, ranks: Sequence[int], starts: int, generator: torch.Generator) -> None:
        """Give the parameters their first values, once `flat` is fitted. `ranks` are the coarser ones."""
        flat = self.flat.tensors
        direct = partial(race, tensor, like=flat[0])
        self.start_from(tensor, starting_chains(direct, flat, ranks, starts, generator))

    def start_from(self, tensor: Any, chains: Chains) -> None:
        self.stake.assign([energy(tensor, [factor[None] for factor in self.flat.tensors])[0]])
        self._assign(chains)

    def _assign(self, chains: Chains) -> None:
        loadings, *links = zip(*chains, strict=True)
        # An empty or unobserved slice starts at exactly zero, where it has no gradient for Adam to magnify.
        self.rows.assign(
            mode.mT * flat.any(1) for mode, flat in zip(loadings, self.flat.tensors, strict=True)
        )
        self.links.assign(torch.cat(link) for link in links)

    def narrow(self, losses: Tensor, count: int) -> None:
        """From now on, run only the `count` starts that have the lowest of these losses."""
        if len(losses) > count:
            self.finalists.assign([losses.detach().nan_to_num(torch.inf).topk(count, largest=False).indices])

    def forward(self, tensor: Any, penalty: float) -> Tensor:
        """Each running start's loss: the levels' relative losses, plus penalty · stake · Σₘ volume(Aₘ¹).

        The penalty follows what the flat fit explains, or it would outweigh the fit of a very sparse tensor.
        """
        rows, links = self.rows.tensors, self.links.tensors
        for finalists in self.finalists.tensors:
            rows, links = _of_starts(finalists, rows, links)
        losses, gram, rows, links, weights = self._pass(tensor, rows, links)
        if penalty:
            losses = losses.addcmul(
                volume(gram).view(len(rows), -1).sum(0), *self.stake.tensors, value=penalty
            )
        self.latest = losses.detach()
        for finalists in self.finalists.tensors:
            self.latest = losses.new_zeros(len(self.rows.tensors[0])).index_copy_(0, finalists, self.latest)
        self._remember(losses, rows, [*links, *weights])
        return losses + len(weights)  # added last, or float32 would round a small gain away

    def _pass(self, tensor: Any, rows: list[Tensor], links: list[Tensor]) -> ForwardPass:
        """A level's relative loss is ‖X − X̂‖² / ‖X‖²."""
        gram, cross = gram_matrices(self.flat.tensors, rows)
        weights = nnls_chain(gram, cross, links)
        losses = -explained(tensor, rows, gram, mixing_matrices(links, weights))
        return ForwardPass(losses, gram, rows, links, weights)

    @torch.no_grad()
    def _remember(self, losses: Tensor, rows: Sequence[Tensor], batches: Sequence[Tensor]) -> None:
        loss, start = losses.nan_to_num(torch.inf).min(0, keepdim=True)
        rows, batches = _of_starts(start, rows, batches)
        self.best.keep_lowest(loss, [*rows, *batches])

    def levels(self) -> list[Level]:
        (flat,) = self.flat.in_groups(1)
        if not self.rows.tensors:
            return [Level.cp(flat)]
        (best,) = self.best.in_groups(1, skip=1)
        modes, depth = len(flat), len(self.links.tensors) + 1
        links, weights = best[modes:-depth], best[-depth:]
        return chained_levels(
            flat,
            [[best[mode][0].T, *(link[mode] for link in links)] for mode in range(modes)],
            [[weight[mode] for weight in weights] for mode in range(modes)],
        )


def _of_starts(
    starts: Tensor, rows: Sequence[Tensor], batches: Sequence[Tensor]
) -> tuple[list[Tensor], list[Tensor]]:
    """Those starts of each mode's (starts, …) rows, and of each (modes × starts, …) batch."""
    return [mode.index_select(0, starts) for mode in rows], [
        batch.unflatten(0, (len(rows), -1)).index_select(1, starts).flatten(0, 1) for batch in batches
    ]
