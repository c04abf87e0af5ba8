"""What the hierarchy models refuse: wrong arguments, sizes past their limits, and Lightning's Tuner."""

import math
import operator
from collections.abc import Sequence
from itertools import pairwise

from lightning.pytorch import Trainer
from lightning.pytorch.callbacks import LearningRateFinder

from lightning_topics.errors import InputError

MAX_RANK = 200
MAX_FACTOR_ENTRIES = 250_000_000
MAX_DENSE_ENTRIES = 100_000_000


def check_size(shape: tuple[int, ...], rank: int, starts: int) -> None:
    if sum(shape) * rank * starts > MAX_FACTOR_ENTRIES:
        raise InputError(
            f"Factors of rank {rank} for shape {shape} and {starts} starts are "
            f"past the limit of {MAX_FACTOR_ENTRIES:,} entries. Lower starts or ranks."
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
