"""A corpus: counts over a vocabulary, and the split that each document belongs to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
import torch

from lightning_topics.errors import InputError
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.segments import summing
from lightning_topics.tables.lengths import CHUNK_ROWS
from lightning_topics.text.words.vocabulary import Tally, WordFilter, word_index

SPLITS = ("train", "val", "test")
TRAIN, VAL, TEST = range(3)

# Takes the number of distinct words in each document, and gives each its index into SPLITS.
SplitRule = Callable[[np.ndarray], np.ndarray]


class Rows(NamedTuple):
    """Some rows of a count matrix, which is not copied and may be memory-mapped."""

    counts: sp.csr_matrix
    numbers: np.ndarray
    # By name, arrays or sparse matrices with one row for each row of `counts`.
    inputs: Mapping[str, Any] = {}

    def documents(self, numbers: np.ndarray) -> Documents:
        """A batch of the matrix's rows."""
        return Documents.from_csr(self.counts[numbers])._replace(
            rows=torch.tensor(numbers),
            inputs={name: _batched(values[numbers]) for name, values in self.inputs.items()},
        )

    def with_inputs(self, **inputs: Any) -> "Rows":
        """The same rows with more inputs. None adds nothing."""
        given = {name: values for name, values in inputs.items() if values is not None}
        return self._replace(inputs={**self.inputs, **given})

    def matrix(self) -> sp.csr_matrix:
        return self.counts[self.numbers]

    def vectors(self) -> np.ndarray | None:
        """(rows, width), if the corpus has embeddings."""
        return (
            np.asarray(self.inputs["vectors"][self.numbers], np.float32) if "vectors" in self.inputs else None
        )

    def owners(self) -> np.ndarray | None:
        """(rows,) the positions of their texts, if they are clauses."""
        return self.inputs["owners"][self.numbers] if "owners" in self.inputs else None

    def blocks(self) -> Iterator[sp.csr_matrix]:
        for start in range(0, len(self.numbers), CHUNK_ROWS):
            yield self.counts[self.numbers[start : start + CHUNK_ROWS]]

    def sample(self, size: int, rng: np.random.Generator) -> "Rows":
        """At most `size` of the rows, drawn without replacement. Clauses come with their whole texts."""
        if size >= len(self.numbers):
            return self
        if (owners := self.owners()) is not None:
            ranks = rng.permutation(owners[-1] + 1)[owners]
            return self._replace(numbers=self.numbers[np.sort(np.argsort(ranks, kind="stable")[:size])])
        return self._replace(numbers=np.sort(rng.choice(self.numbers, size, replace=False)))

    def lengths(self) -> np.ndarray:
        """(rows,) known words."""
        return np.ravel(self.counts.sum(1))[self.numbers]

    def only(self, kept: np.ndarray) -> "Rows":
        """A copy of the rows of a mask or of some positions, numbered anew."""
        numbers = self.numbers[kept]
        inputs = {name: values[numbers] for name, values in self.inputs.items()}
        return Rows(self.counts[numbers], np.arange(len(numbers)), inputs)

    def joined(self, groups: np.ndarray) -> "Rows":
        """Each group of neighbouring rows as one: their summed counts, and their mean vector by words."""
        if not len(groups) or groups[-1] + 1 == len(groups):
            return self
        first = self.numbers[np.diff(groups, prepend=-1) > 0]
        inputs = {name: values[first] for name, values in self.inputs.items() if name != "vectors"}
        if (vectors := self.vectors()) is not None:
            weights = self.lengths() + 1
            inputs["vectors"] = summing(groups, weights / np.bincount(groups, weights)[groups]) @ vectors
        adding = summing(groups)  # it is pointed at the matrix's own rows, so that those are not copied first
        shape = len(first), self.counts.shape[0]
        counts = sp.csr_matrix((adding.data, self.numbers, adding.indptr), shape) @ self.counts
        counts.sort_indices()
        return Rows(counts, np.arange(len(first)), inputs)

    def without_empty(self) -> "Rows":
        return self._replace(numbers=self.numbers[np.diff(self.counts.indptr)[self.numbers] > 0])


def _batched(values: Any) -> Any:
    if sp.issparse(values):
        return Documents.from_csr(values)
    if not isinstance(values, np.ndarray):
        return values
    # MPS has no float64.
    return torch.from_numpy(np.array(values, np.float32 if values.dtype.kind == "f" else None))


@dataclass(frozen=True)
class Corpus:
    """Every document of a source, in its order."""

    counts: sp.csr_matrix  # (documents, words) float32
    vocabulary: list[str]
    splits: np.ndarray  # (documents,) indices into SPLITS

    def rows(self, split: str | None = None) -> Rows:
        """The documents of "train", "val" or "test"; all of them for None."""
        if split is None:
            return Rows(self.counts, np.arange(self.counts.shape[0]))
        if split not in SPLITS:
            raise InputError(f"split must be one of {', '.join(SPLITS)}, not {split!r}.")
        return Rows(self.counts, np.flatnonzero(self.splits == SPLITS.index(split)))


def random_splits(sizes: np.ndarray, val_fraction: float, test_fraction: float, seed: int) -> np.ndarray:
    """Hold out shares of the documents that have words, so that empty rows do not move the split."""
    splits = np.full(len(sizes), TRAIN, np.int8)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))
    val, test = int(val_fraction * len(order)), int(test_fraction * len(order))
    splits[order[:val]] = VAL
    splits[order[val : val + test]] = TEST
    return splits


def count_corpus(
    tallies: Sequence[Tally], split_rule: SplitRule, words: WordFilter | list[str]
) -> tuple[Iterator[sp.csr_matrix], list[str], np.ndarray]:
    """The counts block by block, the vocabulary and the splits.

    `words` is the vocabulary, or the filter that chooses one from the training documents.
    """
    sizes = [tally.counts.getnnz(axis=1) for tally in tallies]
    splits = split_rule(np.concatenate(sizes))
    if isinstance(words, WordFilter):
        chosen = np.split(splits == TRAIN, np.cumsum([len(block) for block in sizes[:-1]], dtype=np.int64))
        pairs = zip(tallies, chosen, strict=True)
        words = words.choose(Tally(tally.words, tally.counts[rows]) for tally, rows in pairs)
    index = word_index(words)
    return (tally.over(index) for tally in tallies), words, splits
