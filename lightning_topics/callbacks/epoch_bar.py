"""The progress bar."""

from lightning.pytorch.callbacks import RichProgressBar


class EpochBar(RichProgressBar):
    """Counts epochs from 1. Lightning's own bar shows "Epoch 3/-2" when steps or time limit a run."""

    def _get_train_description(self, current_epoch: int) -> str:
        limit = self.trainer.max_epochs or -1
        description = f"Epoch {current_epoch + 1}" + (f"/{limit}" if limit > 0 else "")
        return description.ljust(len(self.validation_description))
