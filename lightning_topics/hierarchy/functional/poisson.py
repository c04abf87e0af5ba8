"""Poisson CP fits by expectation–maximisation, many starts as one batch.

A sweep divides every count among the components, and then sets each entry of a factor to what it received
over its exposure. These are the multiplicative updates of Chi and Kolda (2012), with one pass over the
non-zeros for all modes.
"""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from lightning_topics.hierarchy.functional.counts import Counts
from lightning_topics.hierarchy.functional.hals import balanced, random_factors
from lightning_topics.hierarchy.functional.levels import Level
from lightning_topics.hierarchy.functional.masked import laid_out
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import lay_out, product

# A fit from a random start often splits a large topic and misses a small one. So a start has spare
# components, half as many as the rank and at most this many, and merges them away one at a time.
_MOST_SPARES = 8
_FIRST_SWEEPS, _MERGE_SWEEPS, _LAST_SWEEPS = 25, 5, 10
# Each update's ratio is raised to this power. Near a minimum, any power below 2 converges.
_OVERSHOOT = 1.8
# Each component takes up to this part of its counts from the whole tensor's margins, or it would fit noise.
# The part grows with the noise and with the unknowns per non-zero, so an exact fit takes only the least.
_MOST_SMOOTHING, _LEAST_SMOOTHING = 0.15, 1e-6
# In a score, a rate is at least this part of the mean. One held-out count at rate 0 would make it infinite.
_LEAST_RATE = 0.01


def poisson_ncpd(
    counts: Counts, rank: int, starts: int, generator: torch.Generator, like: Tensor
) -> list[Tensor]:
    """One (size, rank) factor a mode: the best of the `rough_fits`, run until it converges."""
    leader = [factor[:1] for factor in rough_fits(counts, rank, starts, generator, like)]
    return [factor[0] for factor in improved(counts, leader, 300)]


def rough_fits(
    counts: Counts, rank: int, starts: int, generator: torch.Generator, like: Tensor
) -> list[Tensor]:
    """(starts, size, rank) for each mode, the best first."""
    spares = min(rank // 2, _MOST_SPARES)
    factors = improved(counts, random_factors(counts, rank + spares, starts, generator, like), _FIRST_SWEEPS)
    for left in reversed(range(spares)):
        factors = improved(counts, _closest_merged(factors), _MERGE_SWEEPS if left else _LAST_SWEEPS)
    order = counts.relative_deviance(factors).argsort(stable=True)
    return [factor[order] for factor in factors]


def improved(counts: Counts, factors: Sequence[Tensor], sweeps: int) -> list[Tensor]:
    """(starts, size, rank) factors after that many sweeps, or once no start's deviance changes any more."""
    # With the indices outermost in memory, `allocate` needs no copy.
    factors = [factor.transpose(0, 1).contiguous().transpose(0, 1) for factor in factors]
    tiny = torch.finfo(factors[0].dtype).tiny ** 0.5
    smoothing = _MOST_SMOOTHING * min(factors[0].shape[-1] * sum(counts.shape) / counts.entries, 1)
    before = torch.full_like(factors[0][:, 0, 0], torch.inf)
    for sweep in range(1, sweeps + 1):
        surprise, received = counts.allocate(factors)
        noise = surprise / counts.baseline
        if sweep % 5 == 0:
            if (before - noise).abs().max() < 5e-6:
                sweeps = sweep
            before = noise
        sizes = received[0].sum(1, keepdim=True).clamp_min_(tiny)
        smoothed = smoothing * noise.min().clamp(0, 1) + _LEAST_SMOOTHING
        spread = sizes / counts.total * smoothed
        for mode, seen in counts.exposures(factors):
            exposure = seen = seen.clamp_min(0)
            if counts.density < 1:  # the smoothing is exposed in the holes too, which bounds the rates there
                whole = product([factor.sum(1, keepdim=True) for factor in factors], without=mode)
                exposure = seen.lerp(whole, smoothed * counts.density)
            amounts, margin = received[mode], received[mode][:1].sum(2, keepdim=True)
            amounts = amounts.addcmul_(margin, spread)
            # As in HALS, the first and the last sweep do not overshoot.
            if sweep not in (1, sweeps):
                ratio = amounts / (factors[mode] * exposure).clamp_min_(tiny)
                amounts *= ratio.clamp_(0.1, 4).log_().mul_(_OVERSHOOT - 1).exp_()
            factor = amounts.div_(exposure.clamp_min(tiny))
            # Over the observed cells, a component's rates add up to the counts that it received.
            factors[mode] = factor.mul_(sizes / (factor * seen).sum(1, keepdim=True).clamp_min_(tiny))
        if sweep == sweeps:
            break
        if sweep % 5 == 1:
            factors = balanced(factors)
    return balanced(factors)


def _closest_merged(factors: Sequence[Tensor]) -> list[Tensor]:
    """With one component fewer: each start joins its two nearest, where small ones count as nearer."""
    sums = [factor.sum(1, keepdim=True).clamp_min(1e-20) for factor in factors]
    shapes = [factor / total for factor, total in zip(factors, sums, strict=True)]
    sizes = product(sums).clamp_min(1e-20)
    # The Bhattacharyya distance between two components is the sum of those between their columns.
    distances = -torch.stack([(root := own.sqrt()).mT @ root for own in shapes]).clamp_min(1e-9).log().sum(0)
    costs = distances / (1 / sizes + 1 / sizes.mT).sqrt()
    costs.diagonal(dim1=1, dim2=2).fill_(torch.inf)
    rank = costs.shape[-1]
    identity, pair = torch.eye(rank, dtype=costs.dtype, device=costs.device), costs.flatten(1).argmin(1)
    kept, dropped = identity[pair // rank], identity[pair % rank]
    others = dropped.argsort(dim=1, stable=True)[:, None, :-1].expand(-1, rank, -1)
    link = (identity + dropped.unsqueeze(2) * kept.unsqueeze(1)).gather(2, others) * sizes.mT
    return [own @ link * link.sum(1, keepdim=True) ** (1 / len(shapes) - 1) for own in shapes]


def level_deviance(level: Level, counts: Counts) -> float:
    """The level's deviance from the counts, over that of a constant rate."""
    components = [factor[None] for factor in level.components()]
    return max(float(counts.relative_deviance(components, _LEAST_RATE * counts.mean)), 0.0)


def project_counts(level: Level, observed: Observed, mode: int) -> Tensor:
    """The F ≥ 0 (new indices, rank) with the least deviance on the observed entries, as that mode's factor.

    A count that no topic can give, such as that of a word that the fit never saw, is passed over.
    """
    mixing, size = level.mixing[mode], observed.shape[mode]
    rows = mixing.new_ones(size, len(mixing))
    if not observed.norm:
        return rows * 0
    tensor = laid_out(observed, observed.norm, partial(lay_out, like=mixing))
    counts = Counts(observed, observed.norm, tensor, mixing)
    components = [factor[None] for factor in level.components()]
    components[mode] = (rows @ mixing)[None]
    exposure = next(found for place, found in counts.exposures(components) if place == mode)[0] @ mixing.T
    # Rounding can leave a trace of exposure where all of a topic's cells are missing.
    exposure = exposure.where(exposure > 1e-12 * exposure.max(), torch.inf)
    # Passes converge slowly where a few counts cannot tell topics apart, and there they are cheap.
    for _ in range(min(max(10**7 // counts.entries, 150), 2000)):
        pull = counts.allocate(components)[1][mode][0] / components[mode][0].clamp_min(1e-200)
        change = pull @ mixing.T / exposure
        moved = (rows * (change - 1)).abs().amax(1)
        rows = torch.threshold(rows * change, 1e-60, 0.0)  # subnormal numbers would slow each later pass
        if (moved <= 1e-8 * rows.amax(1)).all():
            break
        components[mode] = (rows @ mixing)[None]
    return observed.norm * rows
