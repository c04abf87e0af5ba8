"""Many documents as one array of numbered terms, so that each different term is worked on only once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


class Stream(NamedTuple):
    """Document d is `names[i] for i in ids[edges[d] : edges[d + 1]]`."""

    names: list[Any]  # all different
    ids: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(cls, documents: Iterable[Iterable[Any]]) -> "Stream":
        index: defaultdict[Any, int] = defaultdict(count().__next__)
        ids, edges = list[int](), [0]
        for document in documents:
            ids += map(index.__getitem__, document)
            edges.append(len(ids))
        return cls(list(index), np.array(ids, np.int32), np.array(edges, np.int32))

    @classmethod
    def at_spaces(cls, texts: Iterable[str]) -> "Stream":
        """The pieces between ASCII's white space. Some are empty."""
        encoded = pa.array([text.encode(errors="surrogatepass") for text in texts], pa.binary())
        split = pc.ascii_split_whitespace(encoded.view(pa.string()))
        pieces = split.flatten().view(pa.binary()).dictionary_encode()
        names = [name.decode(errors="surrogatepass") for name in pieces.dictionary.to_numpy(False)]
        return cls(names, pieces.indices.to_numpy(), split.offsets.to_numpy())

    @classmethod
    def stacked(cls, streams: Sequence["Stream"]) -> "Stream":
        """The documents of one after those of another."""
        names = cls.of(stream.names for stream in streams)
        ids = [names.ids[first + stream.ids] for first, stream in zip(names.edges, streams, strict=False)]
        sizes = [np.zeros(1, int), *(np.diff(stream.edges) for stream in streams)]
        return cls(names.names, np.concatenate([names.ids[:0], *ids]), np.concatenate(sizes).cumsum())

    def terms(self) -> list[Any]:
        """Those of all documents, in order."""
        return np.fromiter(self.names, object, len(self.names))[self.ids].tolist()

    def documents(self) -> Iterator[list[Any]]:
        terms = self.terms()
        return (terms[start:end] for start, end in pairwise(self.edges.tolist()))

    def owners(self) -> np.ndarray:
        """(terms,) the number of each one's document."""
        return np.repeat(np.arange(len(self.edges) - 1, dtype=np.int32), np.diff(self.edges))

    def spread(self) -> dict[Any, int]:
        """Each term, with the number of documents that hold it."""
        pairs = pd.unique(self.owners().astype(np.int64) * len(self.names) + self.ids)
        found = np.bincount(pairs % len(self.names)).tolist()
        return {name: times for name, times in zip(self.names, found, strict=False) if times}

    def only(self, kept: np.ndarray) -> "Stream":
        """The terms of a mask. Every document keeps its place."""
        return Stream(self.names, self.ids[kept], np.append(0, kept.cumsum())[self.edges])

    def among(self, wanted: Callable[[Any], bool]) -> "Stream":
        """Only the terms that are `wanted`."""
        return self.only(np.fromiter(map(wanted, self.names), bool, len(self.names))[self.ids])

    def rows(self, rows: Sequence[int] | np.ndarray) -> "Stream":
        """The documents of these numbers, in their order."""
        rows = np.asarray(rows, int)
        sizes = np.diff(self.edges)[rows]
        edges = np.append(0, sizes.cumsum())
        places = np.repeat(self.edges[rows] - edges[:-1], sizes) + np.arange(edges[-1])
        return Stream(self.names, self.ids[places], edges)

    def replaced(self, function: Callable[[Any], Iterable[Any]]) -> "Stream":
        """With the terms that `function` gives, none or several, in place of each."""
        parts = Stream.of(map(function, self.names)).rows(self.ids)
        return parts._replace(edges=parts.edges[self.edges])

    def paired(self, labels: Sequence[str]) -> "Stream":
        """With `(term, label)` for each term, given a label for each document."""
        own = Stream.of([labels])
        if len(own.names) == 1:
            return self._replace(names=[(name, labels[0]) for name in self.names])
        ids, pairs = pd.factorize(own.ids[self.owners()].astype(np.int64) * len(self.names) + self.ids)
        places = (divmod(pair, len(self.names)) for pair in pairs.tolist())
        return Stream([(self.names[term], own.names[label]) for label, term in places], ids, self.edges)
