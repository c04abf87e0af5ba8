"""The file of an update: read as the run's input was, without the rows that the run holds."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.jobs.reading.authors import with_own_facts
from lightning_topics.jobs.reading.copies import originals, with_all_codes
from lightning_topics.jobs.reading.held import partners_in, renamed_groups, revised
from lightning_topics.jobs.reading.input import (
    by_role,
    clean_texts,
    given_codes,
    own_vectors,
    without_folders,
    years,
)
from lightning_topics.jobs.reading.new_rows import Repeats, other_language
from lightning_topics.jobs.reading.overlap import NEW
from lightning_topics.notes import Note
from lightning_topics.run.parts import InputRows, Run
from lightning_topics.run.settings import Settings
from lightning_topics.tables.categories import as_categories, label_key
from lightning_topics.tables.columns import listing, name_key, refuse_repeats
from lightning_topics.tables.missing import refuse_missing_codes, without_missing
from lightning_topics.tables.numbers import read_numbers
from lightning_topics.tables.outcomes import Outcome, read_outcome
from lightning_topics.tables.readers import read_texts
from lightning_topics.tables.token_lists import readable

_OTHER_SCALE = 3


@dataclass
class Export:
    run: Run  # with the weights that the file gives to rows that it holds
    rows: InputRows  # the new ones, if any. `documents` lacks what the model gives it
    codes: pd.Series  # those of the check column that the run lacks, by position among the old and new rows
    texts: list[str]
    embeddings: Any
    notes: list[Note]


def read_export(
    run: Run,
    source: Any,
    text_column: Any,
    settings: Settings,
    embeddings: Any,
    all_new: bool,
    **options: Any,
) -> Export:
    """`options` are those of `read_texts`."""
    notes: list[Note] = []
    table = _table(run, source, text_column, notes, options)
    present: dict[str, Any] = {
        role: name if name in table else None for role in _optional(run) if (name := vars(run.columns)[role])
    }
    texts, columns = clean_texts(table, run.columns.text), replace(run.columns, **present)
    if not any(map(str.strip, texts)):
        raise InputError(f"The new rows have no text in {listing(columns.text)}.")
    cells = with_own_facts(table.reset_index(drop=True), columns.cluster, list(columns.orders))
    documents = by_role(cells, columns, settings, notes)
    documents["text"] = [readable(text) for text in texts]
    for role in documents.columns.intersection(["group", "cluster"]):
        documents[role] = _spelt_as(run.documents[role], documents[role])
    if columns.outcome:
        earlier = Outcome(run.documents["outcome"], columns.scale, [])
        documents["outcome"], _, said = read_outcome(
            cells[columns.outcome], settings.decimal, settings.missing, earlier
        )
        notes += said
    if "date" in documents:
        documents["date"] = _same_kind(run.documents["date"], documents["date"], columns.time)
    covariates = _covariates(run, cells, documents, settings)
    embeddings = own_vectors(table, columns.vectors if embeddings is None else embeddings)

    partners = (
        np.full(len(table), NEW) if all_new else partners_in(run, cells, documents, settings.id_column, notes)
    )
    held, new = documents.set_axis(partners)[partners != NEW], partners == NEW
    run, recoded = revised(run, held[~held.index.duplicated()], notes) if len(held) else (run, None)
    if not new.any() and recoded is None:
        raise InputError(
            f"The run already holds all {len(new):,} rows of this file, so there is nothing to add. If they "
            "are another wave's answers, add --all_new."
        )
    if renames := renamed_groups(run, held, notes):
        documents["group"] = documents["group"].replace(renames)
        covariates = covariates.replace({columns.group: renames})
    texts = list(compress(texts, new))
    if reason := other_language(run, texts):
        raise InputError(f"{reason} Its topics would not fit them, so `explore` them on their own.")
    firsts = originals(cells[new], texts, columns, notes)
    documents = documents[new].reset_index(drop=True).join(Repeats(run, run.documents["text"]).among(texts))
    notes += _cautions(run, documents)
    documents["duplicate"] |= firsts != np.arange(len(firsts))
    codes = with_all_codes(given_codes(documents), firsts)
    codes = pd.concat([recoded, codes.set_axis(codes.index + len(run.documents))])
    rows = InputRows(documents, covariates[new].reset_index(drop=True), table[new])
    embeddings = embeddings[new] if isinstance(embeddings, np.ndarray) else embeddings
    return Export(run, rows, codes, texts, embeddings, without_folders(notes, source))


def _optional(run: Run) -> list[str]:
    return ["check", "guess", "id", *["cluster"] * run.columns.found_cluster]


def _table(
    run: Run, source: Any, text_column: Any, notes: list[Note], options: dict[str, Any]
) -> pd.DataFrame:
    """With the caller's index, and the run's spelling of each column."""
    roles = {"group", "time", "cluster", "weight", "outcome", "vectors"} - set(_optional(run))
    needed = [name for role, name in vars(run.columns).items() if role in roles and name]
    needed = list(dict.fromkeys([*needed, *run.rows.covariates.columns]))
    try:
        names, table = read_texts(
            source, text_column or run.columns.text, columns=needed, notify=notes.append, **options
        )
    except InputError as error:
        if not str(error).startswith("There is no column"):
            raise
        raise InputError(
            f"The new rows need the run's columns, {listing([*run.columns.text, *needed])}. {error}"
        ) from None
    if len(names) != len(run.columns.text):
        raise InputError(
            f"text_column must name a column for each of the run's: {listing(run.columns.text)}."
        )
    if isinstance(source, pd.DataFrame | pd.Series):
        table.index = source.index[len(source) - len(table) :]
    own = list(map(str, run.rows.table.columns))
    spellings = {name_key(name): name for name in own if name not in table}
    renamed = {
        name: str(name) if str(name) in own else spellings.get(name_key(name), str(name)) for name in table
    }
    table = table.rename(columns=renamed | dict(zip(names, run.columns.text, strict=True)))
    refuse_repeats(table.columns)
    return table


def _spelt_as(old: pd.Series, new: pd.Series) -> pd.Series:
    spellings = {label_key(label): label for label in old.dropna().unique()}
    return new.map({label: spellings.get(label_key(label), label) for label in new.dropna().unique()}).astype(
        object
    )


def _same_kind(old: pd.Series, new: pd.Series, name: str | None) -> pd.Series:
    if new.isna().all():
        return pd.Series(index=new.index, dtype=old.dtype)
    if old.dtype.kind != new.dtype.kind:
        kinds = ["dates" if one.dtype.kind == "M" else "numbered periods" for one in (old, new)]
        raise InputError(f"Column {name!r} holds {kinds[0]} in the run, but {kinds[1]} in the new rows.")
    return new


def _covariates(run: Run, table: pd.DataFrame, documents: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Each is read as numbers or as labels, as it was in the run."""
    covariates = pd.DataFrame(index=table.index)
    for name, old in run.rows.covariates.items():
        cells = without_missing(table[name], settings.missing)
        if not pd.api.types.is_float_dtype(old):
            covariates[name] = _spelt_as(old, as_categories(cells)[0])
        elif name == run.columns.time:
            covariates[name] = years(documents["date"])
        else:
            covariates[name] = read_numbers(cells, settings.decimal)
            refuse_missing_codes(pd.concat([old, covariates[name]]), settings.missing)
    return covariates


def _cautions(run: Run, documents: pd.DataFrame) -> list[Note]:
    notes = [
        Note(f"Set aside as {kind}: {rows.sum():,} of the {len(documents):,} new rows.")
        for kind, rows in {
            "no answer": documents["no_answer"],
            "placeholders": documents["placeholder"] & ~documents["no_answer"],
            "duplicates of an earlier text": documents["duplicate"],
        }.items()
        if rows.any()
    ]
    if "weight" in documents and len(documents):
        old, new = run.documents["weight"].mean(), documents["weight"].mean()
        if not 1 / _OTHER_SCALE < new / old < _OTHER_SCALE:
            fact = (
                f"The mean weight is {new:.3g} in the new rows and {old:.3g} in the earlier ones. "
                "Changes and trends are not affected, but figures for all rows lean to the heavier ones."
            )
            notes.append(Note(fact, kind="warning"))
    return notes
