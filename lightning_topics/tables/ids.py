"""Columns of ids, and the rows that they show to be one."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from lightning_topics.tables.categories import cell_text
from lightning_topics.tables.missing import NO_VALUE

_ID_WORDS = ("id", "uid", "uuid", "guid", "key", "pmid", "doi", "url", "permalink", "ref", "reference")
_NUMBER_WORDS = ("no", "nr", "num", "number")
_NUMBERED = ("ticket", "case", "issue", "incident", "record", "response", "review", "order", "complaint")


def name_words(name: object) -> list[str]:
    """Those of reviewId, review_id and "Review ID" are the same."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", str(name)).casefold().split()


def is_id_name(name: object) -> bool:
    words = [word for word in name_words(name) if word != "str"] or [""]
    numbered = len(words) == 2 and words[0] in _NUMBERED and words[1] in _NUMBER_WORDS
    joined = words[-1].removesuffix("id") in (*_NUMBERED, "tweet", "post", "comment", "message", "doc")
    return numbered or words[-1] in _ID_WORDS or words[0] == "id" or (joined and words[-1].endswith("id"))


def id_cells(column: pd.Series) -> pd.Series:
    """Each id as text, or None for a blank. Unlike a label's, its case matters."""
    cells = column.astype(object).where(column.notna(), "").map(cell_text)
    blanks = [cell for cell in cells.unique() if len(cell) < 9 and (not cell or NO_VALUE.fullmatch(cell))]
    return cells.astype(object).mask(cells.isin(blanks), None)


def row_id_column(table: pd.DataFrame, texts: Sequence[str], taken: Collection[object] = ()) -> str | None:
    """The column that plainly names each text: by its name, and since rows with one id have one text.

    An id of a person or a product has several texts. One row in a hundred may have been edited. Of several
    columns that qualify, it is the one with the most values.
    """
    counts = {}
    for name in table.columns:
        if name in taken or not is_id_name(name):
            continue
        pairs = pd.DataFrame({"id": id_cells(table[name]).to_numpy(), "text": texts}).dropna()
        pairs = pairs[pairs["text"] != ""]
        distinct = pairs["id"].nunique()
        edited = len(pairs.drop_duplicates()) - distinct
        if 2 * len(pairs) > sum(map(bool, texts)) and edited <= len(pairs) // 100:
            counts[name] = distinct
    return max(counts, key=counts.__getitem__, default=None)


def first_copies(
    table: pd.DataFrame, texts: Sequence[str], id_column: str, apart: Sequence[str] = ()
) -> np.ndarray:
    """(rows,) the first row with each one's text and ids, and its values in the columns `apart`.

    Each of the table's ids must agree, since many tickets can share the id of a form letter.
    """
    if not table[id_column].astype(str).duplicated().any():
        return np.arange(len(table))
    names = dict.fromkeys([id_column, *filter(is_id_name, table.columns), *apart])
    keys = pd.DataFrame({place: id_cells(table[name]).to_numpy() for place, name in enumerate(names)})
    rows = np.arange(len(table))
    firsts = keys.assign(text=texts, row=rows).groupby([*keys, "text"], dropna=False, sort=False)["row"]
    return np.where(keys[0].notna() & np.array(list(map(bool, texts))), firsts.transform("first"), rows)
