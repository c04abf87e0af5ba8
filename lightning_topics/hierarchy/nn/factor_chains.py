"""Neural NCPD's layers: a chain of NNLS problems on each mode's factor."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from lightning_topics.hierarchy.functional.forward import (
    explained,
    gram_matrices,
    link_products,
    nnls_chain,
    volume,
)
from lightning_topics.hierarchy.functional.levels import Level, chained_levels
from lightning_topics.hierarchy.functional.masked import energy
from lightning_topics.hierarchy.functional.starts import Chains
from lightning_topics.hierarchy.functional.tensors import DataTensor
from lightning_topics.hierarchy.nn.tensor_list import TensorList


class FactorHierarchy(nn.Module):
    """The frozen factors X, a batch of starts for A¹, A², …, and a copy of the best start so far.

    `rows` holds each mode's A¹ᵀ (starts, r₁, size). `links` holds A², A³, …, each for all modes at once:
    (modes × starts, rₗ₋₁, rₗ).
    """

    def __init__(self) -> None:
        super().__init__()
        self.flat = TensorList()
        self.stake = TensorList()  # ‖X̂₀‖², for an X of unit norm
        self.rows = TensorList(trainable=True)
        self.links = TensorList(trainable=True)
        self.best = TensorList()  # its loss, then its A¹ᵀ of each mode, its links and its S¹, S², …
        self.finalists = TensorList()  # once the others are dropped: the starts that go on
        self.latest = torch.zeros(
            1
        )  # each start's loss, less that of X̂ = 0 as in `best`; 0 once it is dropped

    def allocate(self, shape: Sequence[int], ranks: Sequence[int], starts: int, like: Tensor) -> None:
        """Make the parameters, which have to exist before the Trainer wraps the model."""
        self.rows.assign(like.new_zeros(starts, ranks[1], size) for size in shape)
        self.links.assign(like.new_zeros(len(shape) * starts, *pair) for pair in pairwise(ranks[1:]))

    def start_from(self, tensor: DataTensor, chains: Chains) -> None:
        self.stake.assign([energy(tensor, [factor[None] for factor in self.flat.tensors])[0]])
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

    def forward(self, tensor: DataTensor, penalty: float) -> Tensor:
        """Each running start's loss: Σₗ ‖X − X̂ₗ‖² / ‖X‖², plus penalty · ‖X̂₀‖² · Σₘ volume(Aₘ¹).

        The penalty follows what the flat fit explains, or it would outweigh the fit of a very sparse tensor.
        """
        rows, links = self.rows.tensors, self.links.tensors
        for finalists in self.finalists.tensors:
            rows, links = _of_starts(finalists, rows, links)
        gram, cross = gram_matrices(self.flat.tensors, rows)
        weights = nnls_chain(gram, cross, links)
        mixing = [weights[0], *map(torch.bmm, link_products(links), weights[1:])]
        losses = -explained(tensor, rows, gram, mixing)
        if penalty:
            losses = losses.addcmul(
                volume(gram).view(len(rows), -1).sum(0), *self.stake.tensors, value=penalty
            )
        self.latest = losses.detach()
        for finalists in self.finalists.tensors:
            self.latest = losses.new_zeros(len(self.rows.tensors[0])).index_copy_(0, finalists, self.latest)
        self._remember(losses, rows, [*links, *weights])
        return losses + len(weights)  # added last: float32 would lose a faint fit beside it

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
