"""Where a topic model's topics start."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.word_statistics import damped, starting_topics, word_statistics
from lightning_topics.text.corpus import Rows

# Starting topics come from a sample of at most this many documents, and about this many non-zeros.
_SAMPLE_DOCUMENTS, _SAMPLE_ENTRIES = 100_000, 4_000_000


class Initialiser:
    def __call__(
        self, sample: sp.csr_matrix, idf: np.ndarray, num_topics: int, seed: int
    ) -> np.ndarray | None:
        """(topics, words) log ratios to the background, from training counts. None means random weights."""
        raise NotImplementedError


@dataclass(frozen=True)
class RandomStart(Initialiser):
    """Random weights, as in the papers."""

    def __call__(self, sample: sp.csr_matrix, idf: np.ndarray, num_topics: int, seed: int) -> None:
        return None


@dataclass(frozen=True)
class AssociationStart(Initialiser):
    """Topics from a quick NMF of the words' associations."""

    def __call__(self, sample: sp.csr_matrix, idf: np.ndarray, num_topics: int, seed: int) -> np.ndarray:
        return starting_topics(damped(sample), idf, num_topics, np.random.default_rng(seed))


class Start(NamedTuple):
    """What layers take their first values from."""

    idf: Tensor  # (words,)
    background: Tensor  # (words,) log frequencies
    mean_length: float
    topics: Tensor | None  # (topics, words)
    documents: Documents  # a few thousand, to set scales by
    generator: torch.Generator

    @classmethod
    def from_rows(
        cls, rows: Rows, initialiser: Initialiser, num_topics: int, seed: int, damp: bool
    ) -> "Start":
        """The statistics cover all rows, one block at a time. The topics come from a sample."""
        idf, background, mean_length = word_statistics(
            map(damped, rows.blocks()) if damp else rows.blocks(), rows.counts.shape[1]
        )
        size = min(_SAMPLE_DOCUMENTS, math.ceil(_SAMPLE_ENTRIES * rows.counts.shape[0] / rows.counts.nnz))
        sample = rows.sample(size, np.random.default_rng(seed)).matrix()
        topics = initialiser(sample, idf.astype(np.float32), num_topics, seed)
        return cls(
            torch.from_numpy(idf),
            torch.from_numpy(np.log(background)),
            mean_length,
            None if topics is None else torch.from_numpy(topics),
            Documents.from_csr(sample[:: max(sample.shape[0] // 2_000, 1)]),
            torch.Generator().manual_seed(seed),
        )
