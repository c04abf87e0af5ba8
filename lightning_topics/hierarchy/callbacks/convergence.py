"""Ending a hierarchy's training once it has converged, and saying when it achieved nothing."""

import warnings
from typing import Any, NamedTuple

from lightning.pytorch import Callback, LightningModule, Trainer

_INTERVAL = 10
_TOLERANCE = 6e-5
_SMALLEST_LOSS = 1e-4  # float32 cannot follow a smaller one


class Losses(NamedTuple):
    """Sums of squared relative errors: the leading start's now, the lowest so far, and that of X̂ = 0."""

    latest: float
    lowest: float
    of_zero: float


class NoImprovementWarning(UserWarning):
    """Training ended where it began."""


class Convergence(Callback):
    """Stops the fit when two looks, ten steps apart, both find the loss at its lowest so far.

    The tolerance is a fraction of what is left to explain, or of what is explained if that is less. The
    Trainer's `min_steps` and `min_epochs` hold the stop back. The models add this callback themselves.
    """

    def __init__(self) -> None:
        self._seen: dict[str, float] = {}

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        self._seen = {}

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if losses := _losses_of(pl_module):
            self._seen.setdefault("start", losses.lowest)

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, *_: Any) -> None:
        step = trainer.global_step
        if step % _INTERVAL or step == self._seen.get("step", 0) or not (losses := _losses_of(pl_module)):
            return
        before = self._seen.get("latest", losses.of_zero)
        self._seen |= {"step": step, "latest": losses.latest}
        scale = min(max(losses.lowest, _SMALLEST_LOSS), losses.of_zero - losses.lowest)
        settled = max(before, losses.latest) - losses.lowest < _TOLERANCE * scale
        allowed = step >= (trainer.min_steps or 0) and trainer.current_epoch >= (trainer.min_epochs or 0)
        if trainer.strategy.reduce_boolean_decision(settled and allowed):
            trainer.should_stop = True

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        losses = _losses_of(pl_module)
        # The first step only measures the start.
        if (
            losses
            and trainer.is_global_zero
            and trainer.global_step > 1
            and losses.lowest >= self._seen["start"]
        ):
            warnings.warn(
                f"None of the {trainer.global_step} steps improved on the start, so the result is the start. "
                f"The loss began at {losses.lowest:.4f} and ended at {losses.latest:.4f}. If it rose, lower "
                "learning_rate.",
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
