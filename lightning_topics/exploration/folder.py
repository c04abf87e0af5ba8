"""A run's folder: which files are the run's own, and how they are replaced without loss."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from lightning_topics.tables.files import scratch_folder

PAGE, RUN, EDITS = "report.html", "run.zip", "edits.yaml"
TABLES = ("topics", "words", "typical", "effects", "groups", "trends", "themes", "stability", "comparison")
REPORT_FILES = (*(f"{name}.csv" for name in TABLES), PAGE)
RUN_FILES = ("model.ckpt", "config.yaml", "documents.csv", "passages.csv", EDITS, RUN, *REPORT_FILES)


def check_free(target: Path, overwrite: bool, source: Path | None) -> None:
    """Raise if a run in `target` would replace the input or, without `overwrite`, any other file."""
    if target.exists() and not target.is_dir():
        raise NotADirectoryError(f"{target} is a file. `out` must name a folder.")
    taken = [name for name in RUN_FILES if (target / name).exists()]
    if source is not None and source.exists() and any(source.samefile(target / name) for name in taken):
        raise FileExistsError(f"The results would replace the input, {source}. Choose another `out`.")
    if taken and not overwrite:
        held = "an earlier run" if RUN in taken else f"{taken[0]}, which a run would replace"
        raise FileExistsError(f"{target} already holds {held}. Choose another `out`, or add --overwrite.")


@contextmanager
def staged(target: Path, names: Sequence[str]) -> Iterator[Path]:
    """Yield a scratch folder. If the block ends without an error, its files replace `names` in `target`.

    Until then `target` is as it was, so a failure or a full disk costs no earlier result.
    """
    nearest = next(path for path in (target, *target.absolute().parents) if path.exists())
    with scratch_folder(nearest) as scratch:
        draft = scratch / "run"
        draft.mkdir()
        yield draft
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(target)
            return
        written = {path.name for path in draft.iterdir()}
        for name in [*written.difference(names), *names]:
            if name in written:
                (draft / name).replace(target / name)
            else:
                (target / name).unlink(missing_ok=True)


def keep_edits(target: Path, draft: Path) -> str | None:
    """Copy an earlier run's edits, if there are any, to a free name in the draft; and return that name."""
    if not (target / EDITS).is_file():
        return None
    lines = {line.strip() for line in (target / EDITS).read_text("utf-8-sig", "replace").splitlines()}
    if {line for line in lines if line and not line.startswith("#")} <= {"names:", "merge: []", "hide: []"}:
        return None
    name = next(
        name for number in count(1) if not (target / (name := f"edits-earlier-{number}.yaml")).exists()
    )
    shutil.copyfile(target / EDITS, draft / name)
    return name
