"""A table with a column for each mode and one of values, as a sparse tensor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from lightning.pytorch.utilities import rank_zero_info, rank_zero_warn

from lightning_topics.errors import InputError
from lightning_topics.hierarchy.data.labelled_tensor import Absent, LabelledTensor, sparse_tensor
from lightning_topics.tables.categories import as_categories, level_codes, tidy_cells
from lightning_topics.tables.columns import find_column, listing
from lightning_topics.tables.dates import AmbiguousDatesError, parse_dates
from lightning_topics.tables.numbers import as_numbers, read_numbers
from lightning_topics.tables.time_bins import MAX_BINS


def tensor_of_table(
    table: pd.DataFrame,
    names: Sequence[str] | None,
    labels: Any,
    value_column: str | None,
    decimal: str | None,
    absent: Absent,
) -> LabelledTensor:
    """The arguments are those of `TensorDataModule`."""
    if value_column is None:  # a separator at the end of each line makes an empty last column
        while table.shape[1] > 4 and tidy_cells(table.iloc[:, -1]).isna().all():
            table = table.iloc[:, :-1]
    value = table.columns[-1] if value_column is None else find_column(table.columns, value_column)
    modes = [find_column(table.columns, name) for name in names or table.columns.drop(value)]
    if value in modes:
        raise InputError(f"Column {value!r} cannot be both a mode and the values. Set value_column.")
    values = read_numbers(table[value], decimal, ", or name the column of values with value_column")
    # An infinity was read as NaN, which means missing here. The tensor refuses it, and names its position.
    blank = values.isna().to_numpy()
    values[blank] = np.where(table[value][blank].astype(str).str.contains("inf", case=False), np.inf, np.nan)
    if labels is None or isinstance(labels, dict):
        by_column = {find_column(modes, name): given for name, given in (labels or {}).items()}
        labels = [by_column.get(mode) for mode in modes]
    if len(labels) != len(modes):
        raise InputError(f"labels must hold {len(modes)} lists, one for each of {modes}.")
    coded = [_coded(table[mode], given) for mode, given in zip(modes, labels, strict=True)]
    array = sparse_tensor(
        [codes for codes, _ in coded],
        values.to_numpy(float, na_value=np.nan),
        [len(found) for _, found in coded],
    )
    return LabelledTensor(array, [str(mode) for mode in modes], [found for _, found in coded], absent)


def _coded(column: pd.Series, given: Sequence[Any] | None) -> tuple[np.ndarray, list[str]]:
    """Each row's index along the mode, and the mode's labels."""
    cells = tidy_cells(column)
    if cells.isna().any():
        raise InputError(
            f"Row {cells.isna().argmax() + 1} has nothing in column {column.name!r}. Fill it or drop it."
        )
    if given is None and isinstance(column.dtype, pd.CategoricalDtype):
        given = column.cat.categories
    if given is None:
        cells, notes = as_categories(cells)
        for note in notes:
            rank_zero_info(f"{note} To keep them apart, list them in `labels`.")
        given = _in_order(pd.Series(sorted(cells.unique()), dtype=object, name=column.name))
    labels = [str(label).strip() for label in given]
    codes = level_codes(cells, labels)
    if (codes < 0).any():
        raise InputError(
            f"Column {column.name!r} holds {listing(cells[codes < 0][:1])}, which is not among its labels."
        )
    return codes, labels


def _in_order(labels: pd.Series) -> list[str]:
    """Alphabetical labels by size if they are numbers, and by time if they are dates."""
    keys = as_numbers(labels)
    if keys is None and len(labels) <= MAX_BINS and labels.str.contains(r"\d").all():
        try:
            keys = parse_dates(labels)
        except AmbiguousDatesError:
            rank_zero_warn(
                f"Column {labels.name!r} holds dates such as {listing(labels[:1])}, whose day and month "
                "could be swapped, so they are in alphabetical order. List them in `labels`, or write the "
                "year first."
            )
        except ValueError:
            pass
    return list(labels if keys is None or keys.isna().any() else labels[keys.argsort(kind="stable")])
