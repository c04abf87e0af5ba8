"""How rows of texts became a tensor, kept so that new rows become slices of the same kind."""

import math
import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.hierarchy.data.labelled_tensor import sparse_tensor
from lightning_topics.tables.time_bins import bin_dates
from lightning_topics.text.preprocessing import Preprocessing
from lightning_topics.text.words.tokenizer import Tokenize


@dataclass(frozen=True)
class TextCoding:
    """All that a text tensor fixed when it was built.

    Attributes:
        preprocessing: the tokenizer, the vocabulary and the text column.
        idf: one weight a word, or None for a tensor of counts.
        first_bin: when the first bin begins: an ISO date, or the number of a period.
        campaign: whether the rules of `TwitterTensorDataModule` apply to the rows.
    """

    preprocessing: Preprocessing
    idf: list[float] | None
    group_column: str
    time_column: str
    date_format: str | None
    bin_size: str
    first_bin: str | int
    campaign: bool

    def bins(self, dates: pd.Series) -> pd.Categorical:
        """Each date's label on the fitted grid of bins, continued both ways. Unused bins are left out."""
        step = int(number[0]) if (number := re.match(r"\d+", self.bin_size.strip())) else 1
        if pd.api.types.is_float_dtype(dates) != isinstance(self.first_bin, int):
            fitted = "numbered periods" if isinstance(self.first_bin, int) else "dates"
            raise InputError(f"The model was fitted on {fitted}, which the new time column does not hold.")
        # Bins count from the earliest date, so one is added, a whole number of bins before the first.
        if isinstance(self.first_bin, int):
            first, unit = float(self.first_bin), 1.0
        else:
            first, unit = pd.Timestamp(self.first_bin).normalize(), np.timedelta64(1, "D")  # type: ignore[assignment]
            dates = dates.astype("datetime64[us]")
        earlier = max(math.ceil((first - dates.min()) / unit / step), 0)
        anchor = pd.Series([first - earlier * step * unit], dtype=dates.dtype)
        bins = bin_dates(pd.concat([anchor, dates]), self.bin_size)
        return pd.Categorical.from_codes(bins.codes[1:], bins.labels).remove_unused_categories()

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"preprocessing": self.preprocessing.to_dict()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any], tokenizer: Tokenize | None) -> Self:
        fields = dict(stored)
        return cls(Preprocessing.from_dict(fields.pop("preprocessing"), tokenizer), **fields)


class Cells:
    """The (texts, words) counts, added up within each pair of group and bin that has a text."""

    def __init__(self, counts: sp.csr_matrix, groups: pd.Categorical, times: pd.Categorical) -> None:
        self._grid = (len(groups.categories), len(times.categories))
        places = np.ravel_multi_index((groups.codes, times.codes), self._grid)
        self._places, cell = np.unique(places, return_inverse=True)
        self._counts = sp.csr_matrix((np.ones(len(cell)), (cell, np.arange(len(cell))))) @ counts

    def idf(self) -> list[float]:
        """1 + log((1 + cells) / (1 + cells with the word)), as in scikit-learn."""
        return (1 + np.log((1 + len(self._places)) / (1 + self._counts.getnnz(0)))).tolist()

    def tensor(self, idf: list[float] | None) -> Tensor:
        """Sparse (groups, bins, words). With `idf`, each cell is weighted by it and has unit norm."""
        entries = self._counts.tocoo()
        values = entries.data
        if idf is not None:
            values = values * np.array(idf)[entries.col]
            values /= np.sqrt(np.bincount(entries.row, values**2))[entries.row]
        indices = [*np.unravel_index(self._places[entries.row], self._grid), entries.col]
        return sparse_tensor(indices, values, (*self._grid, entries.shape[1]))
