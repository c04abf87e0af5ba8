"""A length of run that follows from the corpus."""

import math

from lightning.pytorch import Callback, LightningModule, Trainer

from lightning_topics.callbacks.trainer_state import training_data
from lightning_topics.data.run_sizes import automatic_epochs


class AutomaticBudget(Callback):
    """Sets the Trainer's `max_epochs` to the whole epochs that make at least 500 steps, and at most 50."""

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if stage == "fit":
            batches = len(training_data(trainer).train_dataloader())
            trainer.fit_loop.max_epochs = automatic_epochs(
                math.ceil(batches / trainer.accumulate_grad_batches)
            )
