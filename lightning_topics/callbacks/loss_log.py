"""Logging the loss terms at intervals, and stopping a run whose loss is not finite."""

import math
from typing import Any

import torch
from lightning.pytorch import Callback, LightningModule, Trainer
from torch import Tensor


def step_output(terms: dict[str, Tensor]) -> dict[str, Any]:
    """What `training_step` returns for its "loss" and that loss's parts."""
    return {"loss": terms["loss"], "terms": {name: term.detach() for name, term in terms.items()}}


class LossLog(Callback):
    """Logs the mean of each value in the "terms" that `training_step` returns, as "train/<name>", and β.

    A call to `log` costs about as much as a small step, and reading a loss makes the host wait for a
    GPU. So the values add up on their device until the Trainer's logging interval or the epoch's end.
    """

    def __init__(self) -> None:
        self._terms: list[dict[str, Any]] = []

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        beta = {"beta": pl_module.beta} if getattr(pl_module, "reads_beta", False) else {}
        self._terms.append((outputs.get("terms") or {"loss": outputs["loss"]}) | beta)
        last = batch_idx + 1 == trainer.num_training_batches or trainer.global_step == trainer.max_steps
        stepped = (batch_idx + 1) % trainer.accumulate_grad_batches == 0 or last
        interval = trainer.log_every_n_steps  # type: ignore[attr-defined]
        if stepped and interval and trainer.global_step % interval == 0:
            pl_module.log_dict(self._means(trainer), batch_size=1)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self._terms:
            pl_module.log_dict(self._means(trainer), sync_dist=True)

    def _means(self, trainer: Trainer) -> dict[str, float]:
        terms, self._terms = self._terms, []
        means = {f"train/{name}": _mean([step[name] for step in terms]) for name in terms[0]}
        if broken := [name for name, mean in means.items() if not math.isfinite(mean)]:
            raise FloatingPointError(
                f"The loss is not finite by step {trainer.global_step}, in {', '.join(broken)}. Lower "
                "learning_rate, set gradient_clip_val, or look for enormous counts."
            )
        return means


def _mean(values: list[Tensor] | list[float]) -> float:
    """The mean of a loss term, or the latest value of a schedule."""
    return float(torch.stack(values).mean() if isinstance(values[0], Tensor) else values[-1])
