"""A table made ready to fit. Whatever can be wrong with the input is found here, before any training."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.pooling import in_order
from lightning_topics.analysis.settings import Settings
from lightning_topics.data.text import TextDataModule
from lightning_topics.tables.categories import as_categories, label_key
from lightning_topics.tables.columns import find_column, listing, name_key, refuse_repeats
from lightning_topics.tables.dates import parse_dates
from lightning_topics.tables.numbers import holds_numbers, read_numbers
from lightning_topics.tables.readers import read_table, texts_of
from lightning_topics.text.passages import automatic_passage_words, split_passages

_FEWEST_TEXTS = 5
_USUAL_TOPICS = 20
_STRAY_ADVICE = " or leave it blank. To read the column as categories, name one in `reference`"


@dataclass
class Study:
    """The input, in the three shapes that later steps need.

    Attributes:
        settings: with the table's own spelling of each name, and automatic choices filled in.
        table: the input as it was read.
        documents: a row for each of the table's: `duplicate`, and `group`, `date` and `cluster` where asked.
        covariates: a row for each of the table's: floats for numbers, and labels for categories.
        passages: `document` (a position in the table) and `text`; one a document unless texts are split.
        data: the passages to fit on, which are those of documents that are not dropped as duplicates.
    """

    settings: Settings
    table: pd.DataFrame
    documents: pd.DataFrame
    covariates: pd.DataFrame
    passages: pd.DataFrame
    data: TextDataModule
    notes: list[str]

    @property
    def fitted(self) -> np.ndarray:
        """(passages,) which are in `data`."""
        return ~self.documents["duplicate"].to_numpy()[self.passages["document"]]


def prepare_study(source: Any, settings: Settings) -> Study:
    """Read `source`, which is anything that `TextDataModule` takes, and count its words."""
    roles = {
        role: getattr(settings, role)
        for role in ("text_column", "group_column", "time_column", "cluster_column")
    }
    wanted = [*filter(None, roles.values()), *settings.covariates]
    table = read_table(source, encoding=settings.encoding, separator=settings.separator, columns=wanted)
    table = table.rename(columns=str)
    refuse_repeats(table.columns)
    found: dict[str, Any] = {role: name and find_column(table.columns, name) for role, name in roles.items()}
    names = [find_column(table.columns, name) for name in settings.covariates]
    settings = replace(settings, **found, covariates=names or list(filter(None, [found["group_column"]])))

    # JSON can hold half of a surrogate pair, which no output file can.
    texts = [text.encode(errors="replace").decode() for text in texts_of(table, settings.text_column)]
    documents, notes = _documents(table, texts, settings)
    covariates, references, said = _covariates(table, documents, settings)
    words = automatic_passage_words(texts) if settings.passage_words is None else settings.passage_words
    passages = split_passages(texts, words)
    data = TextDataModule(
        passages["text"][~documents["duplicate"].to_numpy()[passages["document"]]].to_frame(
            settings.text_column
        ),
        settings.text_column,
        val_fraction=0,
        language=settings.language,
        stop_words=settings.stop_words,
        lemmatize=settings.lemmatize,
        max_words=settings.max_words,
    )
    settings = replace(
        settings, passage_words=words, reference=references, num_topics=_num_topics(data, settings)
    )
    return Study(settings, table, documents, covariates, passages, data, list(dict.fromkeys(notes + said)))


def _documents(table: pd.DataFrame, texts: list[str], settings: Settings) -> tuple[pd.DataFrame, list[str]]:
    keys = pd.Series([" ".join(text.casefold().split()) for text in texts], dtype=object)
    repeats = keys.duplicated() & (keys != "")
    documents, notes = pd.DataFrame({"duplicate": repeats & settings.drop_duplicates}), []
    if repeats.any():
        counted = f"{repeats.sum():,} of the {len(texts):,} rows"
        notes.append(
            f"Set aside as duplicates of an earlier text: {counted}."
            if settings.drop_duplicates
            else f"Duplicate texts are counted again: {counted}. drop_duplicates sets them aside."
        )
    for role, name in ("group", settings.group_column), ("cluster", settings.cluster_column):
        if name:
            documents[role], said = as_categories(table[name])
            notes += said
    if settings.time_column:
        documents["date"] = parse_dates(table[settings.time_column], settings.date_format)
    return documents, notes


def _covariates(
    table: pd.DataFrame, documents: pd.DataFrame, settings: Settings
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The covariates, the references in the table's own spelling, and notes."""
    asked = {name_key(name): level for name, level in (pair.split("=", 1) for pair in settings.reference)}
    if unknown := asked.keys() - set(map(name_key, settings.covariates)):
        raise ValueError(f"`reference` names {listing(sorted(unknown))}, which is not among the covariates.")
    covariates, references, notes = pd.DataFrame(index=table.index), [], []
    for name in settings.covariates:
        level, values = asked.get(name_key(name)), None
        if level is None and name == settings.time_column:
            values = _years(documents["date"])
        elif level is None and name != settings.group_column:
            if holds_numbers(table[name]):
                values = read_numbers(table[name], settings.decimal, _STRAY_ADVICE)
            elif table[name].astype(str).str.match(r"\s*[+-]?\d").mean() > 0.5:
                notes.append(f"{name!r} is read as categories, as not all of its values are plain numbers.")
        if values is None:
            values, said = as_categories(table[name])
            notes += said
        if level is not None:
            same = [label for label in in_order(values) if label_key(label) == label_key(level)]
            if not same:
                raise ValueError(
                    f"`reference` names {level!r}, but {name!r} holds {listing(in_order(values))}."
                )
            references.append(f"{name}={same[0]}")
        covariates[name] = values
    return covariates, references, notes


def _years(dates: pd.Series) -> pd.Series:
    days = dates.dt.day_of_year - 1 + (dates - dates.dt.normalize()) / pd.Timedelta(days=1)
    return (dates.dt.year + days / (365 + dates.dt.is_leap_year)).astype(float)


def _num_topics(data: TextDataModule, settings: Settings) -> int:
    texts, words = len(data.training_rows().numbers), len(data.vocabulary)
    chosen = settings.num_topics or max(min(round(math.sqrt(texts) / 2), words // 10, _USUAL_TOPICS), 2)
    most = max([chosen, *settings.compare_topics])
    if texts < _FEWEST_TEXTS or most > min(texts, words):
        raise ValueError(
            f"{texts:,} documents with {words:,} different words are too few for {most} topics. A report "
            f"needs {_FEWEST_TEXTS} documents, and a document and a word for each topic. Add texts, "
            "lower num_topics, or split long texts with passage_words."
        )
    return chosen
