"""A column in which each row may choose several answers, such as "App; Shop"."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.categories import as_categories, label_key, tidy_cells
from lightning_topics.tables.columns import name_key
from lightning_topics.tables.numbers import holds_numbers
from lightning_topics.tables.order import ordered

MAX_ANSWERS = 50
_SEPARATORS = ";|\n,"
_LISTS = list, tuple, set, np.ndarray


def separator_of(column: pd.Series) -> str | None:
    """The mark between answers, if the cells hold several.

    Answers mix freely, so each also stands alone or in another place. The parts of "Salem, Oregon" do not.
    """
    if column.dtype.kind != "O":
        return None
    cells = _cells(column)
    counts = cells[cells != ""].value_counts()
    if len(counts) and any(issubclass(kind, _LISTS) for kind in set(map(type, column.tolist()))):
        return "\n"
    for separator in _SEPARATORS:
        if not any(separator in cell for cell in counts.index):
            continue
        lists = {cell: list(dict.fromkeys(map(label_key, _split(cell, separator)))) for cell in counts.index}
        several = {cell: parts for cell, parts in lists.items() if len(parts) > 1}
        alone = {parts[0] for parts in lists.values() if len(parts) == 1}
        places = Counter(part for part, _ in {(p, n) for own in several.values() for n, p in enumerate(own)})
        free = sum(
            counts[cell] for cell, own in several.items() if all(p in alone or places[p] > 1 for p in own)
        )
        if 2 * free > counts[list(several)].sum() and not holds_numbers(column):
            return separator
    return None


def answers_in(column: pd.Series, separator: str) -> pd.Series:
    """One answer an element, indexed by its row's position. Unlike spellings are joined."""
    cells = _cells(column).reset_index(drop=True)
    lists = cells.map({cell: _split(cell, separator) for cell in cells.unique()})
    answers = as_categories(lists.explode())[0].dropna()
    return answers[~pd.MultiIndex.from_arrays([answers.index, answers]).duplicated()]


def choice_columns(column: pd.Series, separator: str) -> dict[str, pd.Series]:
    """For each answer a column such as "channels: App", which holds yes or no."""
    answers = ordered(answers_in(column, separator).unique())
    if len(answers) > MAX_ANSWERS:
        raise InputError(
            f"Column {column.name!r} holds {len(answers):,} answers, and the limit is {MAX_ANSWERS}. "
            f"Name those that matter, as in {f'{column.name}: {answers[0]}'!r}."
        )
    return {f"{column.name}: {answer}": _chosen(column, answer) for answer in answers}


def choice_of(columns: Iterable[Any], name: str) -> tuple[Any, str] | None:
    """The column and the answer, if `name` is no column but reads like "channels: App"."""
    keys = {name_key(column): column for column in columns}
    halves = ((name_key(name[: colon.start()]), name[colon.end() :]) for colon in re.finditer(":", str(name)))
    found = [(keys[key], answer.strip()) for key, answer in halves if key in keys]
    return found[-1] if found and name_key(name) not in keys else None


def with_choices(chunks: Iterable[pd.DataFrame], names: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Adds a column for each of `names` that is a `choice_of` another."""
    for chunk in chunks:
        choices = {name: found for name in names if (found := choice_of(chunk.columns, name))}
        added = {name: _chosen(chunk[column], answer) for name, (column, answer) in choices.items()}
        yield chunk.assign(**added) if added else chunk


def _chosen(column: pd.Series, answer: str) -> pd.Series:
    """Blank where the row chose nothing, since it may not have been asked."""
    cells, key = _cells(column), label_key(answer)

    def choice(cell: str) -> str | None:
        lists = [_split(cell, separator) for separator in _SEPARATORS]
        # An answer may have a comma of its own, where another mark parts the answers.
        parts = next((own for own in lists if len(own) > 1), lists[0])
        return ("yes" if key in map(label_key, [*parts, cell]) else "no") if parts else None

    return cells.map({cell: choice(cell) for cell in cells.unique()}).astype(object)


def _split(cell: str, separator: str) -> list[str]:
    """Not inside brackets, as in "Social media (Facebook, X)"."""
    parts = re.split(rf"[{separator}](?![^()]*\))", cell)
    return [part.strip() for part in parts if part.strip()]


def _cells(column: pd.Series) -> pd.Series:
    def text(cell: object) -> str:
        if isinstance(cell, _LISTS):
            return "\n".join(tidy_cells(pd.Series(list(cell), dtype=object, name=column.name)).dropna())
        return "" if pd.isna(cell) else str(cell)

    cells = [cell if type(cell) is str else text(cell) for cell in column.astype(object).tolist()]
    return pd.Series(cells, column.index, object, column.name)
