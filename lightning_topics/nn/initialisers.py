"""Where a topic model's topics start."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.guidance import Guide
from lightning_topics.functional.starting_topics import guided_topics, starting_topics
from lightning_topics.functional.word_statistics import damped, word_statistics
from lightning_topics.functional.word_vectors import singular_vectors
from lightning_topics.text.corpus.splits import Rows

# A sample has at most this many documents, and about this many non-zeros.
_SAMPLE_DOCUMENTS, _SAMPLE_ENTRIES = 50_000, 3_000_000


class Initialiser:
    """A subclass writes `__call__` to start a decoder, or `word_vectors` to start `ContrastiveClusters`."""

    def __call__(
        self, sample: sp.csr_matrix, idf: np.ndarray, num_topics: int, seed: int
    ) -> np.ndarray | None:
        """(topics, words) log ratios to the background, from training counts. None means random weights."""
        return None

    def guided(
        self,
        sample: sp.csr_matrix,
        idf: np.ndarray,
        num_topics: int,
        seed: int,
        vectors: np.ndarray | None,
        guide: Guide | None,
    ) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The topics and their (topics, width) directions, for a start that can use vectors or a codebook."""
        return self(sample, idf, num_topics, seed), None

    def word_vectors(self, weighted: sp.csr_matrix, width: int, seed: int) -> np.ndarray:
        """(words, width) first vectors of the bag encoder, from the documents' weighted words."""
        raise NotImplementedError

    def check_start(self, model: str, vectors: bool) -> None:
        """Raise unless it makes what the model starts from."""
        methods = ("word_vectors",) if vectors else ("__call__", "guided")
        if all(getattr(type(self), name) is getattr(Initialiser, name) for name in methods):
            needed, usual = ("word vectors", "SingularStart") if vectors else ("topics", "AssociationStart")
            raise InputError(
                f"{type(self).__name__} has no effect as `initialiser`, since {model} starts from {needed} "
                f"and it makes none. Use {usual} or RandomStart."
            )


@dataclass(frozen=True)
class SingularStart(Initialiser):
    """Word vectors from the truncated SVD of the documents' tf-idf."""

    def word_vectors(self, weighted: sp.csr_matrix, width: int, seed: int) -> np.ndarray:
        return singular_vectors(weighted, width, seed)


@dataclass(frozen=True, eq=False)
class TrainedStart(Initialiser):
    """The word vectors that another model has learned."""

    vectors: np.ndarray

    def word_vectors(self, weighted: sp.csr_matrix, width: int, seed: int) -> np.ndarray:
        return self.vectors


@dataclass(frozen=True)
class RandomStart(Initialiser):
    """Random weights, as in the papers."""

    def word_vectors(self, weighted: sp.csr_matrix, width: int, seed: int) -> np.ndarray:
        return np.random.default_rng(seed).normal(0, weighted.shape[1] ** -0.5, (weighted.shape[1], width))

    def __call__(self, sample: sp.csr_matrix, idf: np.ndarray, num_topics: int, seed: int) -> None:
        return None


@dataclass(frozen=True)
class AssociationStart(Initialiser):
    """Topics from a quick NMF of the words' associations or, with embeddings, from clusters of those."""

    def __call__(self, sample: sp.csr_matrix, idf: np.ndarray, num_topics: int, seed: int) -> np.ndarray:
        return starting_topics(damped(sample), idf, num_topics, np.random.default_rng(seed))

    def guided(
        self,
        sample: sp.csr_matrix,
        idf: np.ndarray,
        num_topics: int,
        seed: int,
        vectors: np.ndarray | None,
        guide: Guide | None,
    ) -> tuple[np.ndarray | None, np.ndarray | None]:
        if vectors is None and guide is None:
            return self(sample, idf, num_topics, seed), None
        return guided_topics(damped(sample), idf, num_topics, np.random.default_rng(seed), vectors, guide)


class Start(NamedTuple):
    """What layers take their first values from."""

    idf: Tensor  # (words,)
    background: Tensor  # (words,) log frequencies
    mean_length: float
    topics: Tensor | None  # (topics, words)
    documents: Documents  # a few thousand, to set scales by
    generator: torch.Generator
    sample: Rows  # all the training rows, unless they are many
    directions: Tensor | None = None  # (topics, width), where there are embeddings

    @classmethod
    def from_rows(
        cls,
        rows: Rows,
        initialiser: Initialiser,
        num_topics: int,
        seed: int,
        damp: bool,
        guide: Guide | None = None,
    ) -> "Start":
        """The statistics cover all rows, one block at a time. The topics come from a sample."""
        idf, background, mean_length = word_statistics(
            map(damped, rows.blocks()) if damp else rows.blocks(), rows.counts.shape[1]
        )
        sample = fitting_sample(rows, seed)
        topics, directions = initialiser.guided(
            sample.matrix(), idf.astype(np.float32), num_topics, seed, sample.vectors(), guide
        )
        return cls(
            torch.from_numpy(idf),
            torch.from_numpy(np.log(background)),
            mean_length,
            None if topics is None else torch.from_numpy(topics),
            rows.documents(sample.numbers[:: max(len(sample.numbers) // 2_000, 1)]),
            torch.Generator().manual_seed(seed),
            sample,
            None if directions is None else torch.from_numpy(directions),
        )


def fitting_sample(rows: Rows, seed: int) -> Rows:
    """The rows that the start and the mixture are fitted to, which is all of them unless they are many."""
    size = min(_SAMPLE_DOCUMENTS, math.ceil(_SAMPLE_ENTRIES * rows.counts.shape[0] / rows.counts.nnz))
    return rows.sample(size, np.random.default_rng(seed))
