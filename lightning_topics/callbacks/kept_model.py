"""One model at the end of a run: the one that is saved, scored and printed."""

from lightning.pytorch import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint


class KeptModel(Callback):
    """Goes before the callbacks that describe the model.

    Where a monitor chose an earlier checkpoint, the model takes that one's weights. Otherwise the last
    weights are saved, which Lightning leaves undone when they fall between two validations or two saves.

    Attributes:
        step: the optimiser step of the kept weights.
    """

    def __init__(self) -> None:
        self.step = self._validated = -1

    @property
    def scored(self) -> bool:
        """Whether the last validation was of the kept weights."""
        return self._validated == self.step

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._validated = -1 if trainer.sanity_checking else trainer.global_step

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        saver, self.step = trainer.checkpoint_callback, trainer.global_step
        if not isinstance(saver, ModelCheckpoint) or trainer.fast_dev_run or not saver.save_top_k:  # type: ignore[attr-defined]
            return
        if not (saver.monitor and saver.best_model_path):
            if saver._last_global_step_saved != self.step:
                saver._save_none_monitor_checkpoint(trainer, saver._monitor_candidates(trainer))
            return
        checkpoint = trainer.strategy.load_checkpoint(saver.best_model_path)
        if checkpoint["global_step"] != self.step:
            self.step = checkpoint["global_step"]
            pl_module.on_load_checkpoint(checkpoint)
            pl_module.load_state_dict(checkpoint["state_dict"])
