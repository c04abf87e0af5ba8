"""Any nonnegative tensor as a DataModule."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightning.pytorch import LightningDataModule

from lightning_topics.data.labelled_tensor import STEPS_PER_EPOCH, LabelledTensor, Repeated, sparse_tensor
from lightning_topics.text.columns import find_column
from lightning_topics.text.readers import is_path, read_table


class WholeTensorDataModule(LightningDataModule):
    """Gives every step of every stage the whole tensor: nothing is held out.

    A subclass says how to `build` it.
    """

    def build(self) -> LabelledTensor:
        raise NotImplementedError

    @cached_property
    def tensor(self) -> LabelledTensor:
        """The values, names and labels, built on first use."""
        return self.build()

    def train_dataloader(self) -> Repeated:
        return Repeated(self.tensor, STEPS_PER_EPOCH)

    def val_dataloader(self) -> Repeated:
        return Repeated(self.tensor, 1)

    def test_dataloader(self) -> Repeated:
        return Repeated(self.tensor, 1)

    def predict_dataloader(self) -> Repeated:
        return Repeated(self.tensor, 1)


class TensorDataModule(WholeTensorDataModule):
    """A nonnegative tensor of three or more modes.

    Args:
        source: a NumPy array, a dense or sparse torch tensor, a SciPy `coo_array`, a `.npy` file, or a long
            table (a DataFrame or a file) with a column for each mode and one of values.
        names: of the modes. For a table, the columns that are modes; by default all but the values.
        labels: for each mode a list with one label an index, or None. For a table they set the order, and
            may add empty slices; by default a column's distinct values, sorted.
        value_column: a table's values; by default its last column. Rows with equal indices add up.
        encoding: of a text file.
        separator: of a CSV file; found from its first rows when None.
    """

    def __init__(
        self,
        source: Any,
        names: Sequence[str] | None = None,
        labels: Any = None,
        value_column: str | None = None,
        encoding: str = "utf-8",
        separator: str | None = None,
    ) -> None:
        super().__init__()
        if is_path(source) and Path(source).suffix.lower() == ".npy":
            source = np.load(Path(source).expanduser(), allow_pickle=False)
        if is_path(source) or isinstance(source, pd.DataFrame):
            wanted = [*(names or ()), *filter(None, [value_column])]
            table = read_table(source, encoding=encoding, separator=separator, columns=wanted)
            self.tensor = _from_long_table(table, names, labels, value_column)
        else:
            self.tensor = LabelledTensor(source, names, labels)


def _from_long_table(
    table: pd.DataFrame, names: Sequence[str] | None, labels: Any, value_column: str | None
) -> LabelledTensor:
    value = table.columns[-1] if value_column is None else find_column(table.columns, value_column)
    modes = [find_column(table.columns, name) for name in names or table.columns.drop(value)]
    if value in modes:
        raise ValueError(f"Column {value!r} cannot be both a mode and the values. Set value_column.")
    values = pd.to_numeric(table[value], errors="coerce")
    if (unread := values.isna() & table[value].notna()).any():
        row = int(unread.argmax())
        raise ValueError(
            f"Row {row + 1} holds {str(table[value].iloc[row])[:40]!r} in column {value!r}, which is not a "
            "number. Correct it, or name the column of values with value_column."
        )
    if labels is None or isinstance(labels, dict):
        by_column = {find_column(modes, name): given for name, given in (labels or {}).items()}
        labels = [by_column.get(mode) for mode in modes]
    if len(labels) != len(modes):
        raise ValueError(f"labels must hold {len(modes)} lists, one for each of {modes}.")
    coded = [_coded(table[mode], given) for mode, given in zip(modes, labels, strict=True)]
    array = sparse_tensor(
        [codes for codes, _ in coded],
        values.to_numpy(np.float64, na_value=np.nan),
        [len(found) for _, found in coded],
    )
    return LabelledTensor(array, [str(mode) for mode in modes], [found for _, found in coded])


def _coded(column: pd.Series, given: Sequence[Any] | None) -> tuple[np.ndarray, list[str]]:
    """Each row's index along the mode, and the mode's labels."""
    codes, distinct = pd.factorize(column)
    found = pd.Index([str(label).strip() for label in distinct], dtype=object)
    if (blank := (codes < 0) | np.isin(codes, np.flatnonzero(found == ""))).any():
        raise ValueError(
            f"Row {blank.argmax() + 1} has nothing in column {column.name!r}. Fill it or drop it."
        )
    if given is None and isinstance(column.dtype, pd.CategoricalDtype):
        given = column.cat.categories
    labels = _in_order(found.unique()) if given is None else [str(label).strip() for label in given]
    places = {label: place for place, label in enumerate(labels)}
    if missing := [label for label in found if label not in places]:
        raise ValueError(f"Column {column.name!r} holds {missing[0][:40]!r}, which is not among its labels.")
    return np.array([places[label] for label in found])[codes], labels


def _in_order(labels: pd.Index) -> list[str]:
    """Numbers by size, since a file gives them as text; anything else alphabetically."""
    numbers = pd.to_numeric(labels, errors="coerce")
    return sorted(labels) if numbers.isna().any() else list(labels[np.argsort(numbers, kind="stable")])
