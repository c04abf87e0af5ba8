"""From a table of texts to a folder with a report, and that report again after edits."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from lightning_topics.analysis.edits import edits_template, read_edits
from lightning_topics.analysis.exploration import Exploration
from lightning_topics.analysis.run import Run
from lightning_topics.analysis.settings import Settings
from lightning_topics.exploration import folder
from lightning_topics.exploration.fitting import fit_run
from lightning_topics.exploration.study import prepare_study
from lightning_topics.report.page import render_page
from lightning_topics.tables.readers import is_path
from lightning_topics.tables.spreadsheet import with_proportions, write_csv
from lightning_topics.text.passages import document_proportions


def explore(
    source: Any,
    text_column: str = "text",
    *,
    out: str | os.PathLike[str],
    overwrite: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Exploration:
    """Fit topics to a table, analyse them, and write report.html and its tables into the folder `out`.

    Args:
        source: a file, a folder of text files, a DataFrame, a Dataset or a list of strings.
        overwrite: replace an earlier run in `out`. Other files there are left alone.
        progress: print what was read, what was set aside, and each step.
        settings: the command's other flags, such as `group_column`, `time_column` and `covariates`.
    """
    chosen, target = Settings(text_column, **settings), Path(out).expanduser()
    path = Path(source).expanduser() if is_path(source) else None
    folder.check_free(target, overwrite, path)
    study = prepare_study(source, chosen)
    say = (lambda line: print(line, flush=True)) if progress else (lambda line: None)
    with folder.staged(target, folder.RUN_FILES) as draft:
        run, trainer = fit_run(study, path.resolve().name if path else "", say)
        say("Writing the report")
        exploration = Exploration(run)
        run.save(draft / folder.RUN)
        trainer.save_checkpoint(draft / "model.ckpt", weights_only=True)
        config = {"source": str(path)} if path else {}
        (draft / "config.yaml").write_text(
            yaml.safe_dump(config | asdict(run.settings), sort_keys=False, allow_unicode=True), "utf-8"
        )
        (draft / folder.EDITS).write_text(edits_template(exploration.topics["words"].tolist()), "utf-8")
        _write_proportions(study.table, run, draft)
        _write_report(exploration, draft)
        if kept := folder.keep_edits(target, draft):
            say(f"The earlier run's edits are kept as {kept}. They are not applied, as the topics are new.")
    return exploration


def rebuild_report(out: str | os.PathLike[str]) -> Exploration:
    """Write the report and its tables again from the run in `out` and its edits.yaml, without training."""
    target = Path(out).expanduser()
    if not (target / folder.RUN).is_file():
        raise FileNotFoundError(f"There is no {folder.RUN} in {target}. Name a folder that `explore` wrote.")
    run = Run.load(target / folder.RUN)
    exploration = Exploration(run, read_edits(target / folder.EDITS, len(run.word_scores)))
    with folder.staged(target, folder.REPORT_FILES) as draft:
        _write_report(exploration, draft)
    return exploration


def _write_proportions(table: pd.DataFrame, run: Run, draft: Path) -> None:
    owners, known_words = run.passages["document"].to_numpy(), run.passages["known_words"].to_numpy()
    shares = document_proportions(owners, known_words, run.proportions).astype(np.float32)
    documents = with_proportions(table, run.documents["known_words"].to_numpy(), shares)
    if run.settings.drop_duplicates:
        documents = documents.rename(columns={"dropped_as_duplicate": "input_dropped_as_duplicate"})
        documents["dropped_as_duplicate"] = run.documents["duplicate"]
    write_csv(documents, draft / "documents.csv")
    if run.settings.passage_words:
        places = run.passages.assign(row=owners + 1, passage=run.passages.groupby("document").cumcount() + 1)
        passages = with_proportions(places[["row", "passage", "text"]], known_words, run.proportions)
        write_csv(passages, draft / "passages.csv")


def _write_report(exploration: Exploration, draft: Path) -> None:
    for name in folder.TABLES:
        table = getattr(exploration, name)
        if len(table) or name == "effects":
            write_csv(table, draft / f"{name}.csv")
    (draft / folder.PAGE).write_text(render_page(exploration), "utf-8")
