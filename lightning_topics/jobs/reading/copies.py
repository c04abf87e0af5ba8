"""Rows that are one text: since they repeat with their ids, or since each holds one of its codes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import SEPARATOR
from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.run.parts import Columns
from lightning_topics.tables.ids import first_copies, id_cells, row_id_column

_FEW = 0.05  # of the rows, as where some tickets changed hands between two exports
_FEWEST_WORDS = 5  # in a text that two people would not both write


def originals(table: pd.DataFrame, texts: Sequence[str], columns: Columns, notes: list[Note]) -> np.ndarray:
    """(rows,) the first row of each one's text, which is the row itself unless it is a copy.

    Someone who gives one answer in two waves gives two, so the time and the group must agree as well.
    """
    rows = np.arange(len(table))
    roles = [name for name in (columns.group, columns.time) if name]
    if len(set(texts)) == len(texts):
        return rows
    named = None if columns.id in columns.text else columns.id
    if id_column := named or row_id_column(table, texts, columns.text):
        firsts, same = first_copies(table, texts, id_column, roles), f"text and {id_column!r}"
        if columns.group and columns.group != id_column:
            _refuse_shared(firsts, first_copies(table, texts, id_column, roles[1:]), columns.group)
    elif columns.check:
        firsts, same = _by_tag(table, texts, columns.check), f"cells but for {columns.check!r}"
    else:
        return rows
    if count := (firsts != rows).sum():
        fact = f"Set aside as having the same {same} as an earlier row: {count:,} of the {len(rows):,} rows."
        notes.append(Note(fact + " Their codes count for that row." * bool(columns.check)))
    return firsts


def with_all_codes(codes: pd.Series, firsts: np.ndarray) -> pd.Series:
    """`codes` are the filled cells by position. Those of the copies go to the original."""
    owners = firsts[codes.index.to_numpy(int)]
    if (owners == codes.index).all():
        return codes
    return codes.groupby(owners).agg(lambda own: SEPARATOR.join(dict.fromkeys(own))).astype(object)


def _refuse_shared(firsts: np.ndarray, across_groups: np.ndarray, group: str) -> None:
    """A text with a row in each of several groups would count several times in the totals."""
    if (shared := len(set(firsts)) - len(set(across_groups))) > _FEW * len(firsts):
        raise InputError(
            f"{shared:,} rows repeat a text and its id with another {group!r}, so the groups overlap. If "
            f"{group!r} holds codes, give it as check_column. Otherwise keep one row for each id."
        )


def _by_tag(table: pd.DataFrame, texts: Sequence[str], check: str) -> np.ndarray:
    """With no id, a copy follows its original at once, and differs from it in the code alone."""
    copy = np.zeros(len(table), bool)
    copy[1:] = [a == b and len(a.split()) >= _FEWEST_WORDS for a, b in pairwise(texts)]
    for name in table:
        places = np.flatnonzero(copy)
        own, above = (id_cells(table[name].iloc[at]).fillna("").to_numpy() for at in (places, places - 1))
        copy[places] = (own != above) if name == check else (own == above)
    return np.maximum.accumulate(np.where(copy, 0, np.arange(len(table))))
