"""The rows of an export that a run already holds: which column tells them, and what they bring anew."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.jobs.reading.input import checks
from lightning_topics.jobs.reading.overlap import NEW, by_id, by_latest_rows, by_text
from lightning_topics.notes import Note
from lightning_topics.run.parts import Run
from lightning_topics.tables.columns import find_column, listing, name_key
from lightning_topics.tables.ids import id_cells, is_id_name, row_id_column


def partners_in(
    run: Run, table: pd.DataFrame, documents: pd.DataFrame, asked: str | None, notes: list[Note]
) -> np.ndarray:
    """(new rows,) each one's position in the run, or NEW. `asked` is the update's own `id_column`."""
    old, name = run.documents, _id_column(run, table, documents, asked)
    partners, sign = None, "their text"
    if name in run.columns.text:
        partners = by_text(old, documents)
    elif name:
        was, now = (id_cells(own[name]).to_numpy() for own in (run.rows.table.rename(columns=str), table))
        partners = by_id(old.assign(id=was), documents.assign(id=now), name, named=bool(asked))
        sign = sign if partners is None else repr(name)
    if partners is None:
        partners = by_latest_rows(old, documents, run.columns.text[0])
    if held := (partners != NEW).sum():
        fact = (
            f"The run already held {held:,} of the {len(partners):,} rows, going by {sign}. They count once."
        )
        notes.append(Note(fact, "--id_column or --all_new decides otherwise."))
    else:
        once = old["text"].drop_duplicates(keep=False)
        if 2 * (again := once.isin(documents["text"]).sum()) > min(len(once), len(documents)):
            other = "time" if sign == "their text" else sign
            notes.append(
                Note(f"{again:,} texts are in the run under another {other}, and count as new rows.")
            )
    return partners


def _id_column(run: Run, table: pd.DataFrame, documents: pd.DataFrame, asked: str | None) -> str | None:
    """The one that the user named now, or for the run, or else a plain one that both tables have."""
    old = run.rows.table.rename(columns=str)
    if name := asked or run.asked["id_column"]:
        if name_key(name) == "none":
            return None
        for whose, own in ("The run's rows", old), ("The new rows", table):
            if name_key(name) not in map(name_key, own.columns):
                raise InputError(
                    f"{whose} have no column {name!r} to tell the held rows by. Give --id_column another "
                    "column, or none; or add --all_new if the file holds no earlier row."
                )
        return find_column(old.columns, name)
    # An id that a panel's waves share is plain within each of them.
    shared, latest = [name for name in old if name in table and is_id_name(name)], run.waves == run.waves[-1]
    taken = [*run.columns.text, run.columns.group, run.columns.time]
    name = row_id_column(old.loc[latest, shared], run.documents["text"][latest].tolist(), taken)
    return name and row_id_column(table[[name]], documents["text"].tolist())


def revised(run: Run, held: pd.DataFrame, notes: list[Note]) -> tuple[Run, pd.Series | None]:
    """The run with the `held` rows' weights and outcomes; and their changed codes, or None for no change.

    `held` is indexed by positions in the run. A blank takes no code back, since exports often lack them.
    """
    documents, table, changes = run.documents, run.rows.table, {}
    if "weight" in held:
        weights = held["weight"][~np.isclose(held["weight"], documents["weight"][held.index], 1e-6, 0)]
        changes[run.columns.weight] = weights
        if len(weights):
            documents = documents.assign(weight=weights.reindex(documents.index).fillna(documents["weight"]))
            notes += [Note(f"{len(weights):,} of them take their new weights."), *_two_scales(run, held)]
    if "outcome" in held:
        given = held["outcome"].dropna()
        if len(given := given[given != documents["outcome"][given.index]]):
            changes[run.columns.outcome] = given.replace(
                {at: label for label, at in run.columns.scale.items()}
            )
            documents = documents.assign(outcome=given.reindex(documents.index).fillna(documents["outcome"]))
            notes.append(Note(f"{len(given):,} of them take their new {run.columns.outcome!r}."))
    codes = pd.Series(dtype=object)
    if "code" in held:
        # Against the column and not the run's codes, so that an unchanged export undoes no later correction.
        earlier = checks(table.rename(columns=str)[run.columns.check].reset_index(drop=True))[0]
        codes = held["code"].dropna()
        changes[run.columns.check] = codes = codes[codes != earlier[codes.index]]
        notes += [Note(f"{len(codes):,} of them take their new codes.")] if len(codes) else []
    if not any(map(len, changes.values())):
        return run, None
    table = table.copy()
    for place, name in enumerate(map(str, table.columns)):
        if len(values := changes.get(name, ())):
            cells = table.iloc[:, place].to_numpy(object, copy=True)
            cells[values.index] = values
            table.isetitem(place, pd.Series(cells, table.index).infer_objects())
    return replace(run, rows=replace(run.rows, documents=documents, table=table)), codes


def _two_scales(run: Run, held: pd.DataFrame) -> list[Note]:
    missing = np.isin(run.waves, run.waves[held.index]).sum() - len(held)
    fact = f"{missing:,} rows that came with those are not in the file, and keep their earlier weights."
    return [Note(fact, "If all were weighted anew, update with all of them.", "warning")] if missing else []


def renamed_groups(run: Run, held: pd.DataFrame, notes: list[Note]) -> dict[str, str]:
    """New label → the run's, where held rows show that a group has only another name."""
    if "group" not in held or held.empty:
        return {}
    pairs = pd.DataFrame({"now": held["group"], "was": run.documents["group"].to_numpy()[held.index]})
    pairs = pairs.dropna().drop_duplicates()
    alone = ~pairs["now"].duplicated(keep=False) & ~pairs["was"].duplicated(keep=False)
    renames = dict(pairs[alone & ~pairs["now"].isin(run.documents["group"])].to_numpy())
    for now, was in renames.items():
        notes.append(Note(f"{listing([now])} counts as {listing([was])}, which the same rows had before."))
    return renames
