"""The input, read and checked. Nothing here imports torch, so a mistake is reported at once."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.pooling import in_order
from lightning_topics.analysis.run import Columns
from lightning_topics.errors import InputError
from lightning_topics.exploration.authors import author_column, named_authors
from lightning_topics.exploration.codebook_file import read_codebook
from lightning_topics.exploration.settings import Settings
from lightning_topics.tables.categories import as_categories, label_key
from lightning_topics.tables.columns import find_column, listing, name_key, refuse_repeats
from lightning_topics.tables.covariates import read_covariate
from lightning_topics.tables.numbers import check_decimal
from lightning_topics.tables.readers import is_path, read_table, texts_of
from lightning_topics.tables.time_bins import read_times
from lightning_topics.text.repeats import duplicate_keys, placeholders, worth_learning
from lightning_topics.text.stop_words import stop_words_of

FEWEST_TEXTS = 5
ROLES = ("group", "time", "cluster", "check")
_STRAY_ADVICE = " or leave it blank. To read the column as categories, name one in `reference`"


@dataclass
class Input:
    """The fields that a `Run` also has are described there. `documents` lacks what the model gives it."""

    table: pd.DataFrame  # as it was read, with the caller's index
    source: str
    columns: Columns
    documents: pd.DataFrame
    covariates: pd.DataFrame
    texts: list[str]
    learned: np.ndarray  # (rows,) which the topics are learned from
    codebook: dict[str, Any] | None
    embeddings: Any  # an encoder's name, a function, (rows, width) vectors, or None
    notes: list[str]


def read_input(source: Any, settings: Settings, embeddings: Any = None) -> Input:
    """Read `source`, which is anything that `TextDataModule` takes."""
    check_decimal(settings.decimal)
    codebook = None if settings.codebook is None else read_codebook(settings.codebook)
    roles = {role: getattr(settings, f"{role}_column") for role in ROLES}
    if name_key(roles["cluster"]) == "none":
        roles["cluster"] = None
    notes: list[str] = []
    own = read_table(
        source,
        columns=[*settings.text_column, *filter(None, roles.values()), *settings.covariates],
        encoding=settings.encoding,
        separator=settings.separator,
        skip_rows=settings.skip_rows,
        notify=notes.append,
    )
    table = own.rename(columns=str)
    refuse_repeats(table.columns)
    found: dict[str, Any] = {role: name and find_column(table.columns, name) for role, name in roles.items()}
    columns = Columns([find_column(table.columns, name) for name in settings.text_column], **found)
    if columns.check in columns.text:
        raise InputError(
            f"{columns.check!r} holds the codes to check by, so it cannot also be a text_column."
        )

    texts = clean_texts(table, columns.text)
    documents, learned = _repeats(texts, settings, notes)
    for role, name in ("group", columns.group), ("code", columns.check):
        if name:
            documents[role], said = as_categories(table[name])
            notes += said
    if columns.time:
        documents["date"] = read_times(table[columns.time], settings.date_format)
    covariates = _covariates(table, documents, columns, settings, notes)
    if settings.cluster_column is None:
        taken = [*columns.text, *found.values(), *covariates.columns]
        if author := author_column(table, documents.get("group"), taken):
            columns.cluster, columns.found_cluster = author, True
            notes.append(
                f"Effects and intervals are clustered by {author!r}, since one author's rows are not "
                "independent. --cluster_column names another column, or none."
            )
    if columns.cluster:
        authors = as_categories(table[columns.cluster])[0]  # its notes would name people
        documents["cluster"] = named_authors(authors) if columns.found_cluster else authors

    embeddings = own_vectors(table, settings.embeddings or embeddings)
    if isinstance(embeddings, np.ndarray):
        columns.vectors = settings.embeddings if is_column(table, settings.embeddings) else None
        if settings.passage_words:
            raise InputError("Your vectors are of whole rows, so passage_words cannot split the texts.")
    name = Path(source).expanduser().resolve().name if is_path(source) else ""
    if isinstance(source, pd.DataFrame | pd.Series):
        own.index = source.index[len(source) - len(own) :]
    notes = list(dict.fromkeys(notes))
    return Input(own, name, columns, documents, covariates, texts, learned, codebook, embeddings, notes)


def asked_of(given: Input, settings: Settings) -> dict[str, Any]:
    """The settings as builtins."""
    if not isinstance(settings.codebook, Mapping):
        return settings.as_dict()
    from lightning_topics.text.codebook import as_codebook

    return settings.as_dict() | {"codebook": as_codebook(given.codebook)}


def clean_texts(table: pd.DataFrame, columns: list[str]) -> list[str]:
    # JSON can hold half of a surrogate pair, which no output file can.
    return [text.encode(errors="replace").decode() for text in texts_of(table, columns)]


def own_vectors(table: pd.DataFrame, embeddings: Any) -> Any:
    """An array, its .npy file or a column as (rows, width) vectors. An encoder stays as it is."""
    if embeddings is None or callable(embeddings):
        return embeddings
    if is_column(table, embeddings):
        embeddings = table[find_column(table.columns, embeddings)]
    elif is_path(embeddings) and not str(embeddings).endswith(".npy"):
        return str(embeddings)
    from lightning_topics.text.embeddings import as_vectors

    return as_vectors(embeddings, len(table))


def is_column(table: pd.DataFrame, name: Any) -> bool:
    return isinstance(name, str) and name_key(name) in map(name_key, table.columns)


def _repeats(texts: list[str], settings: Settings, notes: list[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """Which rows are set aside as a `duplicate` or a `placeholder`, and which the topics are learned from."""
    keys = pd.Series(duplicate_keys(texts), dtype=object)
    distinct = keys[keys != ""].nunique()
    if 0 < distinct < FEWEST_TEXTS <= (keys != "").sum():
        raise InputError(
            f"The {len(texts):,} rows hold only {distinct} different text{'s' * (distinct > 1)}, such as "
            f"{listing([texts[(keys != '').idxmax()]])}. A report needs {FEWEST_TEXTS}. Check text_column."
        )
    stand_ins = np.zeros(len(texts), bool) if settings.keep_placeholders else placeholders(texts)
    if stand_ins.any():
        notes.append(
            f"Set aside as placeholders, such as {_commonest(texts, stand_ins)}: {stand_ins.sum():,} of the "
            f"{len(texts):,} rows. keep_placeholders keeps them."
        )
    repeats = keys.duplicated() & (keys != "") & ~stand_ins
    if repeats.any():
        counted = f"{repeats.sum():,} of the {len(texts):,} rows"
        notes.append(
            f"Set aside as duplicates of an earlier text: {counted}."
            if settings.drop_duplicates
            else f"{counted} repeat an earlier text. Topics are learned from the distinct texts, and every "
            "row counts in the figures. drop_duplicates counts each text once."
        )
    documents = pd.DataFrame({"duplicate": repeats & settings.drop_duplicates, "placeholder": stand_ins})
    kept = ~documents.any(axis=1).to_numpy()
    stop_words = {word for code in settings.language or () for word in stop_words_of(code)}
    learned = kept.copy()
    learned[kept] = worth_learning(keys[kept].tolist(), stop_words)
    return documents, learned


def _commonest(texts: list[str], chosen: np.ndarray) -> str:
    return listing(
        text for text, _ in Counter(texts[row].strip() for row in np.flatnonzero(chosen)).most_common(3)
    )


def _covariates(
    table: pd.DataFrame, documents: pd.DataFrame, columns: Columns, settings: Settings, notes: list[str]
) -> pd.DataFrame:
    """Also fills in `columns.references`."""
    names = [find_column(table.columns, name) for name in settings.covariates]
    names = names or list(filter(None, [columns.group]))
    asked = {name_key(name): level for name, level in (pair.split("=", 1) for pair in settings.reference)}
    if unknown := asked.keys() - set(map(name_key, names)):
        raise InputError(f"`reference` names {listing(sorted(unknown))}, which is not among the covariates.")
    covariates = pd.DataFrame(index=table.index)
    for name in names:
        level = asked.get(name_key(name))
        if level is None and name == columns.time:
            covariates[name] = _years(documents["date"])
            continue
        labels = level is not None or name == columns.group
        covariates[name], said = read_covariate(table[name], settings.decimal, _STRAY_ADVICE, labels)
        notes += said
        if level is not None:
            levels = in_order(covariates[name])
            if not (same := [label for label in levels if label_key(label) == label_key(level)]):
                raise InputError(f"`reference` names {level!r}, but {name!r} holds {listing(levels)}.")
            columns.references[name] = same[0]
    return covariates


def _years(dates: pd.Series) -> pd.Series:
    """Numbered periods stay as they are."""
    if pd.api.types.is_numeric_dtype(dates):
        return dates.astype(float)
    days = dates.dt.day_of_year - 1 + (dates - dates.dt.normalize()) / pd.Timedelta(days=1)
    return (dates.dt.year + days / (365 + dates.dt.is_leap_year)).astype(float)
