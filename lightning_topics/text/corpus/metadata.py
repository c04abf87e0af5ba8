"""Columns that describe documents, as numbers for a model: a label, and covariates."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.categories import level_codes, tidy_cells
from lightning_topics.tables.columns import find_column, listing
from lightning_topics.tables.covariates import read_covariate
from lightning_topics.tables.missing import Missing, without_missing
from lightning_topics.tables.numbers import proven_mark, read_numbers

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
    decimal: str | None = None  # the mark that the training table proved, for new cells that prove none
    missing: list[str] = field(default_factory=list)  # the user's codes for a blank

    @classmethod
    def fit(
        cls,
        table: pd.DataFrame,
        name: str,
        role: Role,
        training: np.ndarray,
        decimal: str | None = None,
        missing: Missing = (),
    ) -> "Column":
        """A label's levels come from the training rows, and a covariate's from all."""
        codes = list(map(str, missing))
        column = without_missing(table[find_column(table.columns, name)], codes)
        cells = column.iloc[training] if role == "label" else column
        values, notes = read_covariate(cells, decimal, " or leave it blank", role == "label", codes)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        known = values if role == "label" else values.iloc[training]
        if known.isna().all():
            raise InputError(f"Column {name!r} is empty in every training row. Name another.")
        if pd.api.types.is_float_dtype(values):
            mark = decimal or proven_mark(column)
            return cls(name, role, None, [float(known.mean())], float(known.std(ddof=0)) or 1.0, mark, codes)
        levels = sorted(values.dropna().unique())
        if len(levels) > MAX_LEVELS:
            raise InputError(
                f"Column {name!r} has {len(levels):,} levels, past the limit of {MAX_LEVELS}. Group them."
            )
        rates = known.value_counts(normalize=True).reindex(levels, fill_value=0)
        centres = [0.0] * len(levels) if role == "label" else rates.tolist()
        return cls(name, role, levels, centres, 1.0, missing=codes)

    def encode(self, table: pd.DataFrame, decimal: str | None = None) -> np.ndarray:
        """(rows, len(centres)) float32."""
        column = without_missing(table[find_column(table.columns, self.name)], self.missing)
        if self.levels is None:
            advice = " or leave it blank: the model was fitted on numbers"
            values = read_numbers(column, decimal, advice, self.decimal).to_numpy()[:, None]
            missing = np.isnan(values)
        else:
            codes = level_codes(cells := tidy_cells(column), self.levels)[:, None]
            values, missing = codes == np.arange(len(self.levels)), codes < 0
            if len(unseen := cells[missing[:, 0]].dropna().unique()):
                raise InputError(
                    f"Column {self.name!r} holds {listing(unseen)}, but the model was fitted on "
                    f"{listing(self.levels)}. Use one of those, or leave the cell empty."
                )
        return np.where(missing, 0, (values - np.array(self.centres)) / self.scale).astype(np.float32)


def width(columns: Sequence[Column], role: Role | None = None) -> int:
    return sum(len(column.centres) for column in columns if role in (None, column.role))


def encode_metadata(
    table: pd.DataFrame,
    columns: Sequence[Column],
    labelled: np.ndarray | None = None,
    decimal: str | None = None,
) -> np.ndarray:
    """(rows, width) float32, in the columns' order. Labels are read only in the `labelled` rows."""
    blocks = [np.zeros((len(table), 0), np.float32)]
    for column in columns:
        if column.role != "label":
            blocks.append(column.encode(table, decimal))
            continue
        blocks.append(np.zeros((len(table), len(column.centres)), np.float32))
        if labelled is not None:
            blocks[-1][labelled] = column.encode(table.iloc[labelled])
    return np.hstack(blocks)
