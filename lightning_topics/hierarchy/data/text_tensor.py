"""A table of texts as a group × time × word tensor."""

from collections.abc import Callable, Sequence
from pathlib import Path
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
from lightning_topics.text.options import TextOptions, Words
from lightning_topics.text.preprocessing import Preprocessing
from lightning_topics.text.tokenizer import RULES

Weighting = Literal["tfidf", "counts"]
MODES = ("group", "time", "word")
NO_GROUP = "(missing)"


class TextTensorDataModule(WholeTensorDataModule):
    """Who used which words when: a sparse tensor with the modes "group", "time" and "word".

    Rows with a blank group form the group "(missing)". Rows with a blank date are set aside, and reported.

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
        language: an ISO 639-1 code, or several, for the stop words; None for none.
        stop_words: more words or phrases to drop, or files of them.
        tokenizer: from a text to its words, in place of the built-in one. The lists of words still apply.
        min_df: keep words found in at least this many texts. None means from 1 to 5, by the table's size.
        max_words: keep this many, those found in the most texts. None keeps all.
        encoding: of a text file.
        separator: of a CSV file; found from its first rows when None.
        lemmatize: replace each word by its lemma. Needs the `lemmas` extra.
        keep_words: words or phrases that no filter drops, or files of them.
        phrases: True learns frequent phrases from the texts. A list, or a file, gives your own.
        numbers: keep numbers as words.
        emoji: keep emoji as words.
        rules: the version of the built-in tokenizer's rules. 1 gives the words of release 0.1.
        max_df: keep words found in at most this fraction of the texts. None means as `TextDataModule` does.
        min_count: keep words that occur at least this often in all.
        skip_rows: rows under the header that are not data.

    Attributes:
        set_aside: once `tensor` is built, how many rows were left out, by reason.
    """

    _campaign = False

    def __init__(
        self,
        source: Any,
        text_column: str | Sequence[str] = "text",
        group_column: str = "author",
        time_column: str = "date",
        bin_size: str | None = None,
        date_format: str | None = None,
        weighting: Weighting = "tfidf",
        language: str | Sequence[str] | None = "en",
        stop_words: Words = (),
        tokenizer: Callable[[str], list[str]] | None = None,
        min_df: int | None = None,
        max_words: int | None = 20_000,
        encoding: str = "utf-8",
        separator: str | None = None,
        lemmatize: bool = False,
        *,
        keep_words: Words = (),
        phrases: bool | Sequence[str | bool | Path] | str | Path = False,
        numbers: bool = False,
        emoji: bool = False,
        rules: int = RULES,
        max_df: float | None = None,
        min_count: int = 1,
        skip_rows: int = 0,
    ) -> None:
        super().__init__()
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
        self.options = TextOptions.among(locals())
        self.tokenizer = self.options.base_tokenizer()
        self.set_aside: dict[str, int] = {}
        self._grid: tuple[str, str | int] | None = None  # the bins' size, and where the first begins

    def build(self) -> LabelledTensor:
        rows = self.read()
        rows = self.without(rows, rows["date"].isna(), "no date")
        bins = bin_dates(rows["date"], self.bin_size)
        first = bins.starts[0]
        self._grid = bins.size, first.isoformat() if isinstance(first, pd.Timestamp) else int(first)
        groups = pd.Categorical(rows["group"].replace("", NO_GROUP))
        return self.count(rows["text"], groups, pd.Categorical.from_codes(bins.codes, bins.labels))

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

    def count(self, texts: pd.Series, groups: pd.Categorical, times: pd.Categorical) -> LabelledTensor:
        """The tensor of these texts, with a vocabulary chosen from them."""
        self.tokenizer, words, counts = self.options.count(list(texts))
        cells = Cells(counts, groups, times)
        idf = cells.idf() if self.weighting == "tfidf" else None
        tensor = LabelledTensor(cells.tensor(idf), MODES, (groups.categories, times.categories, words))
        if self._grid:
            text, group, time = self.columns
            known = int(np.count_nonzero(counts.getnnz(1)))
            preprocessing = Preprocessing(words, self.tokenizer, text, known, [])
            tensor.text_coding = TextCoding(
                preprocessing, idf, group, time, self.date_format, *self._grid, self._campaign
            )
        return tensor
