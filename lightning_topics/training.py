"""Running the Trainer from inside a larger job."""

import logging
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lightning.pytorch import LightningDataModule, LightningModule, Trainer
from lightning.pytorch.utilities.exceptions import SIGTERMException
from lightning.pytorch.utilities.warnings import PossibleUserWarning

from lightning_topics.callbacks.budget import AutomaticBudget
from lightning_topics.callbacks.epoch_bar import EpochBar
from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.errors import InputError


def fit_quietly(
    model: LightningModule,
    data: LightningDataModule,
    *,
    progress: bool = False,
    max_epochs: int | None = None,
    **flags: Any,
) -> Trainer:
    """Fit on one device, with no files and no log. Without a limit, a corpus gets the automatic budget."""
    if max_epochs is not None and max_epochs < 1:
        raise InputError(f"max_epochs={max_epochs} must be 1 or more, or None for the automatic budget.")
    if max_epochs is None and "max_steps" not in flags and isinstance(data, CorpusDataModule):
        flags["callbacks"] = [*flags.get("callbacks", ()), AutomaticBudget()]
    if progress:
        flags["callbacks"] = [*flags.get("callbacks", ()), EpochBar()]
    flags = {
        "devices": 1,
        "logger": False,
        "enable_checkpointing": False,
        "enable_model_summary": False,
    } | flags
    with quiet_lightning(), usual_interrupts():
        trainer = Trainer(max_epochs=max_epochs, enable_progress_bar=progress, **flags)
        trainer.fit(model, data)
    return trainer


@contextmanager
def usual_interrupts() -> Iterator[None]:
    """Let Ctrl-C raise KeyboardInterrupt, and SIGTERM exit with status 143.

    Lightning exits with 1 on the first, and may leave it ignored from then on. It exits with 0 on the
    second, which a script would take for success.
    """
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    except SIGTERMException:
        raise SystemExit(128 + signal.SIGTERM) from None
    except SystemExit as stop:
        if not isinstance(stop.__context__, KeyboardInterrupt):
            raise
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, handler)
        raise KeyboardInterrupt from None


@contextmanager
def quiet_lightning() -> Iterator[None]:
    loggers = [logging.getLogger(f"lightning.{part}") for part in ("pytorch", "fabric")]
    levels = [logger.level for logger in loggers]
    try:
        for logger in loggers:
            logger.setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore", category=PossibleUserWarning):
            warnings.filterwarnings("ignore", ".*LeafSpec")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
