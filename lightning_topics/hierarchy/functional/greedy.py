"""Hierarchies fitted one level at a time, each level frozen before the next."""

from collections.abc import Sequence

import torch
from torch import Tensor

from lightning_topics.hierarchy.functional.forward import link_products
from lightning_topics.hierarchy.functional.levels import Level, column_norms
from lightning_topics.hierarchy.functional.ncpd import ncpd
from lightning_topics.hierarchy.functional.nnls import nnls
from lightning_topics.hierarchy.functional.tensors import KruskalTensor, product


def nmf_chain(
    matrix: Tensor, ranks: Sequence[int], starts: int, generator: torch.Generator
) -> tuple[list[Tensor], list[Tensor]]:
    """A¹, A², … and S¹, S², … with Sˡ⁻¹ ≈ AˡSˡ and S⁰ = `matrix`, of which one side must be short."""
    chain, weights = [], [matrix]
    for rank in ranks:
        last = weights[-1]
        identity = torch.eye(min(last.shape), dtype=last.dtype, device=last.device)
        tensor = KruskalTensor([last, identity] if len(last) > len(identity) else [identity, last.T])
        basis, spread = ncpd(tensor, rank, starts, generator, last)
        chain.append(basis)
        weights.append(spread.T)
    return chain, weights[1:]


def hntf_step(
    factors: Sequence[Tensor], mode: int, rank: int, starts: int, generator: torch.Generator
) -> list[Tensor]:
    """An NCPD of the model with that mode's factor replaced by I: W there, and new factors elsewhere."""
    replaced = list(factors)
    replaced[mode] = torch.eye(factors[mode].shape[1], dtype=factors[mode].dtype, device=factors[mode].device)
    return ncpd(KruskalTensor(replaced), rank, starts, generator, factors[mode])


def hntf_levels(fits: Sequence[Sequence[Tensor]], mode: int) -> list[Level]:
    """From the flat NCPD and each `hntf_step`. Every mode has the same parents, which W gives."""
    chain = [fit[mode] for fit in fits]
    levels = []
    for depth, (fit, loadings) in enumerate(zip(fits, link_products(chain), strict=True)):
        size = product([column_norms(factor) for factor in fit], without=mode)
        links = [link_products(chain[finer + 1 : depth + 1])[-1] for finer in range(depth)]
        factors = [loadings if place == mode else factor for place, factor in enumerate(fit)]
        levels.append(Level.cp(factors, [[link * size] * len(fit) for link in links]))
    return levels


def independent_levels(fits: Sequence[Sequence[Tensor]]) -> list[Level]:
    """From unrelated NCPDs. A child's weights are its NNLS coefficients on the coarser factor."""

    def weights(parents: Sequence[Tensor], children: Sequence[Tensor]) -> list[Tensor]:
        return [nnls(own / column_norms(own), child).T for own, child in zip(parents, children, strict=True)]

    return [Level.cp(fit, [weights(fit, finer) for finer in fits[:depth]]) for depth, fit in enumerate(fits)]
