"""A flat NCPD that gets out of local minima.

Fresh starts keep falling into the same few minima, so only the first round has them. In each later round
every start is a copy of the leader with two components changed, and the leader defends its place.
"""

import torch
from torch import Tensor

from lightning_topics.hierarchy.functional.hals import hals, random_factors, without_floor
from lightning_topics.hierarchy.functional.tensors import Contractible, product

# What each later round does to the leader. None redraws two components. A number n drops the n-th smallest
# and splits another. _DIFFUSE drops the most diffuse, often a background that the others could absorb.
_DIFFUSE = -1
_MOVES = (None, 0, 1, None, 2, 1, 0, _DIFFUSE, _DIFFUSE)
_ROUND_SWEEPS = 10
# While the leader has a component this near to constant, such as the noise's mean, it gets further rounds.
_BACKGROUND = 0.95
_BACKGROUND_ROUNDS = 4


def ncpd(
    tensor: Contractible, rank: int, starts: int, generator: torch.Generator, like: Tensor
) -> list[Tensor]:
    """One (size, rank) factor a mode: the leader of a `race`, run until it converges."""
    leader = [factor[:1] for factor in race(tensor, rank, starts, generator, like)]
    return [without_floor(factor[0]) for factor in hals(tensor, leader, 300, 1e-7)[0]]


def race(
    tensor: Contractible, rank: int, starts: int, generator: torch.Generator, like: Tensor
) -> list[Tensor]:
    """Rough NCPDs, (starts, size, rank) for each mode, the best first."""
    factors = random_factors(tensor, rank, starts, generator, like)
    # The fewer the components, the fewer the ways to change them.
    moves = (
        [move for move in _MOVES if (move or 0) < rank][: rank * (rank - 1) // 2 + 1] if starts > 1 else []
    )
    extra = [_DIFFUSE] * (_BACKGROUND_ROUNDS if _DIFFUSE in moves else 0)
    for number in range(1 + len(moves) + len(extra)):
        if number:
            leader = [factor[0] for factor in factors]
            if number > len(moves) and _evenness(leader).max() < _BACKGROUND:
                break
            if (dropped := [*moves, *extra][number - 1]) is None:
                rivals = _redrawn(
                    leader, random_factors(tensor, rank, starts - 1, generator, like), generator
                )
            else:
                rivals = _split(leader, starts - 1, dropped, generator)
            factors = [torch.cat([own[None], others]) for own, others in zip(leader, rivals, strict=True)]
        factors, losses = hals(tensor, factors, _ROUND_SWEEPS, 1e-5)
        factors = [factor[losses.argsort(stable=True)] for factor in factors]
    return factors


def _redrawn(leader: list[Tensor], fresh: list[Tensor], generator: torch.Generator) -> list[Tensor]:
    """Copies of the leader, each with two components taken from a fresh start."""
    count, _, rank = fresh[0].shape
    chosen = _uniform(generator, fresh[0], count, 1, rank).argsort(-1) < 2
    return [torch.where(chosen, new, old) for new, old in zip(fresh, leader, strict=True)]


def _split(leader: list[Tensor], count: int, place: int, generator: torch.Generator) -> list[Tensor]:
    """Copies of the leader without the component that `place` names, each with another cut in two."""
    like = leader[0]
    copies = torch.arange(count, device=like.device)
    by_size = like.norm(dim=0).argsort(stable=True)
    dropped = _evenness(leader).argmax() if place == _DIFFUSE else by_size[place]
    others = by_size[by_size != dropped]
    cut = others[_uniform(generator, like, len(others)).argsort()[copies % len(others)]]
    rivals = []
    for factor in leader:
        whole, part = factor.T[cut], _uniform(generator, like, count, len(factor))
        rows = factor.T.repeat(count, 1, 1)
        rows[copies, dropped], rows[copies, cut] = 1.6 * whole * part, 1.6 * whole * (1 - part)
        rivals.append(rows.mT)
    return rivals


def _evenness(factors: list[Tensor]) -> Tensor:
    """(rank,): each component's cosine with a constant tensor."""
    return product([factor.sum(0) / factor.norm(dim=0) / len(factor) ** 0.5 for factor in factors])


def _uniform(generator: torch.Generator, like: Tensor, *shape: int) -> Tensor:
    return torch.rand(shape, generator=generator, dtype=torch.float32).to(like)
