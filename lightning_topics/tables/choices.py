"""A column in which each row may choose several answers, such as "App; Shop"."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from lightning_topics.tables.categories import as_categories, label_key, tidy_cells

_SEPARATORS = ";|\n,"


def separator_of(column: pd.Series) -> str | None:
    """The mark between answers, if the cells hold several.

    Answers mix freely, so each also stands alone or in another place. The parts of "Salem, Oregon" do not.
    """
    cells = _cells(column)
    if column.dtype == object and column.map(_is_list).any():
        return "\n"
    counts = cells[cells != ""].value_counts()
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
        decimals = all(re.fullmatch(r"-?\d+,\d+", cell) for cell in several)
        if 2 * free > counts[list(several)].sum() and not decimals:
            return separator
    return None


def answers_in(column: pd.Series, separator: str) -> pd.Series:
    """One answer an element, indexed by its row's position. Unlike spellings are joined."""
    cells = _cells(column).reset_index(drop=True)
    lists = cells.map({cell: _split(cell, separator) for cell in cells.unique()})
    answers = as_categories(lists.explode())[0].dropna()
    return answers[~pd.MultiIndex.from_arrays([answers.index, answers]).duplicated()]


def _split(cell: str, separator: str) -> list[str]:
    """Not inside brackets, as in "Social media (Facebook, X)"."""
    parts = re.split(rf"[{separator}](?![^()]*\))", cell)
    return [part.strip() for part in parts if part.strip()]


def _is_list(cell: object) -> bool:
    return isinstance(cell, list | tuple | set | np.ndarray)


def _cells(column: pd.Series) -> pd.Series:
    def text(cell: object) -> str:
        if isinstance(cell, list | tuple | set | np.ndarray):
            return "\n".join(tidy_cells(pd.Series(list(cell), dtype=object, name=column.name)).dropna())
        return "" if pd.isna(cell) else str(cell)

    return column.astype(object).map(text).astype(object)
