"""Neural NCPD's layers under the Poisson loss."""

from collections.abc import Sequence

import torch
from torch import Tensor

from lightning_topics.hierarchy.functional.counts import Counts
from lightning_topics.hierarchy.functional.forward import gram_matrices, mixing_matrices, nnls_chain
from lightning_topics.hierarchy.functional.poisson import poisson_ncpd, rough_fits
from lightning_topics.hierarchy.functional.starts import Chains, starting_chains
from lightning_topics.hierarchy.functional.tensors import product
from lightning_topics.hierarchy.nn.factor_chains import FactorHierarchy, ForwardPass
from lightning_topics.hierarchy.nn.tensor_list import TensorList

# Added to each parameter, so that no count meets a rate of zero and an entry at zero keeps a gradient.
_OFFSET = 0.01
_TINY = 1e-20


class PoissonHierarchy(FactorHierarchy):
    """The same chains, changed in three ways to suit counts. Let mᵢ be the mean rate of a mode's index i.

    - The first NNLS weighs row i by 1 / mᵢ, the inverse of its variance, so that rare words count too.
    - Each S is rescaled so that a component has the same sum at every level.
    - A parameter p stands for p² in a link, and for mᵢ p² in A¹. One step size then suits rare and common
      indices alike.
    """

    def __init__(self) -> None:
        super().__init__()
        self.spreads = TensorList()  # each mode's √mᵢ, in units in which m has a mean of 1

    def fit_flat(
        self, tensor: Counts, rank: int, starts: int, generator: torch.Generator, like: Tensor
    ) -> None:
        self.flat.assign(poisson_ncpd(tensor, rank, starts, generator, like))

    def start(self, tensor: Counts, ranks: Sequence[int], starts: int, generator: torch.Generator) -> None:
        flat = self.flat.tensors
        sums = [factor.sum(0) for factor in flat]
        means = [factor @ product(sums, without=mode) for mode, factor in enumerate(flat)]
        self.spreads.assign((mean / mean.mean()).sqrt() for mean in means)

        def direct(rank: int, starts: int, generator: torch.Generator) -> list[Tensor]:
            return self._weighted(rough_fits(tensor, rank, starts, generator, flat[0]))

        self.start_from(tensor, starting_chains(direct, self._weighted(flat), ranks, starts, generator))

    def start_from(self, tensor: Counts, chains: Chains) -> None:
        deviance = tensor.relative_deviance([factor[None] for factor in self.flat.tensors])[0]
        self.stake.assign([(1 - deviance).clamp_min(0)])
        lifts = self._weighted([chain[0] for chain in chains])
        self._assign(
            [
                [basis.sqrt() for basis in (lift, *chain[1:])]
                for lift, chain in zip(lifts, chains, strict=True)
            ]
        )

    def _weighted(self, factors: Sequence[Tensor]) -> list[Tensor]:
        """Each mode's (…, size, rank) factor with row i divided by √mᵢ."""
        return [
            factor / spread.clamp_min(_TINY).unsqueeze(1)
            for factor, spread in zip(factors, self.spreads.tensors, strict=True)
        ]

    def _pass(self, tensor: Counts, rows: list[Tensor], links: list[Tensor]) -> ForwardPass:
        """A level's relative loss is its deviance over that of a constant rate."""
        flat, spreads, starts = self.flat.tensors, self.spreads.tensors, len(rows[0])
        weighted = [(mode + _OFFSET).square() * spread for mode, spread in zip(rows, spreads, strict=True)]
        rows = [mode * spread for mode, spread in zip(weighted, spreads, strict=True)]
        links = [(link + _OFFSET).square() for link in links]
        gram, cross = gram_matrices(self._weighted(flat), weighted)
        weights = nnls_chain(gram, cross, links)
        mixing = torch.cat(mixing_matrices(links, weights), -1)
        sums = torch.cat([mode.sum(-1) for mode in rows]).unsqueeze(1).bmm(mixing)
        wanted = torch.stack([factor.sum(0) for factor in flat]).repeat_interleave(starts, 0)
        scales = wanted.repeat(1, len(weights)).unsqueeze(1) / sums.clamp_min(_TINY)
        components = [
            own.bmm(mode).view(starts * len(weights), -1, mode.shape[-1]).mT
            for own, mode in zip((mixing * scales).mT.chunk(len(rows)), rows, strict=True)
        ]
        losses = (tensor.relative_deviance(components) - 1).view(starts, -1).sum(1)
        weights = [own * scale for own, scale in zip(weights, scales.chunk(len(weights), -1), strict=True)]
        return ForwardPass(losses, gram, rows, links, weights)
