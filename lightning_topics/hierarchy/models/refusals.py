"""What the hierarchy models refuse: wrong or idle arguments, sizes past their limits, and the Tuner."""

import math
import operator
from collections.abc import Mapping, Sequence
from itertools import pairwise

from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.callbacks import LearningRateFinder
from lightning.pytorch.utilities import rank_zero_warn

from lightning_topics.errors import InputError, refuse_idle
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import longest_mode
from lightning_topics.models.checkpoint import default_of

MAX_RANK = 200
MAX_FACTOR_ENTRIES = 250_000_000
MAX_GRAM_ENTRIES = 500_000_000
MAX_DENSE_ENTRIES = 100_000_000


class UnobservedSliceWarning(UserWarning):
    """Nothing is known of some index of a mode."""


def check_size(observed: Observed, ranks: Sequence[int], starts: int) -> None:
    shape, rank = observed.shape, ranks[0]
    if sum(shape) * rank * starts > MAX_FACTOR_ENTRIES:
        raise InputError(
            f"Factors of rank {rank} for shape {shape} and {starts} starts are "
            f"past the limit of {MAX_FACTOR_ENTRIES:,} entries. Lower starts or ranks."
        )
    tile = observed.tile
    rows = (
        sum(tile.shape if observed.listed is None else shape)
        + tile.numel() // tile.shape[longest_mode(shape)]
    )
    if not observed.complete and rows * rank**2 * starts > MAX_GRAM_ENTRIES:
        raise InputError(
            f"With missing entries, rank {rank} and {starts} starts need more working memory for shape "
            f"{shape} than the limit of {MAX_GRAM_ENTRIES:,} numbers. Lower starts or ranks."
        )


def warn_of_unobserved(
    unobserved: Sequence[Sequence[int]], names: Sequence[str], labels: Sequence[Sequence[str] | None]
) -> None:
    for indices, name, own in zip(unobserved, names, labels, strict=True):
        if indices:
            named = ", ".join(repr(own[index]) if own else f"index {index}" for index in indices[:10])
            more = f" and {len(indices) - 10:,} more" * (len(indices) > 10)
            rank_zero_warn(
                f"Mode {name!r} has no observed entry to fit for {named}{more}. Such a slice gets zeros in "
                "the factors, and NaN in `reconstruct`.",
                category=UnobservedSliceWarning,
            )


def check_mode(mode: int, shape: Sequence[int]) -> None:
    if not 0 <= mode < len(shape):
        raise InputError(
            f"mode={mode} must be from 0 to {len(shape) - 1}: the tensor has {len(shape)} modes."
        )


def checked_ranks(ranks: Sequence[int]) -> tuple[int, ...]:
    try:
        checked = tuple(operator.index(rank) for rank in ranks)
    except TypeError:
        checked = ()
    if not checked or min(checked) < 1:
        raise InputError(f"ranks={ranks!r} must be a list of positive whole numbers, such as (8, 4, 2).")
    if any(finer <= coarser for finer, coarser in pairwise(checked)):
        raise InputError(
            f"ranks={checked} must fall strictly: decreasing from level to level, as in (8, 4, 2)."
        )
    if checked[0] > MAX_RANK:
        raise InputError(f"A rank of {checked[0]} is past the limit of {MAX_RANK}. Lower ranks.")
    return checked


def refuse_idle_arguments(model: LightningModule, reasons: Mapping[str, str]) -> None:
    """Raise if one of these arguments is not at its default.

    A fit checks this, and not the constructor, since a stored model must load whatever its arguments are.
    """
    for name, when in reasons.items():
        refuse_idle({name: model.hparams.get(name) != default_of(model, name)}, when)


def refuse_tuning(trainer: Trainer, name: str) -> None:
    held = trainer.callbacks  # type: ignore[attr-defined]
    if any(isinstance(callback, LearningRateFinder) for callback in held):
        # The Tuner would leave it there, and this Trainer could never fit again.
        held[:] = [callback for callback in held if not isinstance(callback, LearningRateFinder)]
        raise InputError(
            f"lr_find does not apply to {name}: its loss adds up several starts, and it keeps only its best "
            "step. Keep the default learning_rate, or compare whole fits by relative_errors()."
        )


def refuse_dense(shape: Sequence[int], what: str, instead: str) -> None:
    if math.prod(shape) > MAX_DENSE_ENTRIES:
        raise InputError(
            f"A dense {what} of shape {tuple(shape)} is past the limit of {MAX_DENSE_ENTRIES:,} entries. "
            f"Use {instead} instead."
        )
