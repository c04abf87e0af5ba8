"""A sheet of rows for a person to code."""

import os
from contextlib import ExitStack, nullcontext
from numbers import Integral
from pathlib import Path

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.jobs import outputs
from lightning_topics.jobs.results import Results, as_results
from lightning_topics.jobs.saving import own_paths
from lightning_topics.run import asking, folder
from lightning_topics.run.archive import save_run
from lightning_topics.run.code_sheet import SETTLED, SUGGESTION, write_sheet
from lightning_topics.run.parts import Run
from lightning_topics.run.recent_codes import RECENT, save_recent
from lightning_topics.storage.files import written_whole


def sample(
    run: Results | str | os.PathLike[str],
    rows: int = 300,
    *,
    teach: bool = False,
    settle: bool = False,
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
        teach: choose the rows that teach the model most, with its `suggestion`. They correct no figure.
        settle: give the rows on which people differ, with their codes and an empty `settled_code`.
        out: a .csv or .xlsx file to write them to. `overwrite` replaces an existing one.
        seed: by default the run's.
    """
    for name, value, least in ("rows", rows, 1), ("seed", seed or 0, 0):
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"{name}={value!r} must be a whole number of {least} or more.")
    if teach and settle:
        raise InputError("A sheet is either to teach or to settle. Ask for one of them.")
    if teach and rows > asking.MOST_TO_TEACH:
        raise InputError(
            f"At most {asking.MOST_TO_TEACH:,} rows are chosen at a time. Code those, and ask again."
        )
    target = None if out is None else Path(out).expanduser()
    if target and target.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"A sample is written as .csv or .xlsx, so name the file {target.stem}.xlsx.")
    home = folder.with_run(Path(run).expanduser()) if isinstance(run, str | os.PathLike) else None
    with folder.claimed(home) if home else nullcontext(), ExitStack() as drafts:
        found = as_results(run)
        if target:
            outputs.checked_file(target, overwrite, [], own_paths(found))
        seed = found.run.asked["seed"] if seed is None else seed
        sheet = _to_settle(found)[:rows] if settle else _to_code(found, rows, teach, seed, overwrite)
        places = sheet["row"].to_numpy() - 1
        sheet.index = found.run.rows.table.index[places]
        if target:  # it appears only once the run knows of its rows
            write_sheet(sheet, _offered(found), drafts.enter_context(written_whole(target)))
        if settle:
            return sheet
        found.tables.recode(asking.with_asked(found.run.codes, places, teach))
        if home:
            _save_draws(found.run, home)
    return sheet


def _save_draws(run: Run, home: Path) -> None:
    if (home / RECENT).exists():  # run.zip stays as old as the tables beside it
        save_recent(run, home)
        return
    with written_whole(home / folder.RUN) as draft:
        save_run(run, draft)


def _to_code(found: Results, rows: int, teach: bool, seed: int, again: bool) -> pd.DataFrame:
    state, codes = found.tables, found.run.codes
    free, waiting = asking.unasked(state), asking.uncoded(state)
    waiting[codes.drawn if teach else codes.chosen] = False
    if not (free := free if free.any() or not again else waiting).any():
        advice = " or in an earlier sample. With --overwrite, those without a code are drawn again"
        raise InputError(f"Every row with a text is coded{advice * bool(asking.uncoded(state).any())}.")
    places = (asking.choose if teach else asking.draw)(state, free, rows, seed)
    sheet = pd.DataFrame({"row": places + 1, "text": found.run.documents["text"].iloc[places].to_numpy()})
    if teach:
        sheet[SUGGESTION] = codes.answers["category"].to_numpy()[places] if codes.coder else None
    return sheet.assign(code=None)


def _to_settle(found: Results) -> pd.DataFrame:
    if found.unsettled.empty:
        raise InputError("There is nothing to settle: no row has different codes from different people.")
    return found.unsettled.assign(**{SETTLED: None})


def _offered(found: Results) -> list[str]:
    """The known categories, or else the names that the user gave to topics."""
    naming = found.tables.naming
    named = [name for topic, name in naming.given.items() if topic not in naming.hidden]
    return asking.known_categories(found.tables) or named
