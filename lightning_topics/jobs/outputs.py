"""What a run writes into its folder."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from lightning_topics.errors import InputError
from lightning_topics.run import folder
from lightning_topics.run.documents_file import retag_documents
from lightning_topics.run.exploration import Exploration
from lightning_topics.run.settings import Settings
from lightning_topics.run.tagged import share_columns
from lightning_topics.tables.spreadsheet import with_columns, write_csv

if TYPE_CHECKING:
    from lightning_topics.jobs.results import Results

_ALWAYS = (
    folder.RUN,
    folder.MODEL,
    folder.CONFIG,
    folder.EDITS,
    folder.PAGE,
    folder.DOCUMENTS,
    folder.WORKBOOK,
)
_OF_CODES = ("categories", "category_effects", "coder")


def expected_files(settings: Settings) -> list[str]:
    """Every file that a run with these settings may write, so that one in the way stops it early."""
    tables = _tables(
        families=True,
        together=True,
        dropped=True,
        groups=settings.group_column,
        trends=settings.time_column,
        themes=settings.group_column and settings.time_column,
        stability=settings.refits,
        comparison=settings.compare_topics,
        counts=settings.compare_topics,
        codebook=settings.codebook,
        check=settings.check_column,
        confusions=settings.check_column,
        **dict.fromkeys(_OF_CODES, settings.check_column),
    )
    return _files(tables, settings.passage_words != 0)


def own_files(exploration: Exploration) -> list[str]:
    """The files that this run writes, whatever its edits. Any other file in its folder is the user's."""
    return _files(_own_tables(exploration), exploration.run.split)


def write_report(found: Exploration, target: Path, draft: Path, keep_documents: bool) -> list[str]:
    """Write all that follows from the run and its edits into `draft`, and return any notices.

    With `keep_documents`, the documents.csv in `target` is this run's, and the user may have worked on it.
    """
    from lightning_topics.report.page import render_page

    notices, run, documents = [], found.run, target / folder.DOCUMENTS
    for name in _own_tables(found):
        write_csv(getattr(found, name), draft / f"{name}.csv")
    (draft / folder.PAGE).write_text(render_page(found), "utf-8")
    notices += _write_workbook(found, target, draft)
    if run.split:
        places = run.passages()
        added = share_columns(places, run.tags.passage_shares, found.naming)
        write_csv(
            with_columns(places[["row", "passage", "start", "end", "text"]], added), draft / folder.PASSAGES
        )
    if not (keep_documents and documents.is_file()):
        write_csv(found.documents, draft / folder.DOCUMENTS)
    elif not retag_documents(found, documents, draft / folder.DOCUMENTS):
        notices.append(
            f"{documents} was saved in another form, or has lost our columns, so its tags are not updated. "
            "Move it away and run `report` to get it afresh."
        )
    return notices


def _write_workbook(found: Exploration, target: Path, draft: Path) -> list[str]:
    from lightning_topics.report.workbook import was_changed, write_workbook

    path = target / folder.WORKBOOK
    # Excel and LibreOffice put such a file beside one that is open, and that may hold unsaved work.
    if path.is_file() and any((target / lock.format(path.name)).exists() for lock in ("~${}", ".~lock.{}#")):
        write_workbook(found, draft / (name := folder.free_name(target, "report-new-{}.xlsx")))
        return [f"{path} is open in another program, and was left as it is. The new workbook is {name}."]
    write_workbook(found, draft / path.name)
    if not (path.is_file() and was_changed(path)):
        return []
    shutil.copyfile(path, draft / (name := folder.free_name(target, "report-earlier-{}.xlsx")))
    return [f"You had changed {path}, so it is kept as {name}."]


def checked_file(target: Path, overwrite: bool, inputs: Iterable[Path], found: "Results") -> Path:
    """`target`, if a command may write there. An input or a file of the run is never replaced."""
    if not target.exists():
        return target
    if not target.is_file():
        raise InputError(f"{target} is a folder or a device. `out` must name a file.")
    if any(folder.same_file(target, path) for path in inputs):
        raise FileExistsError(f"{target} is the input, or a part of it. Choose another `out`.")
    if found.saved and any(folder.same_file(target, found.saved.folder / name) for name in own_files(found)):
        raise FileExistsError(f"{target} is one of the run's own files. Choose another `out`.")
    if not overwrite:
        raise FileExistsError(f"{target} exists. Choose another `out`, or add --overwrite.")
    return target


def _own_tables(exploration: Exploration) -> list[str]:
    run, plan = exploration.run, exploration.plan
    return _tables(
        changes=run.origin.updates,
        together=run.tags.mentions is not None,
        families=run.topics.families,
        dropped=len(run.words.dropped),
        groups=plan.groups is not None,
        trends=plan.bins is not None,
        themes=len(run.themes.weights),
        stability=len(run.refits.stability),
        comparison=len(run.refits.comparison),
        counts=len(run.refits.held_out),
        codebook=run.codebook.names,
        check="code" in run.documents,
        confusions="code" in run.documents,
        **dict.fromkeys(_OF_CODES, run.codes.coder),
    )


def _tables(**optional: object) -> list[str]:
    return ["topics", "words", "typical", "effects", *(name for name, held in optional.items() if held)]


def _files(tables: list[str], split: bool) -> list[str]:
    return [*_ALWAYS, *(f"{name}.csv" for name in tables), *[folder.PASSAGES] * split]
