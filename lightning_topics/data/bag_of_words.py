"""Documents that are already counted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.errors import InputError
from lightning_topics.tables.readers import read_table
from lightning_topics.text.corpus.counts import as_counts, as_vocabulary, in_vocabulary_order
from lightning_topics.text.corpus.splits import SPLITS, Corpus
from lightning_topics.text.words.tokenizer import Tokenize, tokenizer_for


class BagOfWordsDataModule(CorpusDataModule):
    """Counts and their vocabulary. `predict` covers the rows of `train`, `val` and `test`, in that order.

    Args:
        train: (documents, words) counts: a SciPy sparse matrix, an array, a Tensor, or a SciPy .npz file.
        vocabulary: one word a column, or a text file with one word a line.
        val: counts to validate on. With None, nothing is validated.
        test: counts for `Trainer.test`.
        metadata: a table or its file, with one row for each row of `train`, `val` and `test`, in that order.
    """

    def __init__(
        self,
        train: Any,
        vocabulary: Any,
        val: Any = None,
        test: Any = None,
        *,
        metadata: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        words = as_vocabulary(vocabulary)
        self.tokenizer = tokenizer_for(words)
        parts = {
            number: as_counts(in_vocabulary_order(source, words), len(words), SPLITS[number])
            for number, source in enumerate((train, val, test))
            if number == 0 or source is not None
        }
        splits = np.repeat(list(parts), [part.shape[0] for part in parts.values()]).astype(np.int8)
        self._corpus = Corpus(sp.vstack(list(parts.values()), format="csr"), words, splits)
        self.metadata = None if metadata is None else read_table(metadata)
        if self.metadata is not None and len(self.metadata) != len(splits):
            raise InputError(
                f"metadata has {len(self.metadata):,} rows, but train, val and test have {len(splits):,}."
            )

    @property
    def corpus(self) -> Corpus:
        return self._corpus

    def corpus_for(self, vocabulary: list[str], tokenizer: Tokenize | None) -> Corpus:
        if vocabulary != self.vocabulary:
            raise InputError(
                f"These counts have another vocabulary ({len(self.vocabulary)} words) than the fitted model "
                f"({len(vocabulary)} words). Count over model.vocabulary, or start a new model."
            )
        return self.corpus

    def table_chunks(self) -> Iterator[pd.DataFrame]:
        table = pd.DataFrame({"split": np.array(SPLITS)[self.corpus.splits]})
        yield table.assign(row=table.groupby("split").cumcount()) if self.metadata is None else self.metadata
