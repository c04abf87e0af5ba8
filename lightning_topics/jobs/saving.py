"""A whole run into a folder, in place of any earlier one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.jobs import outputs
from lightning_topics.jobs.fitting.run_model import FittedModel, StoredModel
from lightning_topics.jobs.memory import release_memory
from lightning_topics.jobs.progress import Say
from lightning_topics.run import folder
from lightning_topics.run.archive import load_run, save_run
from lightning_topics.run.code_sheet import as_sheet
from lightning_topics.run.coded import up_to_date
from lightning_topics.run.edits import Edits
from lightning_topics.run.edits_file import EarlierEdits, carry_edits, read_edits, write_edits
from lightning_topics.run.parts import Run
from lightning_topics.run.recent_codes import RECENT, with_recent
from lightning_topics.run.tables.declared import Tables
from lightning_topics.tables.spreadsheet import write_csv


class Saved(NamedTuple):
    """Where a run was read or written, and how its files were then."""

    folder: Path
    stamp: list[tuple[int, int]]  # of run.zip, and of any codes.zip
    edits: bytes | None = None  # edits.yaml, if it was ours and so holds no comment of the user's

    @classmethod
    def now(cls, home: Path, edits: bytes | None = None) -> Self:
        files = [path.stat() for name in (folder.RUN, RECENT) if (path := home / name).exists()]
        return cls(home.resolve(), [(status.st_size, status.st_mtime_ns) for status in files], edits)

    def is_in(self, target: Path) -> bool:
        """Whether `target` still holds that very run."""
        return (target / folder.RUN).is_file() and self[:2] == self.now(target)[:2]


@dataclass(eq=False, repr=False)
class OpenRun:
    """All that a run's folder holds, in memory."""

    tables: Tables
    model: FittedModel | StoredModel
    config: str  # the text of config.yaml
    saved: Saved | None = None
    history: tuple[Edits, ...] = ()  # the edits as they were before each change

    @property
    def run(self) -> Run:
        return self.tables.run

    def __copy__(self) -> Self:
        """The copy takes edits and codes of its own."""
        return replace(self, tables=copy(self.tables))


def own_paths(found: OpenRun) -> list[Path]:
    """The run's files, if it has a folder."""
    return [found.saved.folder / name for name in outputs.own_files(found.tables)] if found.saved else []


class Earlier(NamedTuple):
    """What a new run needs of the one in its folder, if any. All of that would fill the memory meanwhile."""

    files: Sequence[str] = ()
    codes: pd.DataFrame | None = None  # those that came in sheets
    edits: EarlierEdits | None = None

    @classmethod
    def of(cls, home: Path) -> Self:
        tables = Tables(with_recent(load_run(home / folder.RUN), home))
        return cls(outputs.own_files(tables), as_sheet(tables.run), EarlierEdits(tables, home / folder.EDITS))


@contextmanager
def claimed_for_run(target: Path, overwrite: bool) -> Iterator[Earlier]:
    """Keep other runs out of `target` for the block."""
    with folder.claimed(target):
        if (taken := (target / folder.RUN).is_file()) and not overwrite:
            raise FileExistsError(
                f"{target} already holds an earlier run. Choose another `out`, or add --overwrite."
            )
        yield Earlier.of(target) if taken else Earlier()


def write_run(found: OpenRun, target: Path, earlier: Earlier, say: Say) -> None:
    """Inside `claimed_for_run`."""
    found.tables.recode(up_to_date(found.run))
    same = found.saved is not None and found.saved.is_in(target)
    stale = set(earlier.files) - {folder.EDITS, folder.DOCUMENTS, folder.WORKBOOK}
    with folder.staged(target, earlier.files, stale) as draft:
        release_memory()
        save_run(found.run, draft / folder.RUN)
        release_memory()
        found.model.save(draft / folder.MODEL)
        if found.config:
            (draft / folder.CONFIG).write_text(found.config, "utf-8")
        notices = outputs.write_report(found.tables, target, draft, keep_documents=same)
        if same:
            notices += _revise_edits(found, target, draft)
        else:
            notices += _keep_codes(found.run, earlier.codes, target, draft)
            notices += carry_edits(found.tables, earlier.edits, target, draft)
            if found.tables.edits != Edits():
                write_edits(draft / folder.EDITS, found.tables.edits)
        written = (draft / folder.EDITS).read_bytes() if (draft / folder.EDITS).exists() else None
    found.saved = Saved.now(target, written)
    for notice in notices:
        say(notice)


def _keep_codes(run: Run, codes: pd.DataFrame | None, target: Path, draft: Path) -> list[str]:
    """Codes that came in sheets cost hours, and the earlier run may hold their only copy."""
    if codes is None or set(codes.itertuples(index=False)) <= set(as_sheet(run).itertuples(index=False)):
        return []
    write_csv(codes, draft / (kept := folder.free_name(target, "codes-earlier-{}.csv")))
    return [
        f"The earlier run's codes are kept as {kept}. If the rows are the same, `report --codes` takes it."
    ]


def _revise_edits(found: OpenRun, target: Path, draft: Path) -> list[str]:
    """Bring the run's own edits.yaml up to date. What a person typed there is kept beside it."""
    path, run, stored = target / folder.EDITS, found.run, None
    with suppress(InputError):
        stored = read_edits(path, run)
    if stored == found.tables.edits:
        return []
    write_edits(draft / folder.EDITS, found.tables.edits)
    if stored == Edits() or (found.saved and path.read_bytes() == found.saved.edits):
        return []
    return [f"{path} held other edits, which are kept as {folder.kept_copy(path, draft)}."]
