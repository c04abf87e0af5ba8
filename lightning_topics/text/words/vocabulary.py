"""Counting words, and choosing those that make the vocabulary."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lightning_topics.errors import InputError
from lightning_topics.tables.lengths import batched
from lightning_topics.text.words.streams import Stream
from lightning_topics.text.words.tokenizer import Tokenize, Tokenizer


class Tally(NamedTuple):
    """The counts of some documents over all of their own words: (documents, len(words))."""

    words: list[str]
    counts: sp.csr_matrix

    def over(self, index: dict[str, int]) -> sp.csr_matrix:
        """The same counts over a vocabulary, given as word → column. Other words are dropped."""
        columns = np.fromiter((index.get(word, -1) for word in self.words), np.int64, len(self.words))
        known = np.flatnonzero(columns >= 0)
        selector = sp.csr_matrix(
            (np.ones(len(known), np.float32), (known, columns[known])), shape=(len(columns), len(index))
        )
        return (self.counts @ selector).sorted_indices()


@dataclass(frozen=True)
class WordFilter:
    """Which words enter the vocabulary.

    Args:
        min_df: keep words found in at least this many documents. None means 1 under 200 documents, and
            then one for each thousand, from 2 to 5.
        max_df: keep words found in at most this share of the documents. None means 0.5, unless that
            would drop over a tenth of the words: then they are the subject, not the background.
        max_words: keep this many, those found in the most documents. None keeps all.
        min_count: keep words that occur at least this often in all.
        keep: these are kept whatever the others say, if any document holds them.
    """

    min_df: int | None = None
    max_df: float | None = None
    max_words: int | None = 5_000
    min_count: int = 1
    keep: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.min_df is not None and self.min_df < 1:
            raise InputError(f"min_df={self.min_df} must be a number of documents, 1 or more.")
        if self.max_df is not None and not 0 < self.max_df <= 1:
            raise InputError(f"max_df={self.max_df} must be a share of the documents, above 0 and up to 1.")
        if self.max_words is not None and self.max_words < 1:
            raise InputError(f"max_words={self.max_words} must be 1 or more, or None for no limit.")

    def fewest_documents(self, documents: int) -> int:
        """`min_df`, for this many training documents that have words."""
        return self.min_df or (1 if documents < 200 else min(max(documents // 1000, 2), 5))

    def as_used(self, counts: sp.csr_matrix, vocabulary: Sequence[str]) -> dict[str, float | None]:
        """`min_df`, `max_df` and `max_words` as they worked on these training counts. None means no limit."""
        filtered = np.array([word.lower() not in self.keep for word in vocabulary])
        lifted = (filtered & (counts.getnnz(axis=0) > 0.5 * counts.shape[0])).sum() > 0.1 * filtered.sum()
        return {
            "min_df": self.fewest_documents(counts.shape[0]),
            "max_df": self.max_df or (None if lifted else 0.5),
            "max_words": self.max_words,
        }

    def choose(self, tallies: Iterable[Tally]) -> list[str]:
        """The vocabulary of the tallied documents, in alphabetical order."""
        spread: Counter[str] = Counter()
        totals: Counter[str] = Counter()
        documents = 0
        for words, counts in tallies:
            documents += int(np.count_nonzero(counts.getnnz(axis=1)))
            spread.update(dict(zip(words, counts.getnnz(axis=0).tolist(), strict=True)))
            totals.update(dict(zip(words, np.ravel(counts.sum(axis=0)).tolist(), strict=True)))

        keep = set(self.keep)
        wanted = {word for word, found in spread.items() if found and word.lower() in keep}

        def surviving(words: Iterable[str], cause: str) -> list[str]:
            if (kept := list(words)) or wanted:
                return kept
            raise InputError(f"The vocabulary is empty: {cause}")

        min_df = self.fewest_documents(documents)
        kept = surviving(
            (word for word, found in spread.items() if found),
            "the training documents are empty, or hold only stop words, numbers and links. "
            "Check text_column, language and stop_words, or set `numbers` or `emoji` to keep those.",
        )
        kept = surviving(
            (word for word in kept if spread[word] >= min_df),
            f"no word is in min_df={min_df} of the {documents} training documents. Lower min_df.",
        )
        kept = surviving(
            (word for word in kept if totals[word] >= self.min_count),
            f"no word occurs min_count={self.min_count} times. Lower min_count.",
        )
        uncommon = [word for word in kept if spread[word] <= (self.max_df or 0.5) * documents]
        if self.max_df is not None or len(uncommon) >= 0.9 * len(kept):
            kept = surviving(
                uncommon,
                f"every word that min_df={min_df} keeps is in over max_df={self.max_df} of the documents. "
                "Raise max_df.",
            )
        kept.sort(key=lambda word: (-spread[word], word))
        return sorted(wanted.union(kept[: self.max_words]))


def tally(texts: Sequence[str], tokenize: Tokenize) -> Tally:
    """Count every word of each text."""
    words = tokenize.stream(texts) if isinstance(tokenize, Tokenizer) else Stream.of(map(tokenize, texts))
    columns, found = pd.factorize(words.ids)  # the words in the order in which they first appear
    counts = sp.csr_matrix(
        (np.ones(len(columns), np.float32), columns, words.edges.copy()), (len(texts), len(found))
    )
    counts.sum_duplicates()
    return Tally([str(words.names[word]) for word in found.tolist()], counts)


def count_words(texts: Iterable[str], tokenize: Tokenize, vocabulary: Sequence[str]) -> sp.csr_matrix:
    """(texts, words) float32 counts over a given vocabulary."""
    return counts_over(vocabulary, (tally(batch, tokenize) for batch in batched(texts)))


def counts_over(vocabulary: Sequence[str], tallies: Iterable[Tally]) -> sp.csr_matrix:
    """The tallies' documents as one matrix, with a column for each word of the vocabulary."""
    index = word_index(vocabulary)
    blocks = [part.over(index) for part in tallies]
    return sp.vstack(blocks, format="csr") if blocks else sp.csr_matrix((0, len(index)), dtype=np.float32)


def word_index(vocabulary: Sequence[str]) -> dict[str, int]:
    return {word: column for column, word in enumerate(vocabulary)}
