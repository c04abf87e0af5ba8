"""Keeping an encoder's vectors on disk, so that the same texts are embedded once."""

import warnings
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import FileLock

from lightning_topics.storage.files import written_whole

_MOST_BYTES = 5 * 2**30


def cached_vectors(folder: Path, key: str, make: Callable[[], np.ndarray]) -> np.ndarray:
    """Memory-mapped. The files that were used longest ago make room, and a damaged one is made again."""
    path = folder / f"vectors-{key}.npy"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):  # one process embeds, and the others read its file
        if path.exists() and not _is_whole(path):
            warnings.warn(f"The cached vectors in {path} are damaged, and are made again.", stacklevel=2)
            path.unlink()
        if not path.exists():
            with written_whole(path) as draft:
                np.save(draft, make())
                checksum = _checksum(np.memmap(draft, mode="r"))
                with draft.open("ab") as file:  # NumPy ignores what follows the array
                    file.write(checksum)
            _make_room(path)
        with suppress(OSError):
            path.touch()
        return np.load(path, mmap_mode="r")


def _is_whole(path: Path) -> bool:
    if not path.stat().st_size:
        return False
    content = np.memmap(path, mode="r")
    return _checksum(content[:-4]) == content[-4:].tobytes()


def _checksum(content: np.ndarray) -> bytes:
    return zlib.crc32(content.data).to_bytes(4)


def _make_room(newest: Path) -> None:
    room = _MOST_BYTES - newest.stat().st_size
    with suppress(FileNotFoundError):  # another process is making room too
        for path in sorted(newest.parent.glob("vectors-*.npy"), key=lambda path: -path.stat().st_mtime_ns):
            if path != newest and (room := room - path.stat().st_size) < 0:
                with suppress(OSError):  # Windows keeps a file that is in use
                    path.unlink()
                    path.with_suffix(".lock").unlink()
