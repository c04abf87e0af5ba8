"""What a run writes into its folder."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any

from lightning_topics.errors import InputError
from lightning_topics.functional.threads import one_thread
from lightning_topics.run import folder
from lightning_topics.run.documents_file import retag_documents
from lightning_topics.run.recent_codes import RECENT
from lightning_topics.run.tables.declared import TABLES, Tables
from lightning_topics.tables.bulk import meanwhile
from lightning_topics.tables.spreadsheet import write_csv

_OTHERS = (folder.RUN, folder.MODEL, folder.CONFIG, folder.EDITS, RECENT, folder.PAGE, folder.WORKBOOK)


def expected_files(asked: Mapping[str, Any]) -> list[str]:
    """Every file that a run with these settings may write, so that one in the way stops it early."""
    return [*_OTHERS, *(f"{name}.csv" for name, table in TABLES.items() if all(map(asked.get, table.needs)))]


def own_files(tables: Tables) -> list[str]:
    """The files that this run writes, whatever its edits. Any other file in its folder is the user's."""
    return [*_OTHERS, *(f"{name}.csv" for name in tables.held())]


def write_report(
    found: Tables, target: Path, draft: Path, keep_documents: bool, recoded: bool = False
) -> list[str]:
    """Write all that follows from the run and its edits into `draft`, and return any notices.

    With `keep_documents`, the documents.csv in `target` is this run's, and the user may have worked on it.
    Where the run was `recoded`, its passages.csv stays unless the topics have changed too.
    """
    write_csv(found.topics, topics := draft / "topics.csv")
    passages = "passages" in found.held() and not (recoded and _has_passages(found, target, topics))
    # A copy has its own values, so another thread may read it, and its large tables are not kept.
    write_rows = partial(_write_rows, copy(found), target, draft, passages, keep_documents)
    with one_thread("blas"), meanwhile(write_rows) as rows:
        for name in set(found.held()) - {"topics", "documents", "passages"}:
            write_csv(getattr(found, name), draft / f"{name}.csv")
        return _write_page_and_workbook(found, target, draft) + rows.result()


def _has_passages(found: Tables, target: Path, topics: Path) -> bool:
    """Whether the passages.csv there still holds. It came with the old topics.csv, which shows every name and
    merge, but perhaps not which of two equal texts was moved."""
    earlier = target / topics.name
    there = earlier.is_file() and (target / "passages.csv").is_file()
    return there and not found.contents.steps and earlier.read_bytes() == topics.read_bytes()


def _write_rows(found: Tables, target: Path, draft: Path, passages: bool, keep_documents: bool) -> list[str]:
    if passages:
        write_csv(copy(found).passages, draft / "passages.csv")
    if keep_documents and (target / folder.DOCUMENTS).is_file():
        return retag_documents(copy(found), target / folder.DOCUMENTS, draft / folder.DOCUMENTS)
    write_csv(copy(found).documents, draft / folder.DOCUMENTS)
    return []


def _write_page_and_workbook(found: Tables, target: Path, draft: Path) -> list[str]:
    from lightning_topics.report.page import render_page
    from lightning_topics.report.sheets import was_changed
    from lightning_topics.report.workbook import write_workbook

    def write_page() -> None:
        (draft / folder.PAGE).write_text(render_page(found), "utf-8")

    path = target / folder.WORKBOOK
    # Excel and LibreOffice put such a file beside one that is open, and that may hold unsaved work.
    if path.is_file() and any((target / lock.format(path.name)).exists() for lock in ("~${}", ".~lock.{}#")):
        write_workbook(found, draft / (name := folder.free_name(target, "report-new-{}.xlsx")), write_page)
        return [f"{path} is open in another program, and was left as it is. The new workbook is {name}."]
    write_workbook(found, draft / path.name, write_page)
    changed = path.is_file() and was_changed(path)
    return [f"You had changed {path}, so it is kept as {folder.kept_copy(path, draft)}."] if changed else []


def checked_file(target: Path, overwrite: bool, inputs: Iterable[Path], own: Iterable[Path]) -> Path:
    """`target`, if a command may write there. An input or a file of the run is never replaced."""
    if not target.exists():
        return target
    if not target.is_file():
        raise InputError(f"{target} is a folder or a device. `out` must name a file.")
    if any(folder.same_file(target, path) for path in inputs):
        raise FileExistsError(f"{target} is the input, or a part of it. Choose another `out`.")
    if any(folder.same_file(target, path) for path in own):
        raise FileExistsError(f"{target} is one of the run's own files. Choose another `out`.")
    if not overwrite:
        raise FileExistsError(f"{target} exists. Choose another `out`, or add --overwrite.")
    return target
