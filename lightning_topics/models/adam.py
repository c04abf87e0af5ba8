"""The optimiser of the topic models."""

from typing import Any

import torch
from lightning.pytorch import Trainer

from lightning_topics.callbacks.trainer_state import planned_steps
from lightning_topics.functional.schedules import warm_up_and_decay


def adam(trainer: Trainer, groups: Any, rate: float, beta1: float = 0.9, decay: bool = False) -> Any:
    """A value for `configure_optimizers`. With `decay`, the rate warms up, then falls to 0."""
    # Lightning cannot clip the gradients of a fused optimiser under mixed precision.
    fused = not (trainer.gradient_clip_val and "mixed" in trainer.precision)
    optimizer = torch.optim.Adam(groups, rate, (beta1, 0.999), fused=fused)
    if not decay:
        return optimizer
    total = planned_steps(trainer)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: warm_up_and_decay(step, total))
    return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}
