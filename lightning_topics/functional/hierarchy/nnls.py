"""Batched, differentiable nonnegative least squares.

The forward pass finds each column's active set from the Gram matrix, in float64. The gradient is that of
the unconstrained solution on this set, so nothing is differentiated through a search.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import threshold

# Up to this many unknowns, trying every active set beats a search, and never waits for the device.
_MOST_ENUMERATED = 6
_PIVOTING_ROUNDS = 8
# These three apply to a problem with unit columns and a right-hand side whose largest entry is 1.
_DEPENDENT = 1e-13  # the squared distance from the other columns' span at which a column adds nothing
_FLAT = 1e-13  # a slope that rounding can explain
_DAMPING = 1e-10  # bounds the gradient beside a change of rank


def nnls(basis: Tensor, targets: Tensor) -> Tensor:
    """argmin over S ≥ 0 of ‖targets − basis S‖: (…, n, k) and (…, n, c) give (…, k, c)."""
    wide = basis.double()
    return nnls_gram(wide.mT @ wide, wide.mT @ targets.double()).to(basis.dtype)


def nnls_gram(gram: Tensor, cross: Tensor) -> Tensor:
    """`nnls` from gram = AᵀA (…, k, k) and cross = AᵀB (…, k, c).

    The columns of A that a solution uses are independent, even where A has deficient rank.
    """
    return _Solution.apply(
        gram if gram.shape[:-1] == cross.shape[:-1] else gram.expand(*cross.shape[:-1], -1), cross
    )


class _Solution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, gram: Tensor, cross: Tensor) -> Tensor:
        limits = torch.finfo(gram.dtype)
        gram, dtype = gram.double(), gram.dtype
        squares = gram.diagonal(dim1=-2, dim2=-1).unsqueeze(-1)
        scale = threshold(squares, limits.tiny, torch.inf).rsqrt_()
        cosines = gram * scale * scale.mT
        scaled = cross.double() * scale
        size = scaled.abs().amax(-2, keepdim=True).clamp_min_(limits.tiny)
        # A Gram matrix that was rounded to float32 cannot tell columns apart as finely.
        dependent = max(_DEPENDENT, 8 * limits.eps)
        search = _enumerate if gram.shape[-1] <= _MOST_ENUMERATED else _pivot
        with torch.inference_mode():  # spares each tiny operation some bookkeeping
            found = search(cosines, scaled / size, dependent)
        solution = found * (scale * size)
        ctx.save_for_backward(cosines, scale, solution)
        return solution.to(dtype)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, Tensor]:
        # On the active set G s = b, so ds = G⁻¹(db − dG s).
        cosines, scale, solution = ctx.saved_tensors
        active = solution.mT > 0
        system = _restricted(cosines.unsqueeze(-3), active)
        system.diagonal(dim1=-2, dim2=-1).add_(_DAMPING)
        right = ((upstream.double() * scale).mT * active).unsqueeze(-1)
        adjoint = torch.linalg.solve_ex(system, right).result.squeeze(-1).mT * scale
        return (-adjoint @ solution.mT).to(upstream.dtype), adjoint.to(upstream.dtype)


def _restricted(gram: Tensor, active: Tensor) -> Tensor:
    """The Gram matrices with the rows and columns outside `active` (…, k) taken from the identity."""
    identity = torch.eye(gram.shape[-1], dtype=gram.dtype, device=gram.device)
    return torch.where(active.unsqueeze(-1) & active.unsqueeze(-2), gram, identity)


def _solve(gram: Tensor, cross: Tensor, active: Tensor, dependent: float) -> tuple[Tensor, Tensor]:
    """Least squares on each active set (…, k, c), and whether that set's columns are independent (…)."""
    lower, failed = torch.linalg.cholesky_ex(_restricted(gram, active))
    independent = (failed == 0) & (lower.diagonal(dim1=-2, dim2=-1).amin(-1) > dependent**0.5)
    half = torch.linalg.solve_triangular(lower, cross * active.unsqueeze(-1), upper=False)
    return torch.linalg.solve_triangular(lower.mT, half, upper=True), independent


@cache
def _tableau_constants(unknowns: int, device: torch.device) -> tuple[Tensor, tuple[Tensor, ...]]:
    """+1 or −1 for whether each variable is in each subset (k, 1, 2ᵏ, 1), and the k unit vectors."""
    signs = [[(subset >> place & 1) * 2 - 1 for subset in range(2**unknowns)] for place in range(unknowns)]
    identity = torch.eye(unknowns, dtype=torch.float64, device=device)
    return identity.new_tensor(signs)[:, None, :, None], identity[..., None, None, None].unbind()


def _enumerate(gram: Tensor, cross: Tensor, dependent: float) -> Tensor:
    """Try all 2ᵏ active sets, and take the one that is optimal.

    Gauss–Jordan elimination of [G | b] on a set leaves s in that set's rows and b − G s in the others.
    Each variable in turn doubles the tableaux: without it, and with it. The batch is the last axis.
    """
    unknowns, columns = cross.shape[-2:]
    signs, units = _tableau_constants(unknowns, gram.device)
    # A slight price on Σs settles a tie for the least weight. Rounding would settle it anew at each step.
    tableaux = torch.cat([gram, cross - dependent], -1).reshape(-1, unknowns, unknowns + columns, 1)
    tableaux = tableaux.permute(1, 2, 3, 0).contiguous()
    for place, unit in enumerate(units):
        column, tableaux = tableaux.split_with_sizes([1, tableaux.shape[1] - 1], 1)
        row = tableaux[place] / threshold(column[place], dependent, torch.nan)
        tableaux = torch.cat([tableaux, tableaux.addcmul(unit - column, row)], 2)
    margins = (tableaux * signs).amin(0, keepdim=True).nan_to_num_(-torch.inf)
    best = margins.max(2, keepdim=True).indices.expand(unknowns, -1, -1, -1)
    solution = (tableaux * (signs > 0)).gather(2, best).clamp_min_(0)
    return solution.permute(3, 0, 1, 2).reshape(cross.shape)


def _pivot(gram: Tensor, cross: Tensor, dependent: float) -> Tensor:
    """Block pivoting: swap every variable that breaks optimality. Lawson–Hanson finishes what cycles."""
    unknowns, columns = cross.shape[-2:]
    grams = gram.reshape(-1, unknowns, unknowns)
    right = cross.mT.reshape(-1, unknowns, 1)
    solution = torch.zeros_like(right)
    solved = torch.zeros(len(right), dtype=torch.bool, device=right.device)
    pending = torch.arange(len(right), device=right.device)
    active = right.squeeze(-1) > 0
    for _ in range(_PIVOTING_ROUNDS):
        system, target = grams[pending // columns], right[pending]
        trial, independent = _solve(system, target, active, dependent)
        wrong = torch.where(active, trial.squeeze(-1) < 0, (target - system @ trial).squeeze(-1) > _FLAT)
        again = wrong.any(-1)
        solution[pending], solved[pending] = trial, independent & ~again
        pending, active = pending[independent & again], (active ^ wrong)[independent & again]
        if not len(pending):
            break
    if len(rest := (~solved).nonzero().squeeze(-1)):
        solution[rest] = _lawson_hanson(grams[rest // columns], right[rest], dependent)
    return solution.reshape(*cross.shape[:-2], columns, unknowns).mT


def _lawson_hanson(gram: Tensor, right: Tensor, dependent: float) -> Tensor:
    """Add one variable at a time, and stay feasible: (p, k, k) and (p, k, 1) give (p, k, 1)."""
    unknowns = gram.shape[-1]
    places = torch.arange(unknowns, device=gram.device)
    solution = torch.zeros_like(right).squeeze(-1)
    refused = torch.zeros_like(solution, dtype=torch.bool)
    for _ in range(10 * unknowns):
        active = solution > 0
        slope = (right - gram @ solution.unsqueeze(-1)).squeeze(-1).masked_fill(active | refused, 0.0)
        steepest, place = slope.max(-1, keepdim=True)
        entering = (places == place) & (steepest > _FLAT)
        if not entering.any():
            break
        # Raising the new variable by 1 lowers the active ones by `lean`, and costs `distance` in curvature.
        # Stepping along that line, not solving the larger system, lets a dependent column replace another.
        column = gram @ entering.to(gram.dtype).unsqueeze(-1)
        lean = _solve(gram, column, active, dependent)[0]
        distance = 1 - (column * lean).sum(-2)
        length = torch.where(distance > dependent, steepest / distance, torch.inf)
        moved, blocked = _advance(solution, entering.to(gram.dtype) - lean.squeeze(-1), length)
        usable = entering.any(-1, keepdim=True) & moved.isfinite().all(-1, keepdim=True)
        refused = ~usable & (refused | entering)
        solution, blocked = torch.where(usable, moved, solution), blocked & usable
        while blocked.any():
            trial, independent = _solve(gram, right, solution > 0, 0.0)
            blocked = blocked & independent.unsqueeze(-1)
            moved, again = _advance(solution, trial.squeeze(-1) - solution, torch.ones_like(length))
            solution, blocked = torch.where(blocked, moved, solution), blocked & again
    return solution.unsqueeze(-1)


def _advance(point: Tensor, direction: Tensor, length: Tensor) -> tuple[Tensor, Tensor]:
    """Go `length` along `direction`, or until a variable reaches zero; and say whether one did."""
    room = torch.where(direction < 0, point / -direction, torch.inf)
    step = torch.minimum(room.amin(-1, keepdim=True), length)
    return (point + step * direction).clamp_min(0).masked_fill(room <= step, 0.0), step < length
