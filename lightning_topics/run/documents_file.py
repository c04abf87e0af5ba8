"""documents.csv again after edits or codes, in whatever order and with whatever columns the user left it."""

import csv
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from lightning_topics.run.placement import Placement
from lightning_topics.run.state import RunState
from lightning_topics.run.tables.rows import added_columns
from lightning_topics.run.tagged import main_columns
from lightning_topics.tables.spreadsheet import with_columns, write_csv

_BLOCK_BYTES = 2**27  # it must hold the longest row


def retag_documents(found: RunState, path: Path, draft: Path) -> bool:
    """Write the file at `path` to `draft` with our columns renewed. False if it is no longer ours."""
    try:
        write_csv(_retagged(found, path), draft)
    except (ValueError, LookupError, csv.Error):
        return False
    return True


def _retagged(found: RunState, path: Path) -> Iterator[pd.DataFrame]:
    topics = [f"topic_{topic}" for topic in range(found.run.num_topics)]
    added = added_columns(found)
    chunks = _chunks(path)
    first = next(chunks)
    # A column of one of our names is the user's own if it stands before ours, or if she added it after them.
    later = list(first.columns[first.columns.get_loc("known_words") :])
    last = next((name for name in ("set_aside", "main_name") if name in later), topics[-1])
    ours = later[: later.index(last) + 1] + ["row"] * (last == "set_aside" and "row" in later)
    numbered, start = "row" in ours, 0
    in_order = not numbered and _in_order(found, path)
    for table in chain([first], chunks):
        if numbered or in_order:
            places = (
                table["row"].to_numpy(object).astype(int) - 1
                if numbered
                else np.arange(start, start + len(table))
            )
            own, start = added.loc[places], start + len(table)
            if not np.allclose(table[topics[0]].to_numpy(object).astype(float), own[topics[0]], atol=0.01):
                raise ValueError("The rows are another run's.")
            own = own.drop(columns=["known_words", *topics])
        else:  # a file without row numbers that was sorted: each row's topic follows from its own cells
            placed = table["main_topic"] != "" if "main_topic" in ours else table["known_words"] != "0"
            shares = table[topics].to_numpy(object).astype(float)
            texts = Placement.of_shares(shares, placed.to_numpy(bool), found.contents.members).texts
            own = main_columns(texts, found.naming.names)
        held = [name for name in own if name in ours]
        table = with_columns(table.drop(columns=held), own)
        hers = [name for name in table.columns[table.columns.get_loc("known_words") :] if name not in added]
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
