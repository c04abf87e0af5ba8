"""Columns that describe documents, as numbers for a model: a label, and covariates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from lightning_topics.text.columns import find_column, listing

Role = Literal["label", "prior", "topic"]
MAX_LEVELS = 200


@dataclass(frozen=True)
class Column:
    """How one column is coded: an indicator for each level, or one number; less `centres`, over `scale`.

    A covariate is centred on its training mean, and a missing value is coded 0, which is that mean. A
    label is not centred, so a missing one is a row of zeros.
    """

    name: str
    role: Role
    levels: list[str] | None  # None for numbers
    centres: list[float]
    scale: float

    @classmethod
    def fit(cls, table: pd.DataFrame, name: str, role: Role, training: np.ndarray) -> "Column":
        """A covariate is a number if all of its values are. A label's levels come from the training rows."""
        cells = _cells(table, name)
        if cells.iloc[training].isna().all():
            raise ValueError(f"Column {name!r} is empty in every training row. Name another.")
        numbers = _numbers(cells)
        if role != "label" and numbers.notna().equals(cells.notna()):
            known = numbers.iloc[training]
            return cls(name, role, None, [float(known.mean())], float(known.std(ddof=0)) or 1.0)
        levels = sorted((cells.iloc[training] if role == "label" else cells).dropna().unique())
        if len(levels) > MAX_LEVELS:
            raise ValueError(
                f"Column {name!r} has {len(levels):,} levels, past the limit of {MAX_LEVELS}. Group them."
            )
        shares = cells.iloc[training].value_counts(normalize=True).reindex(levels, fill_value=0)
        return cls(name, role, levels, [0.0] * len(levels) if role == "label" else shares.tolist(), 1.0)

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """(rows, len(centres)) float32."""
        cells = _cells(table, self.name)
        if self.levels is None:
            values = _numbers(cells).to_numpy(float)[:, None]
            strange = np.isnan(values[:, 0])
        else:
            codes = pd.Index(self.levels).get_indexer(cells)
            values, strange = codes[:, None] == np.arange(len(self.levels)), codes < 0
        if len(unseen := cells[strange & cells.notna()].unique()):
            known = "numbers" if self.levels is None else listing(self.levels)
            raise ValueError(
                f"Column {self.name!r} holds {listing(unseen)}, but the model was fitted on {known}. "
                "Use one of those, or leave the cell empty."
            )
        return np.where(strange[:, None], 0, (values - np.array(self.centres)) / self.scale).astype(
            np.float32
        )


def width(columns: Sequence[Column], role: Role | None = None) -> int:
    return sum(len(column.centres) for column in columns if role in (None, column.role))


def encode_metadata(
    table: pd.DataFrame, columns: Sequence[Column], labelled: np.ndarray | None = None
) -> np.ndarray:
    """(rows, width) float32, in the columns' order. Labels are read only in the `labelled` rows."""
    blocks = [np.zeros((len(table), 0), np.float32)]
    for column in columns:
        if column.role != "label":
            blocks.append(column.encode(table))
            continue
        blocks.append(np.zeros((len(table), len(column.centres)), np.float32))
        if labelled is not None:
            blocks[-1][labelled] = column.encode(table.iloc[labelled])
    return np.hstack(blocks)


def _cells(table: pd.DataFrame, name: str) -> pd.Series:
    """The column as trimmed text, so that 1, 1.0 and " 1" are one level, and an empty cell is missing."""
    cells = table[find_column(table.columns, name)].astype("string").str.strip()
    return cells.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True).replace("", pd.NA)


def _numbers(cells: pd.Series) -> pd.Series:
    # A comma is a decimal mark unless exactly three digits follow it, which could also be thousands.
    spelt = cells.str.replace(r"^([+-]?\d+),(\d{1,2}|\d{4,})$", r"\1.\2", regex=True)
    numbers = pd.to_numeric(spelt, errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))
