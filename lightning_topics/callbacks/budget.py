"""A length of run that follows from the corpus."""

import math

from lightning.pytorch import Callback, LightningModule, Trainer

from lightning_topics.callbacks.trainer_state import training_data
from lightning_topics.errors import refuse_idle


class AutomaticBudget(Callback):
    """Sets the Trainer's `max_epochs` from the number of batches and the model's `budget`."""

    # Lightning turns "no limit given" into 1000 epochs, and a Trainer's second fit finds the first's.
    _epochs = 1000

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if stage == "fit":
            given = trainer.max_epochs not in (None, -1, self._epochs)
            refuse_idle({"max_epochs": given}, "beside AutomaticBudget, which sets it")
            data = training_data(trainer)
            batches, budget = len(data.train_dataloader()), data.request().budget
            self._epochs = budget.epochs(math.ceil(batches / trainer.accumulate_grad_batches))
            trainer.fit_loop.max_epochs = self._epochs
