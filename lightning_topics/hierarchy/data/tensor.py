"""Any nonnegative tensor as a DataModule."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from lightning.pytorch import LightningDataModule
from lightning.pytorch.utilities import rank_zero_info

from lightning_topics.errors import InputError, refuse_idle
from lightning_topics.hierarchy.data.labelled_tensor import Absent, LabelledTensor
from lightning_topics.hierarchy.data.long_table import tensor_of_table
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.tables.numbers import check_decimal
from lightning_topics.tables.readers import is_path, read_table

STEPS_PER_EPOCH = 50


class WholeTensorDataModule(LightningDataModule):
    """Gives every step the whole tensor, less any held-out entries. A subclass says how to `build` it.

    Args:
        val_fraction: the part of the observed entries, zeros included, that is held out to validate on.
        seed: chooses those entries.
    """

    def __init__(self, val_fraction: float = 0.0, seed: int = 0) -> None:
        super().__init__()
        if not 0 <= val_fraction < 1:
            raise InputError(f"val_fraction={val_fraction} must be at least 0, and less than 1.")
        self.val_fraction, self.seed = val_fraction, seed

    def build(self) -> LabelledTensor:
        raise NotImplementedError

    @cached_property
    def tensor(self) -> LabelledTensor:
        """The values, names and labels, built on first use."""
        # Lightning asks for it while its accelerator is torch's default device.
        with torch.device("cpu"):
            return self.build()

    @cached_property
    def splits(self) -> dict[str, Observed]:
        """The entries of "train", "val" and "test". "test" has all, and so do the others by default."""
        with torch.device("cpu"):
            whole = self.tensor.observed()
            train, val = whole.split(self.val_fraction, self.seed) if self.val_fraction else (whole, whole)
        if not whole.norm:
            raise InputError("The tensor is all zeros or missing, so there is nothing to decompose.")
        if not (train.norm and val.norm):
            raise InputError(
                f"val_fraction={self.val_fraction} leaves nothing but zeros to "
                f"{'validate on' if train.norm else 'fit'}. Change it, or its seed."
            )
        return {"train": train, "val": val, "test": whole}

    def train_dataloader(self) -> "Repeated":
        return Repeated(self.splits["train"], STEPS_PER_EPOCH)

    def val_dataloader(self) -> "Repeated":
        return Repeated(self.splits["val"], 1)

    def test_dataloader(self) -> "Repeated":
        return Repeated(self.splits["test"], 1)

    def predict_dataloader(self) -> "Repeated":
        """The DataModule itself is the batch, since a model counts new texts with its own vocabulary."""
        return Repeated(self, 1)


class TensorDataModule(WholeTensorDataModule):
    """A nonnegative tensor of three or more modes. NaN, or a blank value in a table, is missing.

    Args:
        source: a NumPy array, a dense or sparse torch tensor, a SciPy `coo_array`, a `.npy` file, or a long
            table (a DataFrame or a file) with a column for each mode and one of values. Or another
            DataModule of a tensor, to hold out other entries.
        names: of the modes. For a table, the columns that are modes; by default all but the values.
        labels: for each mode a list with one label an index, or None. For a table they set the order, and
            may add empty slices; by default a column's distinct values: numbers by size, dates by
            time, and anything else alphabetically.
        value_column: a table's values; by default its last column. Rows with equal indices add up.
        encoding: of a text file.
        separator: of a CSV file; found from its first rows when None.
        decimal: the decimal mark of a table's values, where 1,234 could be read two ways.
        absent: what a cell that a table or a sparse tensor does not list is: "zero" or "missing".
        val_fraction: the part of the observed entries, zeros included, that is held out to validate on.
        seed: chooses those entries.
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
        absent: Absent = "zero",
        val_fraction: float = 0.0,
        seed: int = 0,
    ) -> None:
        super().__init__(val_fraction, seed)
        refuse_idle(
            {"seed": seed != 0 and not val_fraction}, "without val_fraction (the model has its own seed)"
        )
        self.source = source if is_path(source) else None
        check_decimal(decimal)
        of_table = {
            "value_column": value_column is not None,
            "encoding": encoding != "utf-8",
            "separator": separator is not None,
            "decimal": decimal is not None,
        }
        if is_path(source) and Path(source).suffix.lower() == ".npy":
            # Mapped, so that its size is checked before it is read.
            source = np.load(Path(source).expanduser(), mmap_mode="r")
        if isinstance(source, WholeTensorDataModule):
            given = {"names": names is not None, "labels": labels is not None, "absent": absent != "zero"}
            refuse_idle(of_table | given, "where the source is a DataModule, which has its tensor already")
            self.tensor = source.tensor
        elif is_path(source) or isinstance(source, pd.DataFrame):
            wanted = [*(names or ()), *filter(None, [value_column])]
            table = read_table(
                source, encoding=encoding, separator=separator, columns=wanted, notify=rank_zero_info
            )
            self.tensor = tensor_of_table(table, names, labels, value_column, decimal, absent)
        else:
            refuse_idle(of_table, "where the source is not a table")
            self.tensor = LabelledTensor(source, names, labels, absent)


class Repeated:
    """An epoch: the same batch, a fixed number of times.

    It is no DataLoader, so that Lightning does not deal the steps out among processes.
    """

    def __init__(self, batch: Any, times: int) -> None:
        self.batch, self.times = batch, times

    def __len__(self) -> int:
        return self.times

    def __iter__(self) -> Iterator[Any]:
        return iter([self.batch] * self.times)

    # These two tell Lightning that an epoch can be resumed part-way. There is no position to keep.
    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass
