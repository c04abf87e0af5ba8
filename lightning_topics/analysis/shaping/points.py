"""Passages as points whose dot product says how alike they are, from 1 for the same down to about 0."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp

# The weight of each kind of vector in the dot product, where the words have 1. `embeddings` are pretrained.
_WEIGHTS = {"vectors": 0.5, "embeddings": 3.0}


class PassagePoints(NamedTuple):
    words: sp.csr_matrix
    dense: np.ndarray

    def at(self, places: Any) -> "PassagePoints":
        return PassagePoints(self.words[places], self.dense[places])

    def dot(self, other: "PassagePoints") -> np.ndarray:
        """(these, the others)."""
        return (self.words @ other.words.T).toarray() + self.dense @ other.dense.T

    def combined(self, weights: Any) -> "PassagePoints":
        """A point for each row of (sums, these) weights."""
        weights = sp.csr_matrix(weights, dtype=np.float32)
        return PassagePoints(weights @ self.words, weights @ self.dense)

    def squares(self) -> np.ndarray:
        return np.ravel(self.words.power(2).sum(1)) + np.einsum("ij,ij->i", self.dense, self.dense)


class Scales(NamedTuple):
    """What is usual in a run's first passages. Later ones are measured against the same."""

    idf: np.ndarray
    centres: dict[str, np.ndarray]

    @classmethod
    def of(cls, counts: sp.csr_matrix, vectors: Mapping[str, np.ndarray]) -> Self:
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + counts.getnnz(axis=0)))
        return cls(idf.astype(np.float32), {name: unit(own).mean(0) for name, own in vectors.items()})

    def points(self, counts: sp.csr_matrix, vectors: Mapping[str, np.ndarray]) -> PassagePoints:
        total = 1 + sum(_WEIGHTS[name] for name in self.centres)
        words = sp.csr_matrix(counts, dtype=np.float32, copy=True)
        words.data = np.log2(1 + words.data) * self.idf[words.indices]
        lengths = np.sqrt(total * np.ravel(words.power(2).sum(1)))
        words.data /= np.repeat(lengths, np.diff(words.indptr))
        dense = [
            unit(unit(vectors[name]) - centre)
            * vectors[name].any(1, keepdims=True)
            * (_WEIGHTS[name] / total) ** 0.5
            for name, centre in self.centres.items()
        ]
        return PassagePoints(words, np.hstack(dense, dtype=np.float32))


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-6)
