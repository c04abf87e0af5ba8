"""A length of run that follows from the corpus."""

import math

from lightning.pytorch import Callback, LightningModule, Trainer

from lightning_topics.callbacks.trainer_state import training_data


class AutomaticBudget(Callback):
    """Sets the Trainer's `max_epochs` from the number of batches and the model's `budget`."""

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if stage == "fit":
            data = training_data(trainer)
            batches, budget = len(data.train_dataloader()), data.request().budget
            trainer.fit_loop.max_epochs = budget.epochs(math.ceil(batches / trainer.accumulate_grad_batches))
