"""The untrained control of a comparison."""

from typing import Any

from lightning.pytorch import Callback, LightningModule, Trainer


class _NoLearning(Callback):
    def on_train_batch_start(self, trainer: Trainer, pl_module: LightningModule, *_: Any) -> None:
        for optimiser in trainer.optimizers:
            for group in optimiser.param_groups:
                group["lr"] = 0.0


def untrained(flags: dict[str, Any]) -> dict[str, Any]:
    """Trainer flags for one step that moves no weight.

    The model still makes its start, and still does what it does after training, such as fitting its shares.
    A fit of no steps would skip that.
    """
    brief = {"max_epochs": 1, "max_steps": 1, "min_epochs": None, "min_steps": None}
    return flags | brief | {"callbacks": [*flags.get("callbacks", ()), _NoLearning()]}
