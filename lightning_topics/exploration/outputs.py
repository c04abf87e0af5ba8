"""What a run writes into its folder."""

import csv
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_topics.analysis.exploration import Exploration
from lightning_topics.analysis.naming import Naming
from lightning_topics.errors import InputError
from lightning_topics.exploration import folder
from lightning_topics.exploration.settings import Settings
from lightning_topics.tables.lengths import CHUNK_ROWS
from lightning_topics.tables.spreadsheet import with_columns, with_proportions, write_csv

_ALWAYS = (folder.RUN, folder.MODEL, folder.CONFIG, folder.EDITS, folder.PAGE, folder.DOCUMENTS)
_MAIN = ["main_topic", "main_name"]


def expected_files(settings: Settings, split: bool) -> list[str]:
    """Every file that a run with these settings may write, so that one in the way stops it early."""
    tables = _tables(
        families=True,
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
    )
    return _files(tables, split)


def own_files(exploration: Exploration) -> list[str]:
    """The files that this run writes, whatever its edits. Any other file in its folder is the user's."""
    return _files(_own_tables(exploration), exploration.run.split)


def write_report(exploration: Exploration, draft: Path) -> None:
    from lightning_topics.report.page import render_page

    for name in _own_tables(exploration):
        write_csv(getattr(exploration, name), draft / f"{name}.csv")
    (draft / folder.PAGE).write_text(render_page(exploration), "utf-8")
    run = exploration.run
    if run.split:
        places = run.passages()
        table = tagged(
            places[["row", "passage", "text"]], run.tags.passages, run.tags.passage_shares, exploration.naming
        )
        write_csv(table, draft / folder.PASSAGES)


def write_documents(table: pd.DataFrame, exploration: Exploration, draft: Path) -> None:
    run = exploration.run
    duplicates = run.documents["duplicate"] if run.asked["drop_duplicates"] else None
    table = tagged(table, run.documents, exploration.model_shares, exploration.naming, duplicates)
    write_csv(table, draft / folder.DOCUMENTS)


def tagged(
    table: pd.DataFrame,
    rows: pd.DataFrame,
    shares: np.ndarray,
    naming: Naming,
    duplicates: pd.Series | None = None,
) -> pd.DataFrame:
    """The table, then the columns of documents.csv. `rows` has each one's `known_words` and `placed`."""
    added = naming.main_topics(shares, rows["placed"].to_numpy())
    if duplicates is not None:
        added.insert(0, "dropped_as_duplicate", duplicates.to_numpy())
    table = with_proportions(table, rows["known_words"].to_numpy(), shares.astype(np.float32))
    return with_columns(table, added)


def retag_documents(exploration: Exploration, target: Path, draft: Path) -> None:
    """Write documents.csv again with new main topics, where it is present.

    Each row's topic comes from its own cells, so the user may have sorted the file, or added columns.
    """
    path = target / folder.DOCUMENTS
    if not path.is_file():
        return
    try:
        write_csv(_retagged(path, exploration), draft / folder.DOCUMENTS)
    except (ValueError, csv.Error):
        warnings.warn(
            f"{path} was saved in another form, or has lost its topic columns, so its main_topic and "
            "main_name are not updated. `apply` on the input writes them afresh.",
            stacklevel=3,
        )


def _retagged(path: Path, exploration: Exploration) -> Iterator[pd.DataFrame]:
    csv.field_size_limit(2**31 - 1)
    topics = [f"topic_{topic}" for topic in range(exploration.run.num_topics)]
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = filter(None, csv.reader(file))
        header = next(rows, [])
        # Format 1 added no main topic, so such a column ahead of the shares is the user's own.
        ours = set(_MAIN) <= set(header[header.index("known_words") :])
        if not set(topics) <= set(header):
            raise InputError("A topic's column is missing.")
        cells = list(islice(rows, CHUNK_ROWS))
        while True:
            table = pd.DataFrame(cells, columns=header, dtype=object)
            placed = table["main_topic"] != "" if ours else table["known_words"] != "0"
            main = exploration.naming.main_topics(table[topics].to_numpy(np.float32), placed.to_numpy())
            yield table.assign(**main) if ours else with_columns(table, main)
            if not (cells := list(islice(rows, CHUNK_ROWS))):
                return


def _own_tables(exploration: Exploration) -> list[str]:
    run, plan = exploration.run, exploration.plan
    return _tables(
        families=run.topics.families,
        dropped=len(run.words.dropped),
        groups=plan.groups is not None,
        trends=plan.bins is not None,
        themes=len(run.themes.weights),
        stability=len(run.refits.stability),
        comparison=len(run.refits.comparison),
        counts=len(run.refits.held_out),
        codebook=run.codebook.names,
        check=run.columns.check,
        confusions=run.columns.check,
    )


def _tables(**optional: object) -> list[str]:
    return ["topics", "words", "typical", "effects", *(name for name, held in optional.items() if held)]


def _files(tables: list[str], split: bool) -> list[str]:
    return [*_ALWAYS, *(f"{name}.csv" for name in tables), *[folder.PASSAGES] * split]
