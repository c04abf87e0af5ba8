"""From a table of texts to a folder with a report, and that report again after edits."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lightning_topics.analysis.exploration import Exploration
from lightning_topics.exploration import folder, outputs
from lightning_topics.exploration.archive import load_run, save_run
from lightning_topics.exploration.config_file import config_text
from lightning_topics.exploration.edits_file import carry_edits, read_edits
from lightning_topics.exploration.progress import sayer
from lightning_topics.exploration.reading import read_input
from lightning_topics.exploration.settings import Settings
from lightning_topics.tables.readers import is_path


def explore(
    source: Any,
    text_column: str | list[str] = "text",
    *,
    out: str | os.PathLike[str],
    overwrite: bool = False,
    progress: bool = True,
    model: Any = None,
    tokenizer: Callable[[str], list[str]] | None = None,
    embeddings: Any = None,
    **settings: Any,
) -> Exploration:
    """Fit topics to a table, analyse them, and write report.html and its tables into the folder `out`.

    Args:
        source: a file, a folder of text files, a DataFrame, a Dataset or a list of strings.
        overwrite: replace an earlier run in `out`. Other files there are left alone.
        progress: print what was read, what was set aside, and each step.
        model: any topic model's class, a function `(num_topics, seed=...)` that builds one, or one unfitted.
        tokenizer: any function from a text to its words.
        embeddings: a sentence encoder's name or folder, a function from texts to vectors, an array with a
            vector for each row, or a column of them.
        settings: the command's other flags, such as `group_column`, `time_column` and `covariates`.
    """
    asked = Settings(text_column, embeddings=embeddings if is_path(embeddings) else None, **settings)
    target, path = Path(out).expanduser(), Path(source).expanduser() if is_path(source) else None
    say = sayer(progress)
    with folder.claimed(target):
        earlier = _earlier_run(target, overwrite)
        own = outputs.own_files(earlier) if earlier else []
        _spare_inputs(target, [*own, *outputs.expected_files(asked, split=False)], path, asked.codebook)

        given = read_input(source, asked, embeddings)
        folder.refuse_others(target, outputs.expected_files(asked, asked.passage_words != 0), own)

        from lightning_topics.exploration.assembly import fit_run  # a wrong input need not await torch

        run, trainer = fit_run(given, asked, say, model, tokenizer)
        found = Exploration(run)
        for note in found.cautions:
            say(f"  {note}")

        say("Writing the report")
        with folder.staged(target, own, stale=own) as draft:
            save_run(run, draft / folder.RUN)
            trainer.save_checkpoint(draft / folder.MODEL, weights_only=True)
            (draft / folder.CONFIG).write_text(config_text(run, path), "utf-8")
            outputs.write_documents(given.table, found, draft)
            outputs.write_report(found, draft)
            notice = carry_edits(found, earlier, target, draft)
    if notice:
        say(notice)
    return found


def rebuild_report(out: str | os.PathLike[str]) -> Exploration:
    """Write the report and its tables again from the run in `out` and its edits.yaml, without training."""
    target = Path(out).expanduser()
    _require_run(target)
    with folder.claimed(target):
        found = open_exploration(target)
        with folder.staged(target, outputs.own_files(found)) as draft:
            outputs.write_report(found, draft)
            outputs.retag_documents(found, target, draft)
    return found


def open_exploration(target: Path) -> Exploration:
    """The run in a folder, with its edits."""
    _require_run(target)
    run = load_run(target / folder.RUN)
    return Exploration(run, read_edits(target / folder.EDITS, run.num_topics, len(set(run.topics.families))))


def _require_run(target: Path) -> None:
    if not (target / folder.RUN).is_file():
        raise FileNotFoundError(f"There is no {folder.RUN} in {target}. Name a folder that `explore` wrote.")


def _earlier_run(target: Path, overwrite: bool) -> Exploration | None:
    if not (target / folder.RUN).is_file():
        return None
    if not overwrite:
        raise FileExistsError(
            f"{target} already holds an earlier run. Choose another `out`, or add --overwrite."
        )
    return Exploration(load_run(target / folder.RUN))


def _spare_inputs(target: Path, names: list[str], *inputs: Any) -> None:
    for path in (Path(given).expanduser() for given in inputs if is_path(given)):
        if any(folder.same_file(path, target / name) for name in names):
            raise FileExistsError(f"The results would replace the input, {path}. Choose another `out`.")
