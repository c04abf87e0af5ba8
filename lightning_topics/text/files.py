"""Writing a file or a folder whole or not at all, and where caches go."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def written_whole(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and move it there if the block ends without an error.

    The block creates a file or a folder at the scratch path. A folder replaces only an empty one.
    """
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.partial-") as scratch:
        draft = Path(scratch) / target.name
        yield draft
        draft.replace(target)


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "lightning-topics"
