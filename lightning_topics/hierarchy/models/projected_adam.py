"""The optimiser of the models that learn nonnegative matrices by gradient."""

import math
from typing import Any, Literal

import torch
from lightning.pytorch import LightningModule

from lightning_topics.callbacks.trainer_state import planned_steps
from lightning_topics.errors import InputError

Schedule = Literal["cosine", "constant"]

# Adam's first steps have full length whatever the gradient, and would throw a good start away.
_WARM_UP_STEPS = 10


def check_step_size(learning_rate: float, schedule: str) -> None:
    if not 0 < learning_rate < math.inf:
        raise InputError(f"learning_rate={learning_rate} must be a positive number, such as 0.2.")
    if schedule not in ("cosine", "constant"):
        raise InputError(f"schedule={schedule!r} must be 'cosine' or 'constant'.")


def projected_adam(module: LightningModule) -> Any:
    """A model's `configure_optimizers`: Adam whose every step ends in A ← max(A, 0)."""
    learning_rate, schedule = module.hparams["learning_rate"], module.hparams["schedule"]
    parameters = [parameter for parameter in module.parameters() if parameter.requires_grad]
    optimizer = torch.optim.Adam(
        parameters,
        lr=learning_rate,
        # The constant schedule takes the authors' betas. Lower ones converge in half as many steps.
        betas=(0.9, 0.99) if schedule == "constant" else (0.85, 0.9),
        eps=1e-12,  # the usual 1e-8 is as large as a long mode's gradients
        fused=not module.trainer.gradient_clip_val,  # Lightning cannot clip for the fused kernel
    )

    def project(*_: Any) -> None:
        for parameter in parameters:
            parameter.detach().clamp_min_(0)

    optimizer.register_step_post_hook(project)
    steps = planned_steps(module.trainer)

    def fraction(step: int) -> float:
        if schedule == "constant":
            return 1.0
        return min((step + 1) / _WARM_UP_STEPS, 1) * (1 + math.cos(math.pi * min(step / steps, 1))) / 2

    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, fraction)
    return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}
