"""What a topic model takes from its training counts before the first step."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp


class WordStatistics(NamedTuple):
    idf: np.ndarray  # (words,) log((1 + documents) / (1 + document frequency)) + 1
    background: np.ndarray  # (words,) counts + 1, normalised
    mean_length: float


def damped(counts: sp.csr_matrix) -> sp.csr_matrix:
    """log₂(1 + count): a word's first use counts 1, and each repeat counts less."""
    return counts.log1p() / np.float32(np.log(2))


def word_statistics(blocks: Iterable[sp.csr_matrix], num_words: int) -> WordStatistics:
    """Statistics of the documents in (documents, words) blocks."""
    documents, spread, totals = 0, np.zeros(num_words), np.zeros(num_words)
    for block in blocks:
        documents += block.shape[0]
        spread += np.bincount(block.indices, minlength=num_words)
        totals += np.bincount(block.indices, block.data, minlength=num_words)
    idf = np.log((1 + documents) / (1 + spread)) + 1
    return WordStatistics(idf, (totals + 1) / (totals + 1).sum(), float(totals.sum() / documents))
