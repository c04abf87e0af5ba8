"""documents.csv again after edits or codes, in whatever order and with whatever columns the user left it."""

import csv
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from lightning_topics.run import folder
from lightning_topics.run.archive import stored_answers
from lightning_topics.run.placement import Placement
from lightning_topics.run.state import RunState
from lightning_topics.run.tables.rows import added_columns
from lightning_topics.run.tagged import main_columns
from lightning_topics.tables.spreadsheet import with_columns, write_csv

_BLOCK_BYTES = 2**27  # it must hold the longest row
_WATCHED = ("row", "main_topic", "main_name", "topics", "category")


def retag_documents(found: RunState, path: Path, draft: Path) -> list[str]:
    """Write the file at `path` to `draft` with our columns renewed, and return any notices."""
    try:
        watched = list[list[pd.DataFrame]]()
        write_csv(_retagged(found, path, watched), draft)
        hers, ours = (pd.concat(own, ignore_index=True) for own in zip(*watched, strict=True))
        changes = _her_changes(hers, ours, path)
    except (ValueError, LookupError, csv.Error):
        draft.unlink(missing_ok=True)
        return [
            f"{path} was saved in another form, or has lost our columns, so its tags are not updated. "
            "Move it away and run `report` to get it afresh."
        ]
    if not changes:
        return []
    kept = folder.kept_copy(path, draft.parent)
    return [f"You had changed {path}, so it is kept as {kept}. That changes no figure. {' '.join(changes)}"]


def _her_changes(hers: pd.DataFrame, ours: pd.DataFrame, path: Path) -> list[str]:
    """For each of our columns that the user has typed in, how to get what she meant."""
    if "row" not in hers or not hers.columns.is_unique:
        return []
    said = _her_topics(hers, ours)
    if "category" in hers and len(written := stored_answers(path.with_name(folder.RUN))):
        before = written["category"].iloc[hers["row"].astype(int) - 1].set_axis(hers.index)
        cells, now = hers["category"], ours.get("category", before)
        if (_differ(cells, before) & _differ(cells, now) & (cells != "")).any():
            said.append(
                "To correct a category, put its `row` and its `code` in a sheet, and give that to "
                "`report --codes`."
            )
    return said


def _her_topics(hers: pd.DataFrame, ours: pd.DataFrame) -> list[str]:
    main, raised = (hers[name].str.removesuffix(".0") for name in ("main_topic", "topics"))
    moved, renamed = _differ(main, ours["main_topic"]), _differ(hers["main_name"], ours["main_name"])
    if not (moved | renamed).any():
        return []
    # Edits change these columns too, but never so that a row's own cells disagree.
    pairs = hers.groupby([main, "main_name"])["row"].transform("size")
    odd = (pairs < pairs.groupby(main).transform("max")).to_numpy(bool)
    cells = zip(main[moved], raised[moved], strict=True)
    moved[moved] = odd[moved] | np.array([one not in own.split("; ") for one, own in cells], bool)
    if moved.any():
        topic = main[moved].iloc[0]
        rows = ", ".join(hers["row"][moved & (main == topic)][:10])
        return [
            f"To move a text to another topic, list it under `shape:` in {folder.EDITS}, as in "
            f"`- {{move: [{rows}], to: {topic or 5}}}`, and run `report`."
        ]
    renaming = f"To rename a topic, give it a name in {folder.EDITS}, and run `report`."
    return [renaming] if (odd & renamed).any() else []


def _differ(cells: pd.Series, values: pd.Series) -> np.ndarray:
    """Whether the file's cells are other than these values. Text like a formula has gained an apostrophe."""
    written = values.astype("string[pyarrow]").fillna("")
    return np.array((cells != written) & (cells != "'" + written), bool)


def _retagged(found: RunState, path: Path, watched: list[list[pd.DataFrame]]) -> Iterator[pd.DataFrame]:
    """`watched` gets the `_WATCHED` columns of each chunk, as they were and as they become."""
    topics = [f"topic_{topic}" for topic in found.run.numbers]
    added = added_columns(found)
    chunks = _chunks(path)
    first = next(chunks)
    # A column of one of our names is the user's own if it stands before ours, or if she added it after them.
    later = list(first.columns[first.columns.get_loc("known_words") :])
    last = next((name for name in ("set_aside", "main_name") if name in later), topics[-1])
    ours = later[: later.index(last) + 1] + ["row"] * (last == "set_aside" and "row" in later)
    shares_now = [name for name in ours if re.fullmatch(r"topic_\d+", name)]
    numbered, start = "row" in ours, 0
    in_order = not numbered and _in_order(found, path)
    for table in chain([first], chunks):
        before = table.loc[:, table.columns.isin(_WATCHED)]
        if numbered or in_order:
            places = table["row"].astype(int).to_numpy() - 1 if numbered else start + np.arange(len(table))
            own, start = added.loc[places], start + len(table)
            if (table["known_words"].astype(int).to_numpy() != own["known_words"]).any():
                raise ValueError("The rows are another run's.")
            own, table = own.drop(columns="known_words"), table.drop(columns=shares_now)
        elif found.contents.steps:
            raise ValueError("Nothing tells which rows were moved.")
        else:  # a file without row numbers that was sorted: each row's topic follows from its own cells
            placed = table["main_topic"] != "" if "main_topic" in ours else table["known_words"] != "0"
            shares = table[topics].to_numpy(object).astype(float)
            texts = Placement.of_shares(shares, placed.to_numpy(bool), found.contents.placement).texts
            own = main_columns(texts, found.naming.names)
        held = [name for name in own if name in ours and name in table]
        table = with_columns(table.drop(columns=held), own)
        hers = [name for name in table.columns[table.columns.get_loc("known_words") :] if name not in added]
        watched.append([before, table.loc[:, table.columns.isin(_WATCHED)]])
        yield table[[*table.columns.drop(hers), *hers]]


def _in_order(found: RunState, path: Path) -> bool:
    shares = np.concatenate(
        [table[["topic_0", "topic_1"]].to_numpy(object).astype(float) for table in _chunks(path)]
    )
    stored = found.run.tags.shares[:, :2]
    return shares.shape == stored.shape and np.allclose(shares, stored, atol=1e-5)


def _chunks(path: Path) -> Iterator[pd.DataFrame]:
    """At least one, with every cell as it stands."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        header = next(csv.reader(file), [])
    names = list(map(str, range(len(header))))
    with arrow_csv.open_csv(
        path,
        arrow_csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
        arrow_csv.ParseOptions(newlines_in_values=True),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    ) as batches:
        for number, batch in enumerate(batches):
            yield batch.slice(int(number == 0)).to_pandas(types_mapper=pd.ArrowDtype).set_axis(header, axis=1)
