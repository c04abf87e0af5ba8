"""From a table of texts to a run, and its report again after edits."""

import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from lightning_topics.jobs import outputs
from lightning_topics.jobs.fitting.run_model import FittedModel
from lightning_topics.jobs.progress import sayer
from lightning_topics.jobs.reading.input import asked_of, read_input
from lightning_topics.jobs.reading.languages import languages_of
from lightning_topics.jobs.results import Results, open_run
from lightning_topics.jobs.saving import Saved, claimed_for_run, write_run
from lightning_topics.run import folder
from lightning_topics.run.archive import save_run
from lightning_topics.run.code_sheet import read_codes
from lightning_topics.run.config_file import config_text
from lightning_topics.run.edits import Edits
from lightning_topics.run.settings import Settings
from lightning_topics.tables.readers import is_path
from lightning_topics.tables.token_lists import readable


def explore(
    source: Any,
    text_column: str | Sequence[str] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    progress: bool = True,
    model: Any = None,
    tokenizer: Callable[[str], list[str]] | None = None,
    embeddings: Any = None,
    codes: Any = None,
    **settings: Any,
) -> Results:
    """Fit topics to a table, and analyse them.

    Args:
        source: a file, a folder of documents, a DataFrame, a Dataset or a list of strings.
        out: the folder for the report and its tables. With None nothing is written.
        overwrite: replace an earlier run in `out`. Other files there are left alone.
        progress: print what was read, what was set aside, and each step.
        model: any topic model's class, a function `(num_topics, seed=...)` that builds one, or one unfitted.
        tokenizer: any function from a text to its words.
        embeddings: a sentence encoder's name or folder, a function from texts to vectors, an array with a
            vector for each row, or a column of them.
        codes: people's codes for some rows, as a Series with the table's index.
        settings: the command's other flags, such as `group_column`, `time_column` and `covariates`.
    """
    if isinstance(settings.get("check_column"), pd.Series):
        codes = settings.pop("check_column")
    asked = Settings(
        text_column=text_column or (), embeddings=embeddings if is_path(embeddings) else None, **settings
    )
    target = None if out is None else Path(out).expanduser()
    path, say = Path(source).expanduser() if is_path(source) else None, sayer(progress)
    with ExitStack() as stack:
        if target:
            earlier = stack.enter_context(claimed_for_run(target, overwrite))
            own = outputs.own_files(earlier) if earlier else []
            folder.spare_inputs(target, [*own, *outputs.expected_files(asked)], [path, *asked.files()])
        given = read_input(source, asked, embeddings, [target] if target else [])
        if (
            "language" not in settings
            and tokenizer is None
            and len(languages := languages_of(given.texts)) > 1
        ):
            asked = replace(asked, language=languages)
            given.notes.append(
                f"Stop words are dropped in these languages: {', '.join(languages)}. --language sets them."
            )
        if codes is not None:
            read_codes(
                codes, pd.Series(given.texts).map(readable), given.table.index
            )  # so that no fit is lost
        if target:
            folder.refuse_others(target, outputs.expected_files(asked), own)

        from lightning_topics.jobs.fitting.assembly import fit_run  # a wrong input need not await torch

        run, fitted = fit_run(given, asked, say, model, tokenizer)
        found = Results(run, Edits(), FittedModel(fitted), config_text(run, asked_of(given, asked), path))
        if codes is not None:
            found.add_codes(codes)
        for note in found.cautions:
            say(f"  {note}")
        if target:
            say("Writing the report")
            write_run(found, target, earlier, say)
    return found


def rebuild_report(
    out: str | os.PathLike[str],
    codes: Any = None,
    *,
    overwrite: bool = False,
    progress: bool = False,
    **options: Any,
) -> Results:
    """Write the report and its tables again from the run in `out` and its edits.yaml, without a new fit.

    `codes`, `overwrite` and `options` are those of `Results.add_codes`. The run keeps the codes.
    """
    target = folder.with_run(Path(out).expanduser())
    with folder.claimed(target):
        found = open_run(target)
        own = outputs.own_files(found)
        if codes is not None:
            folder.spare_inputs(
                target, set(own) - {folder.DOCUMENTS}, [Path(codes)] if is_path(codes) else []
            )
            found.add_codes(codes, overwrite=overwrite, progress=progress, **options)
        with folder.staged(target, own) as draft:
            if codes is not None:
                save_run(found.run, draft / folder.RUN)
            notices = outputs.write_report(found, target, draft, keep_documents=True)
        found.saved = Saved.now(target)
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    return found
