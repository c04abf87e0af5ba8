"""Any nonnegative tensor as a DataModule."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from lightning.pytorch import LightningDataModule
from lightning.pytorch.utilities import rank_zero_info

from lightning_topics.hierarchy.data.labelled_tensor import STEPS_PER_EPOCH, LabelledTensor, Repeated
from lightning_topics.hierarchy.data.long_table import tensor_of_table
from lightning_topics.tables.numbers import check_decimal
from lightning_topics.tables.readers import is_path, read_table


class WholeTensorDataModule(LightningDataModule):
    """Gives every step of every stage the whole tensor: nothing is held out.

    A subclass says how to `build` it.
    """

    def build(self) -> LabelledTensor:
        raise NotImplementedError

    @cached_property
    def tensor(self) -> LabelledTensor:
        """The values, names and labels, built on first use."""
        # Lightning asks for it while its accelerator is torch's default device.
        with torch.device("cpu"):
            return self.build()

    def train_dataloader(self) -> Repeated:
        return Repeated(self.tensor, STEPS_PER_EPOCH)

    def val_dataloader(self) -> Repeated:
        return Repeated(self.tensor, 1)

    def test_dataloader(self) -> Repeated:
        return Repeated(self.tensor, 1)

    def predict_dataloader(self) -> Repeated:
        """The DataModule itself is the batch, since a model counts new texts with its own vocabulary."""
        return Repeated(self, 1)


class TensorDataModule(WholeTensorDataModule):
    """A nonnegative tensor of three or more modes.

    Args:
        source: a NumPy array, a dense or sparse torch tensor, a SciPy `coo_array`, a `.npy` file, or a long
            table (a DataFrame or a file) with a column for each mode and one of values.
        names: of the modes. For a table, the columns that are modes; by default all but the values.
        labels: for each mode a list with one label an index, or None. For a table they set the order, and
            may add empty slices; by default a column's distinct values: numbers by size, dates by
            time, and anything else alphabetically.
        value_column: a table's values; by default its last column. Rows with equal indices add up.
        encoding: of a text file.
        separator: of a CSV file; found from its first rows when None.
        decimal: the decimal mark of a table's values, where 1,234 could be read two ways.
    """

    def __init__(
        self,
        source: Any,
        names: Sequence[str] | None = None,
        labels: Any = None,
        value_column: str | None = None,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
    ) -> None:
        super().__init__()
        self.source = source if is_path(source) else None
        self.tensor = read_tensor(source, names, labels, value_column, encoding, separator, decimal)


def read_tensor(
    source: Any,
    names: Sequence[str] | None = None,
    labels: Any = None,
    value_column: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    *,
    allow_zeros: bool = False,
) -> LabelledTensor:
    """The arguments are those of `TensorDataModule`."""
    check_decimal(decimal)
    if is_path(source) and Path(source).suffix.lower() == ".npy":
        # Mapped, so that its size is checked before it is read.
        source = np.load(Path(source).expanduser(), mmap_mode="r")
    if is_path(source) or isinstance(source, pd.DataFrame):
        wanted = [*(names or ()), *filter(None, [value_column])]
        table = read_table(
            source, encoding=encoding, separator=separator, columns=wanted, notify=rank_zero_info
        )
        return tensor_of_table(table, names, labels, value_column, decimal, allow_zeros)
    return LabelledTensor(source, names, labels, allow_zeros=allow_zeros)
