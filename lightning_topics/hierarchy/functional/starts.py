"""Where Neural NCPD's starts come from. A start is, for each mode, the chain A¹, A², …"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from lightning_topics.hierarchy.functional.nnls import nnls
from lightning_topics.hierarchy.functional.tensors import product

Chains = list[list[Tensor]]
"""chains[mode][level] is (starts, rows, rank)."""


def starting_chains(
    rough_fits: Callable[[int, int, torch.Generator], Sequence[Tensor]],
    flat: Sequence[Tensor],
    ranks: Sequence[int],
    starts: int,
    generator: torch.Generator,
) -> Chains:
    """One start that merges similar components, and the rest from direct NCPDs at the coarser ranks.

    Every column has entries of mean square 1, so that one step size suits modes of any size.
    `rough_fits` takes a rank and a number of starts, and gives each mode's (starts, size, rank) factor.
    """
    groups = [_merged(flat, ranks)]
    if starts > 1:
        groups.append(_direct([rough_fits(rank, starts - 1, generator) for rank in ranks]))
    return [
        standardised([torch.cat(level) for level in zip(*mode, strict=True)])
        for mode in zip(*groups, strict=True)
    ]


def _merged(flat: Sequence[Tensor], ranks: Sequence[int]) -> Chains:
    """Join, again and again, the two groups of components that lose least by becoming one component."""
    grams = torch.stack([factor.mT @ factor for factor in flat]).double().cpu()
    members = torch.eye(grams.shape[-1], dtype=torch.float64)
    links = []
    for rank in ranks:
        link = torch.eye(members.shape[1], dtype=torch.float64)
        while link.shape[1] > rank:
            gram = (members @ link).mT @ grams @ (members @ link)
            norms = gram.diagonal(dim1=-2, dim2=-1).sqrt().clamp_min(1e-30)
            likeness = (gram / norms.unsqueeze(-1) / norms.unsqueeze(-2)).mean(0)
            mass = product(norms.unbind())
            cost = (1 - likeness) * mass.outer(mass) / (mass + mass.unsqueeze(-1)).clamp_min(1e-30)
            first, second = sorted(divmod(int(cost.fill_diagonal_(torch.inf).argmin()), len(cost)))
            link[:, first] += link[:, second]
            link = torch.cat([link[:, :second], link[:, second + 1 :]], 1)
        members = members @ link
        links.append(link.to(flat[0]).unsqueeze(0))
    return [[factor @ links[0], *links[1:]] for factor in flat]


def _direct(fits: Sequence[Sequence[Tensor]]) -> Chains:
    """From an NCPD at each rank, each one's factors expressed in those of the level before."""
    chains = []
    for loadings, *coarser in zip(*fits, strict=True):
        chains.append([loadings])
        for target in coarser:
            chains[-1].append(nnls(loadings, target))
            loadings = loadings @ chains[-1][-1]
    return chains


def standardised(chain: list[Tensor]) -> list[Tensor]:
    """Rescale each column, and the next link's row with it, so that the loadings keep their directions."""
    result, carried = [], chain[0].new_ones(())
    for basis in chain:
        basis = basis * carried
        spread = basis.square().mean(-2, keepdim=True).sqrt().clamp_min(1e-30)
        result.append(basis / spread)
        carried = spread.mT
    return result
