"""Writing a file or a folder whole or not at all, and where caches go."""

import errno
import os
import platform
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

_PARTIAL = ".lightning-topics-partial-"


@contextmanager
def written_whole(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and move it there if the block ends without an error.

    The block creates a file or a folder at the scratch path. A folder replaces only an empty one.
    """
    target = Path(path)
    with blamed_on(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(target.parent) as scratch:
            draft = scratch / target.name
            yield draft
            if draft.is_dir() and target.is_dir():
                target.rmdir()  # Windows would not replace even an empty one
            draft.replace(target)


@contextmanager
def blamed_on(target: Path) -> Iterator[None]:
    """Name `target` in a failure to write, which would otherwise name a hidden draft, or no file at all."""
    try:
        yield
    except OSError as error:
        unnamed = error.filename is None and error.errno in (
            errno.ENOSPC,
            errno.EDQUOT,
            errno.EFBIG,
            errno.EROFS,
        )
        if unnamed or _PARTIAL in str(error.filename):
            raise OSError(error.errno, os.strerror(error.errno or 0), str(target)) from error
        raise


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty, hidden folder in `parent` for the block. Those that killed processes left there are removed.

    A process holds its folder's lock until it dies. Locks may not reach other machines, so the name tells
    the machine, and the others' folders are left alone.
    """
    prefix = f"{_PARTIAL}{zlib.crc32(platform.node().encode()):x}-"
    for work in list(parent.glob(f"{prefix}*/work")):
        with suppress(OSError):  # a timeout is one
            with FileLock(work.with_name("lock"), timeout=0):
                pass
            shutil.rmtree(work.parent)
    # Not tempfile's: on Windows, what is moved out of its folders stays private to their maker.
    (scratch := parent / f"{prefix}{uuid4().hex[:8]}").mkdir()
    try:
        with FileLock(scratch / "lock"):
            (work := scratch / "work").mkdir()
            yield work
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "lightning-topics"
