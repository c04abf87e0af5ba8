"""Shortening a hierarchy's steps when they stall, and ending its training once it has converged."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from lightning.pytorch import Callback, LightningModule, Trainer

_INTERVAL = 5
_FEWEST_STEPS = 20  # before this, a small gain may only mean that the step size is still rising
# A start that lags keeps the fit going if, at its present pace, it would lead within this many checks.
_CHECKS_AHEAD = 3
# The fit has converged, or stalled, when the gain between two checks is under this part of `Losses.scale`.
_CONVERGED, _STALLED = 1e-4, 1e-3
_CUT = 0.4
_SMALLEST_LOSS = 1e-4  # float32 cannot follow a smaller one


class Losses(NamedTuple):
    """The levels' summed losses: each start's now, the lowest so far, and that of explaining nothing."""

    latest: np.ndarray
    lowest: float
    of_zero: float

    @property
    def scale(self) -> float:
        """What is left to explain, or what is explained if that is less."""
        return min(max(self.lowest, _SMALLEST_LOSS), self.of_zero - self.lowest)

    @property
    def excess(self) -> float:
        """How far the leading start now is above the lowest loss so far."""
        return self.latest.min() - self.lowest


class NoImprovementWarning(UserWarning):
    """Training only made the fit worse."""


class Convergence(Callback):
    """Checks the losses every five steps. The models add this callback themselves.

    Adam's steps keep their length near a minimum, and hop around it. So when the loss gains little and hops,
    the step size is cut, unless the schedule is "constant". When it gains nothing and is at its lowest, the
    fit stops. The Trainer's `min_steps` and `min_epochs` hold the stop back.
    """

    def __init__(self) -> None:
        self._seen: dict[str, Any] = {}

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        self._seen = {}

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if losses := _losses_of(pl_module):
            self._seen.setdefault("start", losses.lowest)

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, *_: Any) -> None:
        step = trainer.global_step
        if step % _INTERVAL or step == self._seen.get("step", 0) or not (losses := _losses_of(pl_module)):
            return
        before = self._seen.get("lows")
        lows = losses.latest if before is None else np.fmin(before, losses.latest)
        self._seen |= {"step": step, "lows": lows.tolist()}
        if before is None:
            return
        gain = (lows.min() - (lows - _CHECKS_AHEAD * (before - lows)).min()) / _CHECKS_AHEAD
        agreed = trainer.strategy.reduce_boolean_decision
        allowed = step >= max(trainer.min_steps or 0, _FEWEST_STEPS)
        allowed &= trainer.current_epoch >= (trainer.min_epochs or 0)
        if agreed(bool(allowed and max(gain, losses.excess) < _CONVERGED * losses.scale)):
            trainer.should_stop = True
        hops = gain < min(_STALLED * losses.scale, 10 * losses.excess)
        if pl_module.hparams["schedule"] != "constant" and agreed(bool(hops)):
            for config in trainer.lr_scheduler_configs:  # a checkpoint holds these rates
                config.scheduler.base_lrs = [rate * _CUT for rate in config.scheduler.base_lrs]

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Warn if no step beat the start and the loss ended well above it."""
        losses = _losses_of(pl_module)
        if not (losses and trainer.is_global_zero and trainer.global_step >= 10 * _INTERVAL):
            return
        if losses.lowest >= self._seen["start"] and losses.excess > 0.01 * losses.of_zero:
            warnings.warn(
                f"None of the {trainer.global_step} steps improved on the start, so the result is the start. "
                f"The loss rose from {losses.lowest:.4f} to {losses.latest.min():.4f}. Lower learning_rate.",
                NoImprovementWarning,
                stacklevel=1,
            )

    def state_dict(self) -> dict[str, Any]:
        return dict(self._seen)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._seen = dict(state_dict)


def _losses_of(module: LightningModule) -> Losses | None:
    """A Trainer keeps its callbacks, and may go on to fit another kind of model."""
    return getattr(module, "_losses", lambda: None)()
