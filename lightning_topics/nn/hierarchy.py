"""Neural NCPD's layers: a chain of NNLS problems on each mode's factor."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from lightning_topics.functional.hierarchy import (
    gram_matrices,
    link_products,
    nnls_chain,
    squared_errors,
    volume,
)
from lightning_topics.functional.hierarchy_starts import Chains
from lightning_topics.functional.levels import Level, chained_levels
from lightning_topics.functional.tensors import DataTensor
from lightning_topics.nn.tensor_list import TensorList


class FactorHierarchy(nn.Module):
    """The frozen factors X, a batch of starts for A¹, A², …, and a copy of the best start so far.

    `loadings` holds each mode's A¹ (starts, size, r₁). `links` holds A², A³, …, each for all modes at once:
    (modes, starts, rₗ₋₁, rₗ).
    """

    def __init__(self) -> None:
        super().__init__()
        self.flat = TensorList()
        self.loadings = TensorList(trainable=True)
        self.links = TensorList(trainable=True)
        self.best = TensorList()  # its loss, then its A¹ of each mode, its links and its S¹, S², …

    def allocate(self, shape: Sequence[int], ranks: Sequence[int], starts: int, like: Tensor) -> None:
        """Make the parameters, which have to exist before the Trainer wraps the model."""
        self.loadings.assign(like.new_zeros(starts, size, ranks[1]) for size in shape)
        pairs = zip(ranks[1:], ranks[2:], strict=False)
        self.links.assign(like.new_zeros(len(shape), starts, finer, rank) for finer, rank in pairs)

    def start_from(self, chains: Chains) -> None:
        loadings, *links = zip(*chains, strict=True)
        self.loadings.assign(loadings)
        self.links.assign(torch.stack(link) for link in links)

    def forward(self, tensor: DataTensor, penalty: float) -> Tensor:
        """Each start's loss: Σₗ ‖X − X̂ₗ‖² / ‖X‖², plus `penalty` times the volume of each mode's loadings."""
        loadings, links = self.loadings.tensors, self.links.tensors
        gram, cross = gram_matrices(self.flat.tensors, loadings)
        weights = nnls_chain(gram, cross, links)
        products = link_products(links)
        mixing = [
            weights[0],
            *(product @ weight for product, weight in zip(products, weights[1:], strict=True)),
        ]
        losses = squared_errors(tensor, loadings, gram, torch.stack(mixing, 2)).sum(1)
        if penalty:
            grams = [gram, *(product.mT @ gram @ product for product in products)]
            losses = losses + penalty * torch.stack([volume(gram) for gram in grams]).sum((0, 1))
        self._remember(losses, weights)
        return losses

    @torch.no_grad()
    def _remember(self, losses: Tensor, weights: Sequence[Tensor]) -> None:
        loss, start = losses.nan_to_num(torch.inf).min(0, keepdim=True)
        batches = [*self.loadings.tensors, *self.links.tensors, *weights]
        state = [loss, *(batch.index_select(-3, start).squeeze(-3) for batch in batches)]
        if not (best := self.best.tensors):
            self.best.assign(state)
            return
        better = loss < best[0]
        for old, new in zip(best, state, strict=True):
            torch.where(better, new, old, out=old)

    def levels(self) -> list[Level]:
        flat = [factor.double() for factor in self.flat.tensors]
        if not self.loadings.tensors:
            return [Level.cp(flat)]
        best = [tensor.double() for tensor in self.best.tensors[1:]]
        modes, depth = len(flat), len(self.links.tensors) + 1
        links, weights = best[modes:-depth], best[-depth:]
        return chained_levels(
            flat,
            [[best[mode], *(link[mode] for link in links)] for mode in range(modes)],
            [[weight[mode] for weight in weights] for mode in range(modes)],
        )
