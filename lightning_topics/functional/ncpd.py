"""A flat NCPD that gets out of local minima.

Fresh starts keep falling into the same few minima, so only the first round has them. In each later round
every start is a copy of the leader with two components changed, and the leader defends its place.
"""

import torch
from torch import Tensor

from lightning_topics.functional.hals import hals, random_factors, without_floor
from lightning_topics.functional.tensors import Contractible

_ROUNDS = 7
_ROUND_SWEEPS = 12


def ncpd(
    tensor: Contractible, rank: int, starts: int, generator: torch.Generator, like: Tensor
) -> list[Tensor]:
    """One (size, rank) factor a mode: the leader of a `race`, run until it converges."""
    leader = [factor[:1] for factor in race(tensor, rank, starts, _ROUNDS, generator, like)]
    return [without_floor(factor[0]) for factor in hals(tensor, leader, 500, 1e-7)[0]]


def race(
    tensor: Contractible, rank: int, starts: int, rounds: int, generator: torch.Generator, like: Tensor
) -> list[Tensor]:
    """Rough NCPDs, (starts, size, rank) for each mode, the best first."""
    factors = random_factors(tensor, rank, starts, generator, like)
    for number in range(rounds if starts > 1 and rank > 1 else 1):
        if number:
            leader = [factor[0] for factor in factors]
            if number % 3 == 1:
                rivals = _redrawn(
                    leader, random_factors(tensor, rank, starts - 1, generator, like), generator
                )
            else:
                rivals = _split(leader, starts - 1, generator, spare_largest=number % 3 == 2)
            factors = [torch.cat([own[None], others]) for own, others in zip(leader, rivals, strict=True)]
        factors, losses = hals(tensor, factors, _ROUND_SWEEPS, 1e-5)
        factors = [factor[losses.argsort(stable=True)] for factor in factors]
    return factors


def _redrawn(leader: list[Tensor], fresh: list[Tensor], generator: torch.Generator) -> list[Tensor]:
    """Copies of the leader, each with two components taken from a fresh start."""
    count, _, rank = fresh[0].shape
    chosen = _uniform(generator, fresh[0], count, 1, rank).argsort(-1) < 2
    return [torch.where(chosen, new, old) for new, old in zip(fresh, leader, strict=True)]


def _split(leader: list[Tensor], count: int, generator: torch.Generator, spare_largest: bool) -> list[Tensor]:
    """Copies of the leader, each with one component dropped and another cut in two at random.

    With `spare_largest`, the dropped one is one of the two smallest.
    """
    like, rank = leader[0], leader[0].shape[1]
    copies = torch.arange(count, device=like.device)
    candidates = like.norm(dim=0).argsort(stable=True)
    draws = _uniform(generator, like, count, rank)
    dropped = candidates[copies % 2] if spare_largest else draws.argmin(-1)
    cut = draws.scatter(1, dropped[:, None], -1.0).argmax(-1)
    rivals = []
    for factor in leader:
        whole, part = factor.T[cut], _uniform(generator, like, count, len(factor))
        rows = factor.T.repeat(count, 1, 1)
        rows[copies, dropped], rows[copies, cut] = 1.6 * whole * part, 1.6 * whole * (1 - part)
        rivals.append(rows.mT)
    return rivals


def _uniform(generator: torch.Generator, like: Tensor, *shape: int) -> Tensor:
    return torch.rand(shape, generator=generator, dtype=torch.float32).to(like)
