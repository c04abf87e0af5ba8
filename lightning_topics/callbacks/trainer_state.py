"""What callbacks and models ask of the Trainer's run."""

import math
from collections.abc import Iterable, Sequence

from lightning.pytorch import Callback, Trainer

from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.errors import InputError


def planned_steps(trainer: Trainer) -> int:
    """The number of optimiser steps in the run, which schedules are laid over."""
    steps = trainer.estimated_stepping_batches
    if math.isinf(steps) or steps < 0:
        raise InputError(
            "The schedules need the length of the run. Set the Trainer's max_epochs or max_steps."
        )
    return max(int(steps), 1)


def missing_callbacks(kinds: Iterable[type[Callback]], held: Sequence[Callback]) -> list[Callback]:
    """One of each kind that is not yet held. Lightning would put a default in place of the user's own."""
    return [kind() for kind in kinds if not any(isinstance(callback, kind) for callback in held)]


def training_data(trainer: Trainer) -> CorpusDataModule:
    data = getattr(trainer, "datamodule", None)
    if not isinstance(data, CorpusDataModule):
        raise InputError(
            "A topic model takes its vocabulary from the DataModule. Pass a TextDataModule or a "
            f"BagOfWordsDataModule, not {'a loader' if data is None else type(data).__name__}."
        )
    return data
