"""run.zip: a `Run`, field by field."""

from contextlib import suppress
from dataclasses import fields
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.run.parts import Run
from lightning_topics.run.settings import Settings, without_paths
from lightning_topics.storage.archive import read_archive, read_builtins, write_archive
from lightning_topics.storage.run_formats import FORMAT_VERSION, migrated


def save_run(run: Run, path: Path) -> None:
    values = {
        f"{part.name}/{name}": value
        for part in fields(run)
        for name, value in vars(getattr(run, part.name)).items()
    }
    values["origin/notes"] = [[note.fact, note.advice, note.kind] for note in run.origin.notes]
    write_archive({"format_version": FORMAT_VERSION} | values, path)


def load_run(path: Path) -> Run:
    """The run in a file of this format or an earlier one."""
    try:
        values = migrated(read_archive(path), path)
        run = Run(**{part.name: _part(part.type, part.name, values) for part in fields(Run)})
    except InputError:
        raise
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
        raise InputError(
            f"{path} is damaged, or was not written by `explore`. Run `explore` again, into another folder."
        ) from None
    run.origin.notes = [Note(*parts) for parts in values["origin/notes"]]
    run.origin.asked = without_paths(Settings().as_dict() | run.asked)
    # Parquet keeps no rows of a table without columns, and gives lists back as arrays.
    run.rows.covariates = run.rows.covariates.reindex(run.documents.index)
    for table in run.refits.stability, run.refits.comparison:
        table["words"] = table["words"].map(list)
    return run


def _part(kind: Any, name: str, values: dict[str, Any]) -> Any:
    return kind(**{own.name: values[key] for own in fields(kind) if (key := f"{name}/{own.name}") in values})


def stored_answers(path: Path) -> pd.DataFrame:
    """`Codes.answers` alone. It is empty for a run that never had any."""
    with suppress(KeyError), ZipFile(path) as archive:
        return pd.read_parquet(BytesIO(archive.read("codes/answers.parquet")))
    return pd.DataFrame()


def stored_lessons(path: Path) -> dict[str, Any]:
    return read_builtins(path).get("shaping/lessons", {})
