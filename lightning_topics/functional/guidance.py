"""How a codebook's entries draw documents to the first topics."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

# A document whose centred vector has this cosine to an entry's counts as half a keyword, and more from there.
LIKE_ENTRY = 0.3


class Guide(NamedTuple):
    keywords: np.ndarray  # (words, entries): 1 for an entry's keyword
    vectors: np.ndarray | None  # (entries, width)


def entry_matches(
    counts: sp.csr_matrix, keywords: np.ndarray, points: np.ndarray | None, entries: np.ndarray | None
) -> np.ndarray:
    """(documents, entries): about how many of each entry's keywords a document holds, or means."""
    matches = counts @ keywords
    if points is not None and entries is not None:
        matches = matches + np.clip((points @ entries.T / LIKE_ENTRY - 0.5), 0, None)
    return matches
