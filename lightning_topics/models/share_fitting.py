"""When a model's shares are brought up to date with its weights during `Trainer.fit`."""

from lightning.pytorch import Trainer
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint


def training_is_over(trainer: Trainer) -> bool:
    return trainer.should_stop or 0 < trainer.estimated_stepping_batches <= trainer.global_step


class ShareSchedule:
    """Shares are fitted before each validation and checkpoint, but thoroughly only where they may be kept.

    That is at the end, and whenever a callback chooses among epochs by a score. Only the first process fits
    them, without waiting for the others, since it alone writes checkpoints.
    """

    def __init__(self) -> None:
        self.step, self.thorough = 0, True

    def advance(self, trainer: Trainer, final: bool) -> bool:
        """Whether a fit is due now. `thorough` then says of which kind."""
        if not (trainer.state.fn == "fit" and trainer.state.status == "running" and trainer.is_global_zero):
            return False
        if not trainer.global_step:  # and until then, asking for the run's length makes the processes meet
            return False
        callbacks = trainer.callbacks  # type: ignore[attr-defined]
        choosing = any(one.monitor for one in callbacks if isinstance(one, EarlyStopping | ModelCheckpoint))
        thorough = final or choosing or training_is_over(trainer)
        if self.step == trainer.global_step and self.thorough >= thorough:
            return False
        self.step, self.thorough = trainer.global_step, thorough
        return True
