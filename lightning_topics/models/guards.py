"""Checks of the Trainer's settings that every model makes."""

import math

from lightning.pytorch import Trainer


def refuse_half_precision(trainer: Trainer) -> None:
    """Raise if the Trainer would cast the weights and the data to 16 bits."""
    if trainer.precision in ("bf16-true", "16-true"):
        raise ValueError(
            f"precision='{trainer.precision}' rounds counts and losses to a few digits. "
            f"Use precision='{trainer.precision.replace('true', 'mixed')}'."
        )


def planned_steps(trainer: Trainer) -> int:
    """The number of optimiser steps in the run, which schedules are laid over."""
    steps = trainer.estimated_stepping_batches
    if math.isinf(steps) or steps < 0:
        raise ValueError(
            "The schedules need the length of the run. Set the Trainer's max_epochs or max_steps."
        )
    return max(int(steps), 1)
