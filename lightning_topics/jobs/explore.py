"""The `explore` job: from a table of texts to a run."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from lightning_topics.jobs import outputs
from lightning_topics.jobs.fitting.run_model import FittedModel
from lightning_topics.jobs.progress import sayer, tell
from lightning_topics.jobs.reading.input import asked_of, read_input
from lightning_topics.jobs.results import Results
from lightning_topics.jobs.saving import claimed_for_run, write_run
from lightning_topics.run import folder
from lightning_topics.run.cautions import cautions
from lightning_topics.run.code_sheet import read_codes
from lightning_topics.run.coded import with_codes
from lightning_topics.run.config_file import config_text
from lightning_topics.run.settings import Settings
from lightning_topics.run.tables.declared import Tables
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
            own = earlier.files
            folder.spare_inputs(target, [*own, *outputs.expected_files(vars(asked))], [path, *asked.files()])
        given = read_input(source, asked, embeddings, [target] if target else [])
        if codes is not None:  # a wrong sheet is refused now, so that no fit is lost
            read_codes(codes, pd.Series(given.texts).map(readable), given.table.index)
        if target:
            folder.refuse_others(target, outputs.expected_files(vars(asked)), own)

        from lightning_topics.jobs.fitting.steps import fit_run  # a wrong input need not await torch

        run, plan, fitted = fit_run(given, asked, say, model, tokenizer)
        if len(given.codes):
            run = run.with_codes(with_codes(run, given.codes, None)[0])
        config = config_text(run, asked_of(given, asked), path)
        found = Results(Tables(run, plan=plan), FittedModel(fitted), config)
        if codes is not None:
            found.add_codes(codes, overwrite=given.codes.empty)  # a doubtful spelling must not cost the fit
        tell(say, cautions(found.tables))
        if target:
            say("Writing the report")
            write_run(found, target, earlier, say)
    return found
