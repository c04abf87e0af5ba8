"""Checkpoint files that are whole or absent, and that are read without running their content."""

import os
import pickle
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import torch
from lightning.pytorch import Trainer
from lightning.pytorch.plugins.io import TorchCheckpointIO

from lightning_topics.errors import InputError
from lightning_topics.storage.files import written_whole

_UNREADABLE = (
    BadZipFile,
    zlib.error,
    pickle.UnpicklingError,
    RuntimeError,
    EOFError,
    OSError,
    LookupError,
    ValueError,
)


class WholeCheckpointIO(TorchCheckpointIO):
    """Lightning's own class drafts a checkpoint in the system's temporary folder. From another disk that is
    copied straight over the earlier file, which a full disk then ruins. It also hides a PermissionError.
    """

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        if "://" in os.fspath(path) or storage_options is not None:
            super().save_checkpoint(checkpoint, path, storage_options)
            return
        content = BytesIO()
        torch.save(checkpoint, content)  # to a file, torch would report a full disk as a RuntimeError
        with written_whole(Path(path).expanduser()) as draft:
            draft.write_bytes(content.getbuffer())

    def load_checkpoint(self, path: Any, map_location: Any = "cpu", weights_only: bool | None = None) -> Any:
        with explained(path):
            if "://" not in os.fspath(path):
                check_sums(Path(path).expanduser())
            return super().load_checkpoint(path, map_location, weights_only=weights_only is not False)


def use_whole_checkpoints(trainer: Trainer) -> None:
    """Put `WholeCheckpointIO` in the place of Lightning's default. A user's own plugin stays."""
    if type(trainer.strategy.checkpoint_io) is TorchCheckpointIO:
        trainer.strategy.checkpoint_io = WholeCheckpointIO()


def check_sums(source: Any) -> None:
    """Raise BadZipFile if a part of the file has changed. torch writes checksums, but does not read them."""
    start = source.tell() if hasattr(source, "tell") else None
    with ZipFile(source) as archive:
        # They are all 0 after `torch.serialization.set_crc32_options(False)`.
        if any(part.CRC for part in archive.infolist()) and (damaged := archive.testzip()):
            raise BadZipFile(f"The checksum of {damaged} is wrong.")
    if start is not None:
        source.seek(start)


@contextmanager
def explained(source: object) -> Iterator[None]:
    """Turn the many ways in which torch fails to read a file into one message."""
    try:
        yield
    except (PermissionError, FileNotFoundError):
        raise
    except _UNREADABLE as error:
        raise InputError(
            f"{source} is cut short, damaged, or not a lightning-topics checkpoint. Copy or save it again."
        ) from error
