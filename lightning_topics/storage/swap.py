"""Replacing several files of a folder together, so that a kill never leaves a mix of old and new ones.

One rename puts the new files into a hidden folder in the target, and from then on the swap is decided. The
old files all leave before any new one arrives. Each step is a rename, and the hidden folder's layout tells
which come next, so any later process can finish them:

    names.json   the files that are to leave
    waiting/     the new files, while the old ones leave
    arriving/    the same folder, once those have left
    earlier/     the old files, which come back if a step fails
"""

import json
import shutil
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path

_HIDDEN = ".lightning-topics-swap"


def swap(draft: Path, target: Path, stale: Collection[str] = ()) -> None:
    """Move the files of `draft` into `target`, and remove the `stale` ones there. After an error, none move.

    `draft` is in a scratch folder on the same file system, and no other process writes to `target`.
    """
    new = sorted(path.name for path in draft.iterdir())
    (packed := draft.with_name("swap")).mkdir()
    (packed / "earlier").mkdir()
    (packed / "names.json").write_text(json.dumps(sorted({*new, *stale})), "utf-8")
    draft.rename(packed / "waiting")
    hidden = packed.rename(target / _HIDDEN)
    try:
        _forward(hidden, target)
    except BaseException:
        _back(hidden, target, new)
        hidden.rename(packed)
        raise
    shutil.rmtree(hidden, ignore_errors=True)


def is_unfinished(target: Path) -> bool:
    """Whether a swap is under way there, or was killed."""
    return any((target / _HIDDEN).glob("waiting")) or any((target / _HIDDEN).glob("arriving/*"))


def finish_swap(target: Path) -> None:
    """Do what a killed `swap` left undone. A file that someone has saved since is kept under another name."""
    hidden = target / _HIDDEN
    if is_unfinished(target):
        decided = (hidden / "names.json").stat().st_mtime_ns
        waiting = (hidden / "waiting").is_dir()
        for path in (target / name for name in _names(hidden)):
            doomed = waiting or (hidden / "arriving" / path.name).exists()
            if doomed and path.is_file() and (not waiting or path.stat().st_mtime_ns > decided):
                others = (path.with_stem(f"{path.stem}-earlier-{number}") for number in count(1))
                path.rename(next(other for other in others if not other.exists()))
        _forward(hidden, target)
    with suppress(FileNotFoundError):
        shutil.rmtree(hidden)


def _names(hidden: Path) -> list[str]:
    return json.loads((hidden / "names.json").read_text("utf-8"))


def _forward(hidden: Path, target: Path) -> None:
    name = ""
    try:
        if (hidden / "waiting").is_dir():
            for name in _names(hidden):
                if (target / name).is_file():
                    (target / name).replace(hidden / "earlier" / name)
            (hidden / "waiting").rename(hidden / "arriving")
        for name in sorted(path.name for path in (hidden / "arriving").iterdir()):
            (hidden / "arriving" / name).replace(target / name)
    except OSError as error:
        raise type(error)(
            f"{target / name} cannot be replaced: {error.strerror or error}. If it is open in another "
            "program, close it and try again."
        ) from error


def _back(hidden: Path, target: Path, new: list[str]) -> None:
    """The steps of `_forward` in reverse, so that it can still finish if this is killed."""
    if (arriving := hidden / "arriving").is_dir():
        for name in new:
            if not (arriving / name).exists():
                (target / name).rename(arriving / name)
        arriving.rename(hidden / "waiting")
    for path in list((hidden / "earlier").iterdir()):
        path.rename(target / path.name)
