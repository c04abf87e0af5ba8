"""A run's folder: which files are the run's own, and how they are replaced all together or not at all."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from lightning_topics.storage.files import scratch_folder

PAGE, RUN, EDITS, MODEL, CONFIG = "report.html", "run.zip", "edits.yaml", "model.ckpt", "config.yaml"
DOCUMENTS, WORKBOOK = "documents.csv", "report.xlsx"
_LOCK = ".lightning-topics-lock"


@contextmanager
def claimed(target: Path) -> Iterator[None]:
    """Keep other runs out of `target` for the block. A folder that was made for it and stays empty goes."""
    if target.exists() and not target.is_dir():
        raise NotADirectoryError(f"{target} is a file. `out` must name a folder.")
    made = list(takewhile(lambda path: not path.exists(), (target, *target.parents)))
    lock = FileLock(target / _LOCK, timeout=0)
    with _naming(target):
        target.mkdir(parents=True, exist_ok=True)
        with suppress(Timeout):
            lock.acquire()
    if not lock.is_locked:
        raise FileExistsError(f"Another run is writing to {target}. Wait for it, or choose another `out`.")
    try:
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

    Only `own` files are replaced. After a failure at any point, `target` is as it was.
    """
    with ExitStack() as stack, _naming(target):
        scratch = stack.enter_context(scratch_folder(target))
        (draft := scratch / "new").mkdir()
        (spare := scratch / "earlier").mkdir()
        yield draft
        # run.zip goes first: if the process is killed midway, `report` or --overwrite can still finish.
        names = sorted((path.name for path in draft.iterdir()), key=lambda name: (name != RUN, name))
        refuse_others(target, names, own)
        _swap(draft, target, spare, [*names, *(name for name in stale if name not in names)])


def with_run(target: Path) -> Path:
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


def _swap(draft: Path, target: Path, spare: Path, names: list[str]) -> None:
    for name in names:
        if (target / name).is_file():
            try:
                os.link(target / name, spare / name)
            except OSError:  # not every file system has hard links
                shutil.copy2(target / name, spare / name)
    done = []
    try:
        for name in names:
            if (draft / name).exists():
                (draft / name).replace(target / name)
            elif (spare / name).exists():
                (target / name).unlink()
            done.append(name)
    except BaseException as error:
        for moved in reversed(done):
            if (spare / moved).exists():
                (spare / moved).replace(target / moved)
            else:
                (target / moved).unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise type(error)(
                f"{target / name} cannot be replaced: {error.strerror or error}. If it is open in another "
                "program, close it and try again. The folder is as it was."
            ) from error
        raise


@contextmanager
def _naming(target: Path) -> Iterator[None]:
    """The system's own message names a hidden draft, or no path at all."""
    try:
        yield
    except OSError as error:
        if error.errno is None:  # one of our own messages
            raise
        raise OSError(error.errno, error.strerror, str(target)) from error
