"""A table of texts as a group × time × word tensor."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from lightning.pytorch.utilities import rank_zero_info

from lightning_topics.errors import InputError
from lightning_topics.hierarchy.data.labelled_tensor import LabelledTensor
from lightning_topics.hierarchy.data.tensor import WholeTensorDataModule
from lightning_topics.hierarchy.data.text_coding import Cells, TextCoding
from lightning_topics.tables.categories import as_categories
from lightning_topics.tables.columns import find_column
from lightning_topics.tables.readers import read_table, texts_of
from lightning_topics.tables.time_bins import bin_dates, read_times
from lightning_topics.text.options import TextOptions, takes_text_options
from lightning_topics.text.preprocessing import Preprocessing

Weighting = Literal["tfidf", "counts"]
MODES = ("group", "time", "word")
NO_GROUP = "(missing)"


class TextTensorDataModule(WholeTensorDataModule):
    """Who used which words when: a sparse tensor with the modes "group", "time" and "word".

    Rows with a blank group form the group "(missing)". Rows with a blank date are set aside, and reported.
    It also takes each field of `TextOptions`.

    Args:
        source: a CSV, TSV, Parquet, JSON Lines or Excel file, a DataFrame or a Dataset.
        text_column: holds the texts. Several columns are joined.
        group_column: holds the authors, or any other grouping.
        time_column: holds the dates, or the numbers of periods such as survey waves.
        bin_size: "hour", "day", "week", "month", "quarter", "year", "decade", or a multiple such as
            "30 days". None picks the finest that gives at most 40 bins.
        date_format: as for `strptime`; needed where day and month could be swapped. "excel" reads
            day numbers such as 42454.
        weighting: "tfidf" treats each (group, bin) as a document of unit norm, so that a busy one does not
            outweigh the rest; "counts" keeps the counts.
        encoding: of a text file.
        separator: of a CSV file; found from its first rows when None.
        skip_rows: rows under the header that are not data.
        val_fraction: the part of the tensor's cells that is held out to validate on.

    Attributes:
        set_aside: once `tensor` is built, how many rows were left out, by reason.
    """

    options: TextOptions
    _campaign = False

    @takes_text_options(max_words=20_000)
    def __init__(
        self,
        source: Any,
        text_column: str | Sequence[str] = "text",
        group_column: str = "author",
        time_column: str = "date",
        bin_size: str | None = None,
        date_format: str | None = None,
        weighting: Weighting = "tfidf",
        *,
        encoding: str = "utf-8",
        separator: str | None = None,
        skip_rows: int = 0,
        val_fraction: float = 0.0,
    ) -> None:
        super().__init__(val_fraction)
        if weighting not in ("tfidf", "counts"):
            raise InputError(f"weighting={weighting!r} must be 'tfidf' or 'counts'.")
        self.source, self.encoding, self.separator = source, encoding, separator
        self.columns = (
            text_column if isinstance(text_column, str) else list(text_column),
            group_column,
            time_column,
        )
        self.bin_size, self.date_format, self.weighting = bin_size, date_format, weighting
        self.skip_rows = skip_rows
        self.set_aside: dict[str, int] = {}

    def build(self) -> LabelledTensor:
        rows = self.read()
        rows = self.without(rows, rows["date"].isna(), "no date")
        bins = bin_dates(rows["date"], self.bin_size)
        first = bins.starts[0]
        grid = bins.size, first.isoformat() if isinstance(first, pd.Timestamp) else int(first)
        groups = pd.Categorical(rows["group"].replace("", NO_GROUP))
        return self.count(rows["text"], groups, pd.Categorical.from_codes(bins.codes, bins.labels), grid)

    def read(self) -> pd.DataFrame:
        """The source, with the columns `text`, `group` and `date`."""
        text, group, time = self.columns
        table = read_table(
            self.source,
            encoding=self.encoding,
            separator=self.separator,
            columns=[*([text] if isinstance(text, str) else text), group, time],
            skip_rows=self.skip_rows,
            notify=rank_zero_info,
        )
        groups, notes = as_categories(table[find_column(table.columns, group)])
        for note in notes:
            rank_zero_info(note)
        return pd.DataFrame(
            {
                "text": texts_of(table, text),
                "group": groups.fillna(""),
                "date": read_times(table[find_column(table.columns, time)], self.date_format),
            }
        )

    def without(self, rows: pd.DataFrame, unusable: pd.Series, reason: str) -> pd.DataFrame:
        """The other rows, once these have been counted and reported."""
        if unusable.all():
            raise InputError(f"Every row has {reason}. Check the columns {self.columns}.")
        if count := int(unusable.sum()):
            self.set_aside[reason] = count
            rank_zero_info(f"Set aside {count:,} of {len(rows):,} rows, which have {reason}.")
        return rows[~unusable]

    def count(
        self, texts: pd.Series, groups: pd.Categorical, times: pd.Categorical, grid: tuple[str, str | int]
    ) -> LabelledTensor:
        """The tensor of these texts, with a vocabulary chosen from them.

        `grid` holds the size of the bins, and where the first begins.
        """
        tokenizer, words, counts = self.options.learner.count(list(texts))
        cells = Cells(counts, groups, times)
        idf = cells.idf() if self.weighting == "tfidf" else None
        tensor = LabelledTensor(cells.tensor(idf), MODES, (groups.categories, times.categories, words))
        text, group, time = self.columns
        preprocessing = Preprocessing(words, tokenizer, text, int(np.count_nonzero(counts.getnnz(1))), [])
        tensor.text_coding = TextCoding(
            preprocessing, idf, group, time, self.date_format, *grid, self._campaign
        )
        return tensor
