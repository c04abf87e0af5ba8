"""A table of texts as a group × time × word tensor."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp
from lightning.pytorch.utilities import rank_zero_info

from lightning_topics.data.hierarchy.labelled_tensor import LabelledTensor, sparse_tensor
from lightning_topics.data.hierarchy.tensor import WholeTensorDataModule
from lightning_topics.tables.categories import as_categories
from lightning_topics.tables.columns import find_column
from lightning_topics.tables.dates import parse_dates
from lightning_topics.tables.lengths import batched
from lightning_topics.tables.readers import read_table, texts_of
from lightning_topics.tables.time_bins import bin_dates
from lightning_topics.text.tokenizer import Tokenizer
from lightning_topics.text.vocabulary import WordFilter, tally, word_index

Weighting = Literal["tfidf", "counts"]
NO_GROUP = "(missing)"


class TextTensorDataModule(WholeTensorDataModule):
    """Who used which words when: a sparse tensor with the modes "group", "time" and "word".

    Rows with a blank group form the group "(missing)". Rows with a blank date are set aside, and reported.

    Args:
        source: a CSV, TSV, Parquet, JSON Lines or Excel file, a DataFrame or a Dataset.
        text_column: holds the texts.
        group_column: holds the authors, or any other grouping.
        time_column: holds the dates.
        bin_size: "hour", "day", "week", "month", "quarter", "year", "decade", or a multiple such as
            "30 days". None picks the finest that gives at most 40 bins.
        date_format: as for `strptime`; needed where day and month could be swapped. "excel" reads
            day numbers such as 42454.
        weighting: "tfidf" treats each (group, bin) as a document of unit norm, so that a busy one does not
            outweigh the rest; "counts" keeps the counts.
        language: ISO 639-1 code for the stop words; None for none.
        stop_words: more words to drop.
        tokenizer: from a text to its words; it replaces `language`, `stop_words` and `lemmatize`.
        min_df: keep words found in at least this many texts. None means from 1 to 5, by the table's size.
        max_words: keep this many, those found in the most texts. None keeps all.
        encoding: of a text file.
        separator: of a CSV file; found from its first rows when None.
        lemmatize: replace each word by its lemma. Needs the `lemmas` extra.

    Attributes:
        set_aside: once `tensor` is built, how many rows were left out, by reason.
    """

    def __init__(
        self,
        source: Any,
        text_column: str = "text",
        group_column: str = "author",
        time_column: str = "date",
        bin_size: str | None = None,
        date_format: str | None = None,
        weighting: Weighting = "tfidf",
        language: str | None = "en",
        stop_words: Sequence[str] = (),
        tokenizer: Callable[[str], list[str]] | None = None,
        min_df: int | None = None,
        max_words: int | None = 20_000,
        encoding: str = "utf-8",
        separator: str | None = None,
        lemmatize: bool = False,
    ) -> None:
        super().__init__()
        if weighting not in ("tfidf", "counts"):
            raise ValueError(f"weighting={weighting!r} must be 'tfidf' or 'counts'.")
        self.source, self.encoding, self.separator = source, encoding, separator
        self.columns = (text_column, group_column, time_column)
        self.bin_size, self.date_format, self.weighting = bin_size, date_format, weighting
        self.tokenizer = tokenizer or Tokenizer(language, stop_words, lemmatize=lemmatize)
        self.word_filter = WordFilter(min_df=min_df, max_words=max_words)
        self.set_aside: dict[str, int] = {}

    def build(self) -> LabelledTensor:
        rows = self.read()
        rows = self.without(rows, rows["date"].isna(), "no date")
        bins = bin_dates(rows["date"], self.bin_size)
        groups = pd.Categorical(rows["group"].replace("", NO_GROUP))
        return self.count(rows["text"], groups, pd.Categorical.from_codes(bins.codes, bins.labels))

    def read(self) -> pd.DataFrame:
        """The source, with the columns `text`, `group` and `date`."""
        table = read_table(
            self.source, encoding=self.encoding, separator=self.separator, columns=self.columns
        )
        text, group, time = self.columns
        groups, notes = as_categories(table[find_column(table.columns, group)])
        for note in notes:
            rank_zero_info(note)
        return pd.DataFrame(
            {
                "text": texts_of(table, text),
                "group": groups.fillna(""),
                "date": parse_dates(table[find_column(table.columns, time)], self.date_format),
            }
        )

    def without(self, rows: pd.DataFrame, unusable: pd.Series, reason: str) -> pd.DataFrame:
        """The other rows, once these have been counted and reported."""
        if unusable.all():
            raise ValueError(f"Every row has {reason}. Check the columns {self.columns}.")
        if count := int(unusable.sum()):
            self.set_aside[reason] = count
            rank_zero_info(f"Set aside {count:,} of {len(rows):,} rows, which have {reason}.")
        return rows[~unusable]

    def count(self, texts: pd.Series, groups: pd.Categorical, times: pd.Categorical) -> LabelledTensor:
        tallies = [tally(batch, self.tokenizer) for batch in batched(texts)]
        words = self.word_filter.choose(tallies)
        index = word_index(words)
        counts = sp.vstack([part.over(index) for part in tallies], format="csr")

        shape = (len(groups.categories), len(times.categories), len(words))
        cells, owner = np.unique(
            np.ravel_multi_index((groups.codes, times.codes), shape[:2]), return_inverse=True
        )
        summed = sp.csr_matrix((np.ones(len(owner)), (owner, np.arange(len(owner))))) @ counts
        entries = (_tfidf(summed) if self.weighting == "tfidf" else summed).tocoo()
        indices = [*np.unravel_index(cells[entries.row], shape[:2]), entries.col]
        return LabelledTensor(
            sparse_tensor(indices, entries.data, shape),
            ("group", "time", "word"),
            (groups.categories, times.categories, words),
        )


def _tfidf(counts: sp.csr_matrix) -> sp.csr_matrix:
    from sklearn.feature_extraction.text import TfidfTransformer  # a second to import

    return TfidfTransformer().fit_transform(counts)
