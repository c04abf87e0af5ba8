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
# Tableaux pivot together in blocks of this many entries, so that they stay in the processor's cache.
_BLOCK_ENTRIES = 2**20
# The next two apply to a problem with unit columns and a right-hand side whose largest entry is 1.
# A slope, or a column's squared distance from the span of the others, counts as zero below this.
_DEPENDENT = 1e-13
# This is added to the Gram matrix's diagonal, so that nearly dependent columns give a bounded gradient.
_DAMPING = 1e-10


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
        search = _enumerate if gram.shape[-1] <= _MOST_ENUMERATED else _search
        with torch.inference_mode():  # many tiny operations run faster without autograd's records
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
    # A slight price on Σs picks the smallest of equally good solutions. Otherwise rounding would pick.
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


def _search(gram: Tensor, cross: Tensor, dependent: float) -> Tensor:
    """Pivot on tableaux, which is quick. Fresh factorisations finish what rounding left short of optimal."""
    unknowns, columns = cross.shape[-2:]
    grams, targets = gram.reshape(-1, unknowns, unknowns), cross.reshape(-1, unknowns, columns)
    right = targets.mT.reshape(-1, unknowns)
    blocks = torch.arange(len(right), device=right.device).split(max(_BLOCK_ENTRIES // unknowns**2, 64))
    solution = torch.cat([_pivot(grams[block // columns], right[block], dependent) for block in blocks])
    slope = right - solution.view(-1, columns, unknowns).bmm(grams).flatten(0, 1)
    optimal = (torch.where(solution > 0, slope.abs(), slope) <= 2 * dependent).all(-1)
    if len(rest := (~optimal).nonzero().squeeze(-1)):
        solution[rest] = _lawson_hanson(grams[rest // columns], right[rest], solution[rest], dependent)
    return solution.view(*cross.shape[:-2], columns, unknowns).mT


def _pivot(gram: Tensor, right: Tensor, dependent: float) -> Tensor:
    """Lawson–Hanson by Gauss–Jordan steps on [G | b]: (p, k, k) and (p, k) give (p, k).

    The tableau's last column holds s on the active set, and b − G s elsewhere. In a round one variable of
    each problem enters or leaves, which is a change of rank one. The batch is the last axis.
    """
    count, unknowns = right.shape
    tableau = gram.new_empty(unknowns + 1, unknowns, count)
    tableau[:-1], tableau[-1] = gram.permute(1, 2, 0), right.T
    point, active, solution = (right.new_zeros(unknowns, count) for _ in range(3))
    pending = torch.arange(count, device=right.device)
    for _ in range(4 * unknowns):
        last, curvature = tableau[-1], tableau.diagonal().T
        # Go towards the set's least squares until a variable reaches zero. That one leaves.
        direction = last * active - point
        length, leaving = (point / (-direction).clamp_min_(0)).nan_to_num_(1, 1, 1).min(0)
        blocked = length < 1
        point = point.addcmul_(direction, length.clamp_max_(1)).clamp_min_(0)
        # Otherwise the variable that gains most enters. An active one has negative curvature.
        gains = threshold(last, dependent, 0).square_() / threshold(curvature, dependent, torch.inf)
        gain, entering = gains.max(0)
        moving, place = blocked | (gain > 0), torch.where(blocked, leaving, entering).unsqueeze(0)
        if (left := int(moving.sum())) <= len(pending) // 2:
            solution[:, pending] = point
            if not left:
                break
            kept = moving.nonzero().squeeze(1)
            tableau, point, active, pending, moving, blocked, place = (
                part[..., kept] for part in (tableau, point, active, pending, moving, blocked, place)
            )
        sign = torch.where(blocked, -1.0, moving.to(gram.dtype)).unsqueeze(0)
        line = tableau.gather(1, place.expand(unknowns + 1, 1, -1)).squeeze(1)
        weight = torch.where(moving, -1 / line.gather(0, place), 0)
        line.scatter_add_(0, place, -sign)
        tableau.addcmul_(line.unsqueeze(1), line[:-1] * weight)
        tableau.diagonal().T.scatter_add_(0, place, -2 * sign)
        point *= active.scatter_add_(0, place, sign)
    return solution.T


def _lawson_hanson(gram: Tensor, right: Tensor, solution: Tensor, dependent: float) -> Tensor:
    """From a feasible (p, k) solution, add one variable at a time, and stay feasible."""
    right = right.unsqueeze(-1)
    unknowns = gram.shape[-1]
    places = torch.arange(unknowns, device=gram.device)
    solution = _settled(gram, right, solution, torch.ones_like(solution[:, :1], dtype=torch.bool))
    refused = torch.zeros_like(solution, dtype=torch.bool)
    for _ in range(10 * unknowns):
        active = solution > 0
        slope = (right - gram @ solution.unsqueeze(-1)).squeeze(-1).masked_fill(active | refused, 0.0)
        steepest, place = slope.max(-1, keepdim=True)
        entering = (places == place) & (steepest > dependent)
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
        solution = _settled(gram, right, torch.where(usable, moved, solution), blocked & usable)
    return solution


def _settled(gram: Tensor, right: Tensor, solution: Tensor, moving: Tensor) -> Tensor:
    """Where `moving`, go to the least squares of the active set, less the variables that reach zero."""
    while moving.any():
        trial, independent = _solve(gram, right, solution > 0, 0.0)
        moving = moving & independent.unsqueeze(-1)
        moved, again = _advance(solution, trial.squeeze(-1) - solution, torch.ones_like(solution[:, :1]))
        solution, moving = torch.where(moving, moved, solution), moving & again
    return solution


def _advance(point: Tensor, direction: Tensor, length: Tensor) -> tuple[Tensor, Tensor]:
    """Go `length` along `direction`, or until a variable reaches zero; and say whether one did."""
    room = torch.where(direction < 0, point / -direction, torch.inf)
    step = torch.minimum(room.amin(-1, keepdim=True), length)
    return (point + step * direction).clamp_min(0).masked_fill(room <= step, 0.0), step < length
