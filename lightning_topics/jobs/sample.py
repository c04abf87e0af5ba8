"""Random rows for a person to code."""

import os
from contextlib import nullcontext
from dataclasses import replace
from numbers import Integral
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.jobs import outputs
from lightning_topics.jobs.results import Results, as_results
from lightning_topics.jobs.saving import own_paths
from lightning_topics.run import folder
from lightning_topics.run.archive import save_run
from lightning_topics.run.code_sheet import write_sheet
from lightning_topics.run.entries import entry_sizes
from lightning_topics.run.parts import Run
from lightning_topics.run.recent_codes import RECENT, save_recent
from lightning_topics.storage.files import written_whole


def sample(
    run: Results | str | os.PathLike[str],
    rows: int = 300,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    seed: int | None = None,
) -> pd.DataFrame:
    """`row`, `text` and an empty `code` for random rows that are neither coded nor in an earlier sample.

    They come in random order, so the first part of a sample is a sample too. The index is that of
    `documents`. After an update, the rows are drawn from the new ones until those have a sample.

    Args:
        run: what `explore` returned, or its folder. Either remembers the draw.
        rows: how many. Fewer come back where fewer are left.
        out: a .csv or .xlsx file to write them to. `overwrite` replaces an existing one.
        seed: by default the run's.
    """
    for name, value, least in ("rows", rows, 1), ("seed", seed or 0, 0):
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"{name}={value!r} must be a whole number of {least} or more.")
    target = None if out is None else Path(out).expanduser()
    if target and target.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"A sample is written as .csv or .xlsx, so name the file {target.stem}.xlsx.")
    home = folder.with_run(Path(run).expanduser()) if isinstance(run, str | os.PathLike) else None
    with folder.claimed(home) if home else nullcontext():
        found = as_results(run)
        if target:
            outputs.checked_file(target, overwrite, [], own_paths(found))
        drawn = _draw(found, rows, found.run.asked["seed"] if seed is None else seed, overwrite)
        texts = found.run.documents["text"].iloc[drawn].to_numpy()
        sheet = pd.DataFrame(
            {"row": drawn + 1, "text": texts, "code": None}, found.run.rows.table.index[drawn]
        )
        if target:
            write_sheet(sheet, _known_categories(found), target)
        codes = replace(found.run.codes, drawn=list(dict.fromkeys(found.run.codes.drawn + drawn.tolist())))
        found.tables.recode(codes)
        if home:
            _save_draws(found.run, home)
    return sheet


def _save_draws(run: Run, home: Path) -> None:
    if (home / RECENT).exists():  # run.zip stays as old as the tables beside it
        save_recent(run, home)
        return
    with written_whole(home / folder.RUN) as draft:
        save_run(run, draft)


def _draw(found: Results, rows: int, seed: int, again: bool) -> np.ndarray:
    documents, earlier, waves = found.run.documents, found.run.codes.drawn, found.run.waves
    coded = documents.index.isin(found.run.codes.entered["document"])
    uncoded = found.tables.plan.used & ~coded & np.asarray(documents.get("weight", 1) > 0)
    taken = documents.index.isin(earlier) | coded
    free = uncoded if again and taken[uncoded].all() else uncoded & ~taken
    if (unsampled := free & ~np.isin(waves, waves[taken])).any():
        free = unsampled
    if not free.any():
        advice = " or in an earlier sample. With --overwrite, those without a code are drawn again"
        raise InputError(f"Every row with a text is coded{advice * bool(uncoded.any())}.")
    return np.random.default_rng([seed, len(earlier)]).permutation(np.flatnonzero(free))[:rows]


def _known_categories(found: Results) -> list[str]:
    """Those coded so far, and the codebook's; or else the names that the user gave to topics."""
    coded, linked = list(found.run.codes.tags.columns), entry_sizes(found.tables).categories
    naming = found.tables.naming
    entries = [topic for topic in naming.given if topic < len(found.run.codebook.names)]
    names = coded + [naming.given[topic] for topic in entries if topic not in linked]
    return names or [name for topic, name in naming.given.items() if topic not in naming.hidden]
