"""The input, read and checked. Nothing here imports torch, so a mistake is reported at once."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import code_table
from lightning_topics.analysis.categories.spellings import OTHER
from lightning_topics.analysis.stats.pooling import in_order
from lightning_topics.errors import InputError
from lightning_topics.jobs.reading.authors import author_column, holds_people, shared_labels, with_own_facts
from lightning_topics.jobs.reading.codebook_file import read_codebook
from lightning_topics.jobs.reading.copies import originals, with_all_codes
from lightning_topics.notes import Note
from lightning_topics.run.parts import Columns
from lightning_topics.run.settings import NO_EMBEDDINGS, Settings
from lightning_topics.tables.categories import as_categories, as_codes, label_key, tidy_cells
from lightning_topics.tables.choices import answers_in, choice_columns, separator_of
from lightning_topics.tables.columns import find_column, listing, name_key, refuse_repeats
from lightning_topics.tables.covariates import read_covariate
from lightning_topics.tables.folders import Paths
from lightning_topics.tables.missing import without_missing
from lightning_topics.tables.numbers import check_decimal, read_numbers
from lightning_topics.tables.options import FILE_OPTIONS
from lightning_topics.tables.order import declared_order
from lightning_topics.tables.outcomes import read_outcome
from lightning_topics.tables.readers import is_path, read_texts, texts_of
from lightning_topics.tables.time_bins import read_times
from lightning_topics.text.noise.non_answers import non_answers
from lightning_topics.text.repeats import placeholders, short_keys, worth_learning
from lightning_topics.text.words.stop_words import stop_words_of

FEWEST_TEXTS = 5
ROLES = ("group", "time", "cluster", "weight", "check", "guess", "id", "outcome")
_RATING = re.compile(r"(?i)(?<![a-z])(?:rating|stars?|nps|csat|satisf\w+|recommend\w*)(?![a-z])")
_NONE_FITS = re.compile(r"(?i:n/a|n\.a\.?)|[-–—]")  # not NA or #N/A, which programs write
_STRAY_ADVICE = " or leave it blank. To read the column as categories, name one in `reference`"


@dataclass
class Input:
    """The fields that a `Run` also has are described there. `documents` lacks what the model gives it."""

    table: pd.DataFrame  # as it was read, with the caller's index
    source: str
    columns: Columns
    documents: pd.DataFrame
    covariates: pd.DataFrame
    codes: pd.Series  # those of the check column, by position
    texts: list[str]
    learned: np.ndarray  # (rows,) which the topics are learned from
    codebook: dict[str, Any] | None
    embeddings: Any  # an encoder's name, a function, (rows, width) vectors, or None
    notes: list[Note]


def read_input(source: Any, settings: Settings, embeddings: Any = None, leave_out: Paths = ()) -> Input:
    """Read `source`, but for the paths inside it that are to `leave_out`."""
    check_decimal(settings.decimal)
    codebook = None if settings.codebook is None else read_codebook(settings.codebook)
    roles = {role: getattr(settings, f"{role}_column") for role in ROLES}
    roles |= {role: None for role in ("cluster", "id") if name_key(roles[role]) == "none"}
    notes: list[Note] = []
    names, own = read_texts(
        source,
        settings.text_column,
        columns=[*filter(None, roles.values()), *settings.covariates],
        notify=notes.append,
        leave_out=[*leave_out, *settings.files()],
        **{name: getattr(settings, name) for name in FILE_OPTIONS},
    )
    table = own.rename(columns=str)
    refuse_repeats(table.columns)
    found: dict[str, Any] = {role: name and find_column(table.columns, name) for role, name in roles.items()}
    columns = Columns([find_column(table.columns, str(name)) for name in names], **found)
    if columns.check in columns.text:
        raise InputError(
            f"{columns.check!r} holds the codes to check by, so it cannot also be a text_column."
        )
    if columns.outcome in columns.text:
        raise InputError(f"{columns.outcome!r} is the outcome, so it cannot also be a text_column.")
    if columns.guess and columns.guess == columns.check:
        raise InputError(
            f"{columns.check!r} holds the codes to check by, so it cannot also be the guess_column."
        )

    texts = clean_texts(table, columns.text)
    if columns.group:
        _refuse_overlap(table[columns.group])
    firsts = originals(table, texts, columns, notes)
    copies = firsts != np.arange(len(table))
    documents, learned = _repeats(texts, copies, settings, notes)
    asked = _choices(table, settings, notes)
    if added := {name: cells for name, cells in asked.items() if name not in table}:
        own, table = own.assign(**added), table.assign(**added)
    _find_people(table[~copies], columns, settings, list(asked), notes)
    compared = [*asked, *filter(None, [columns.group])]
    columns.orders = {name: declared_order(table[name]) for name in compared}
    table = with_own_facts(table, columns.cluster, compared)
    documents = documents.join(by_role(table, columns, settings, notes))
    if columns.outcome:
        outcome = read_outcome(table[columns.outcome], settings.decimal, settings.missing)
        documents["outcome"], columns.scale = outcome.values, outcome.scale
        notes += outcome.notes
    elif ratings := [name for name in compared if _RATING.search(name)]:
        fact = f"The comparison by {ratings[0]!r} shows what people talk about, and not what moves it."
        notes.append(Note(fact, "--outcome_column answers that.", "detail"))
    codes = with_all_codes(given_codes(documents), firsts)
    covariates = _covariates(table, list(asked) or compared, documents, columns, settings, notes)

    embeddings = own_vectors(table, settings.embeddings or embeddings)
    if isinstance(embeddings, np.ndarray):
        columns.vectors = settings.embeddings if is_column(table, settings.embeddings) else None
        if settings.passage_words:
            raise InputError("Your vectors are of whole rows, so passage_words cannot split the texts.")
    if isinstance(source, pd.DataFrame | pd.Series):
        own.index = source.index[len(source) - len(own) :]
    name, notes = source_name(source), without_folders(notes, source)
    return Input(
        own, name, columns, documents, covariates, codes, texts, learned, codebook, embeddings, notes
    )


def _refuse_overlap(column: pd.Series) -> None:
    if separator := separator_of(column):
        sizes = answers_in(column, separator).value_counts()
        name, most = column.name, listing(f"{answer} ({size:,})" for answer, size in sizes.head(5).items())
        raise InputError(
            f"A row of {name!r} can hold several answers, such as {most}. These overlap, and groups must "
            f"not. Give {name!r} in `covariates`, which compares those who chose each answer with the "
            f"others; or give one answer as group_column, as in {f'{name}: {sizes.index[0]}'!r}."
        )


def _choices(table: pd.DataFrame, settings: Settings, notes: list[Note]) -> dict[str, pd.Series]:
    """The covariates by name. One with several answers a row becomes a yes or no for each."""
    found: dict[str, pd.Series] = {}
    for name in (find_column(table.columns, name) for name in settings.covariates):
        if separator := separator_of(table[name]):
            found |= choice_columns(table[name], separator)
            notes.append(Note(f"A row of {name!r} can hold several answers, so each is compared on its own."))
        else:
            found[name] = table[name]
    return found


def _find_people(
    table: pd.DataFrame, columns: Columns, settings: Settings, covariates: list[str], notes: list[Note]
) -> None:
    """Fills in the cluster of `columns`. `table` has the rows that count."""
    groups = as_categories(table[columns.group])[0] if columns.group else None
    taken = [*columns.text, *(getattr(columns, role) for role in ROLES if role != "id"), *covariates]
    if settings.cluster_column is None and (author := author_column(table, groups, taken)):
        columns.cluster, columns.found_cluster = author, True
        fact = (
            f"Effects and intervals are clustered by {author!r}, since one author's rows are not independent."
        )
        notes.append(Note(fact, "--cluster_column names another column, or none."))
    if columns.cluster and (columns.found_cluster or holds_people(table[columns.cluster])):
        labels = as_categories(table[columns.cluster])[0]
        if nobody := shared_labels(labels, groups):
            columns.found_cluster, count = True, labels.isin(nobody).sum()
            fact = f"Rows whose {columns.cluster!r} stands for many people count as a person each: {count:,}."
            notes.append(Note(fact, f"They have {listing(nobody[:3])}."))


def source_name(source: Any) -> str:
    return Path(source).expanduser().resolve().name if is_path(source) else ""


def without_folders(notes: list[Note], source: Any) -> list[Note]:
    """Each note once, and without the path to the source, since notes are shown on the page."""
    if is_path(source) and (path := Path(source).expanduser()).parent != Path():
        notes = [note.with_fact(note.fact.replace(str(path), source_name(source))) for note in notes]
    return list(dict.fromkeys(notes))


def given_codes(documents: pd.DataFrame) -> pd.Series:
    """Takes the filled cells of the check column out of `by_role`'s table."""
    codes = documents.pop("code").dropna() if "code" in documents else pd.Series(dtype=object)
    code_table(codes)  # it refuses too many categories
    return codes


def by_role(table: pd.DataFrame, columns: Columns, settings: Settings, notes: list[Note]) -> pd.DataFrame:
    """Each row's `group`, `code`, `date`, `cluster` and `weight`, where there is such a column."""
    found = pd.DataFrame(index=table.index)

    def cells(name: str) -> pd.Series:
        return without_missing(table[find_column(table.columns, name)], settings.missing)

    for role, name, read in ("group", columns.group, as_categories), ("code", columns.check, checks):
        if name:
            found[role], said = read(cells(name))
            notes += said
    if columns.guess:
        found["guess"] = as_codes(cells(columns.guess))[0]
    if columns.time:
        found["date"] = read_times(cells(columns.time), settings.date_format)
    if columns.cluster:
        labels = as_categories(cells(columns.cluster))[0]  # its notes would name people
        nobody = shared_labels(labels, found.get("group")) if columns.found_cluster else []
        found["cluster"] = labels.mask(labels.isin(nobody))
    if columns.weight:
        found["weight"] = _weights(cells(columns.weight), settings.decimal)
    return found


def checks(column: pd.Series) -> tuple[pd.Series, list[Note]]:
    """As `as_codes`. But where uncoded rows are empty, someone who typed N/A meant that no category fits."""
    cells = tidy_cells(column)
    typed = cells.isin(marks := list(filter(_NONE_FITS.fullmatch, cells.dropna().unique())))
    if not 0 < typed.sum() <= cells.isna().sum():
        return as_codes(cells)
    codes, notes = as_codes(cells.mask(typed, OTHER))
    fact = f"In {column.name!r}, {listing(marks)} counts as {OTHER!r}, in {typed.sum():,} of the rows."
    return codes, [*notes, Note(fact, "--missing reads it as a blank.")]


def _weights(column: pd.Series, decimal: str | None) -> pd.Series:
    weights = read_numbers(column, decimal)
    if (wrong := ~(weights >= 0)).any():
        row, others = int(wrong.argmax()), wrong.sum() - 1
        held = "no weight" if np.isnan(weights.iloc[row]) else f"the negative weight {weights.iloc[row]:g}"
        raise InputError(
            f"Row {row + 1} has {held} in column {column.name!r}"
            + f", and {others:,} more rows have none or a negative one" * bool(others)
            + ". Give each row a weight of 0 or more. A row of weight 0 is tagged, and counts in no figure."
        )
    if not weights.any():
        raise InputError(f"Every weight in column {column.name!r} is 0, so no row would count.")
    return weights


def asked_of(given: Input, settings: Settings) -> dict[str, Any]:
    """The settings as builtins."""
    if not isinstance(settings.codebook, Mapping):
        return settings.as_dict()
    from lightning_topics.text.codebook import as_codebook

    return settings.as_dict() | {"codebook": as_codebook(given.codebook)}


def clean_texts(table: pd.DataFrame, columns: list[str]) -> list[str]:
    # JSON can hold half of a surrogate pair, which no output file can.
    cleaned = ((text, text.encode(errors="replace").decode()) for text in texts_of(table, columns))
    return [text if text == clean else clean for text, clean in cleaned]  # the table's own, and not a copy


def own_vectors(table: pd.DataFrame, embeddings: Any) -> Any:
    """An array, its .npy file or a column as (rows, width) vectors. An encoder stays as it is."""
    if isinstance(embeddings, str) and embeddings == NO_EMBEDDINGS:
        return None
    if embeddings is None or callable(embeddings):
        return embeddings
    if is_column(table, embeddings):
        embeddings = table[find_column(table.columns, embeddings)]
    elif is_path(embeddings) and not str(embeddings).endswith(".npy"):
        return str(embeddings)
    from lightning_topics.text.embeddings.vectors import as_vectors

    return as_vectors(embeddings, len(table))


def is_column(table: pd.DataFrame, name: Any) -> bool:
    return isinstance(name, str) and name_key(name) in map(name_key, table.columns)


def _repeats(
    texts: list[str], copies: np.ndarray, settings: Settings, notes: list[Note]
) -> tuple[pd.DataFrame, np.ndarray]:
    """Which rows are set aside as a `duplicate` or a `placeholder`, and which the topics are learned from."""
    keys = pd.Series(short_keys(texts), dtype=object)
    distinct = keys[keys != ""].nunique()
    if 0 < distinct < FEWEST_TEXTS <= (keys != "").sum():
        raise InputError(
            f"The {len(texts):,} rows hold only {distinct} different text{'s' * (distinct > 1)}, such as "
            f"{listing([texts[(keys != '').idxmax()]])}. A report needs {FEWEST_TEXTS}. Check text_column."
        )
    stand_ins = silent = np.zeros(len(texts), bool)
    if not settings.keep_placeholders:
        stand_ins = placeholders(texts)
        silent = non_answers(texts) & ~stand_ins
    for kind, rows in ("placeholders", stand_ins), ("no answer", silent):
        if rows.any():
            fact = (
                f"Set aside as {kind}, such as {_commonest(texts, rows)}: {rows.sum():,} of the "
                f"{len(texts):,} rows. Percentages are of the others."
            )
            notes.append(Note(fact, "keep_placeholders keeps them."))
    stand_ins = stand_ins | silent
    repeats = keys.duplicated() & (keys != "") & ~stand_ins & ~copies
    if repeats.any():
        counted = f"{repeats.sum():,} of the {len(texts):,} rows"
        kept_in = "Topics are learned from the distinct texts, and every row counts in the figures."
        notes.append(
            Note(f"Set aside as duplicates of an earlier text: {counted}.")
            if settings.drop_duplicates
            else Note(
                f"{counted} repeat an earlier text. {kept_in}", "drop_duplicates counts each text once."
            )
        )
    documents = pd.DataFrame(
        {"duplicate": (repeats & settings.drop_duplicates) | copies, "placeholder": stand_ins}
    )
    documents["no_answer"] = silent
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
    table: pd.DataFrame,
    names: list[str],
    documents: pd.DataFrame,
    columns: Columns,
    settings: Settings,
    notes: list[Note],
) -> pd.DataFrame:
    """Also fills in `columns.references`."""
    asked = {name_key(name): level for name, level in (pair.split("=", 1) for pair in settings.reference)}
    if unknown := asked.keys() - set(map(name_key, names)):
        raise InputError(f"`reference` names {listing(sorted(unknown))}, which is not among the covariates.")
    covariates = pd.DataFrame(index=table.index)
    for name in names:
        level = asked.get(name_key(name))
        if level is None and name == columns.time:
            covariates[name] = years(documents["date"])
            continue
        labels = level is not None or name == columns.group
        covariates[name], said = read_covariate(
            table[name], settings.decimal, _STRAY_ADVICE, labels, settings.missing
        )
        notes += said
        if level is not None:
            levels = in_order(covariates[name])
            if not (same := [label for label in levels if label_key(label) == label_key(level)]):
                raise InputError(f"`reference` names {level!r}, but {name!r} holds {listing(levels)}.")
            columns.references[name] = same[0]
    return covariates


def years(dates: pd.Series) -> pd.Series:
    """Numbered periods stay as they are."""
    if pd.api.types.is_numeric_dtype(dates):
        return dates.astype(float)
    days = dates.dt.day_of_year - 1 + (dates - dates.dt.normalize()) / pd.Timedelta(days=1)
    return (dates.dt.year + days / (365 + dates.dt.is_leap_year)).astype(float)
