"""A run's folder: which files are the run's own, and how they are replaced all together or not at all."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from lightning_topics.storage.files import scratch_folder
from lightning_topics.storage.swap import finish_swap, is_unfinished, swap

PAGE, RUN, EDITS, MODEL, CONFIG = "report.html", "run.zip", "edits.yaml", "model.ckpt", "config.yaml"
DOCUMENTS, WORKBOOK = "documents.csv", "report.xlsx"
_LOCK = ".lightning-topics-lock"
_SWAP_SECONDS = 10  # to wait for a process that is moving its files into place


@contextmanager
def claimed(target: Path) -> Iterator[None]:
    """Keep other runs out of `target` for the block. A folder that was made for it and stays empty goes.

    The files of a run that was killed while it moved them are put in place first.
    """
    if target.exists() and not target.is_dir():
        raise NotADirectoryError(f"{target} is a file. `out` must name a folder.")
    made = list(takewhile(lambda path: not path.exists(), (target, *target.parents)))
    lock = FileLock(target / _LOCK, timeout=_SWAP_SECONDS * is_unfinished(target))
    with _naming(target):
        target.mkdir(parents=True, exist_ok=True)
        with suppress(Timeout):
            lock.acquire()
    if not lock.is_locked:
        raise FileExistsError(f"Another run is writing to {target}. Wait for it, or choose another `out`.")
    try:
        with _naming(target):
            finish_swap(target)
        yield
    finally:
        with suppress(OSError):  # Windows deletes it only on release
            (target / _LOCK).unlink()
        lock.release()
        with suppress(OSError):
            for path in made:
                path.rmdir()


def refuse_others(target: Path, names: Collection[str], own: Collection[str]) -> None:
    """Raise if one of `names` is taken by anything but the `own` files of the run that is there."""
    for name in names:
        if os.path.lexists(path := target / name) and (name not in own or path.is_dir()):
            raise FileExistsError(
                f"{path} is in the way: no earlier run wrote it, and this one would replace it. "
                "Move it, or choose another `out`."
            )


@contextmanager
def staged(target: Path, own: Collection[str], stale: Collection[str] = ()) -> Iterator[Path]:
    """Yield a scratch folder. If the block ends without an error, its files move to `target` and `stale` go.

    Only `own` files are replaced. After a failure at any point, `target` is as it was. After a kill it is
    either that, or the next command finds the new run whole.
    """
    with ExitStack() as stack, _naming(target):
        scratch = stack.enter_context(scratch_folder(target))
        (draft := scratch / "draft").mkdir()
        yield draft
        refuse_others(target, sorted(path.name for path in draft.iterdir()), own)
        swap(draft, target, stale)


def with_run(target: Path) -> Path:
    """`target`, once it is known to hold a whole run."""
    if is_unfinished(target):
        with claimed(target):
            pass
    if not (target / RUN).is_file():
        raise FileNotFoundError(f"There is no {RUN} in {target}. Name a folder that `explore` wrote.")
    return target


def spare_inputs(target: Path, names: Collection[str], inputs: Iterable[Path | None]) -> None:
    """Raise if writing `names` into `target` would replace an input, or mix results with inputs."""
    for path in filter(None, inputs):
        if same_file(path, target):
            raise FileExistsError(
                f"{target} is the input folder. Choose another `out`, such as {target}/run."
            )
        if any(same_file(path, target / name) for name in names):
            raise FileExistsError(f"The results would replace the input, {path}. Choose another `out`.")


def same_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


def free_name(target: Path, pattern: str) -> str:
    return next(name for number in count(1) if not (target / (name := pattern.format(number))).exists())


def kept_copy(path: Path, into: Path) -> str:
    """Copy a file that is about to be replaced `into` a folder, and return the copy's name."""
    name = free_name(path.parent, f"{path.stem}-earlier-{{}}{path.suffix}")
    shutil.copyfile(path, into / name)
    return name


@contextmanager
def _naming(target: Path) -> Iterator[None]:
    """The system's own message names a hidden draft, or no path at all."""
    try:
        yield
    except OSError as error:
        if error.errno is None:  # one of our own messages
            raise
        raise OSError(error.errno, error.strerror, str(target)) from error
