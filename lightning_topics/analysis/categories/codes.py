"""People's codes as a table of booleans, and back."""

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.pooling import in_order
from lightning_topics.errors import InputError
from lightning_topics.tables.categories import as_codes, tidy_cells

MAX_CATEGORIES = 1_000
SEPARATOR = "; "


def split_codes(cells: pd.Series) -> pd.Series:
    """One code an element, indexed by its row's position. "a; b" is two, and unlike spellings are joined."""
    parts = tidy_cells(cells).reset_index(drop=True).dropna().str.split("[;；]", regex=True).explode()
    codes = as_codes(parts)[0].dropna()
    return codes[~pd.MultiIndex.from_arrays([codes.index, codes]).duplicated()]


def code_table(cells: pd.Series) -> pd.DataFrame:
    """rows × categories: whether each row was given each code. A row that nobody coded has none."""
    codes = split_codes(cells)
    categories = pd.Index(in_order(codes), dtype=object)
    if len(categories) > MAX_CATEGORIES:
        raise InputError(
            f"The codes hold {len(categories):,} different categories, and the limit is {MAX_CATEGORIES:,}. "
            "Check that the column holds codes, and not comments or ids."
        )
    table = np.zeros((len(cells), len(categories)), bool)
    table[codes.index.to_numpy(int), categories.get_indexer(codes)] = True
    return pd.DataFrame(table, cells.index, categories)


def joined(table: pd.DataFrame) -> pd.Series:
    """From a table of booleans: the names of each row's columns as "a; b", or None where it has none."""
    chosen, names, kinds = table.to_numpy(bool), table.columns.to_numpy(object), np.zeros(len(table), int)
    for byte in np.packbits(chosen, axis=1).T:  # rows that are alike share one string
        kinds = pd.factorize(kinds * 256 + byte)[0]
    examples = chosen[~pd.Index(kinds).duplicated()]
    cells = np.array([SEPARATOR.join(names[own]) or None for own in examples], object)
    return pd.Series(cells[kinds], table.index, object)
