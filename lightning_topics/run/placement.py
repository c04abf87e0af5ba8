"""Which passage and which text belongs to which topic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from lightning_topics.run.parts import Tags


class Placed(NamedTuple):
    """Texts, or else passages. A column of `unmerged` is a topic's number; one of `shares` is in `topics`."""

    topics: list[int]
    unmerged: np.ndarray
    shares: np.ndarray
    main: pd.Series  # the largest topic, or a missing value where none fits


@dataclass(frozen=True)
class Placement:
    """For the run's own rows or for new ones, whether or not they count in the figures."""

    tags: Tags  # what the model gave, and after that any change of single passages
    members: Mapping[int, Sequence[int]]  # each topic that remains → those that were merged into it

    @cached_property
    def passages(self) -> Placed:
        return self._placed(self.tags.passage_shares, self.tags.passages["placed"].to_numpy())

    @cached_property
    def texts(self) -> Placed:
        return self._placed(self.tags.shares, self.tags.placed)

    @cached_property
    def mentions(self) -> np.ndarray:
        """(texts, topics that remain) whether a text raises a topic."""
        return (self._merged(self.tags.mentions) > 0) & self.tags.placed[:, None]

    @classmethod
    def of_shares(cls, shares: np.ndarray, placed: np.ndarray, members: Mapping[int, Sequence[int]]) -> Self:
        """Of texts of which nothing else is known."""
        passages = pd.DataFrame({"document": range(len(shares)), "placed": placed})
        return cls(Tags(shares, passages, shares, np.zeros(shares.shape, bool)), members)

    def _placed(self, unmerged: np.ndarray, placed: np.ndarray) -> Placed:
        topics, shares = list(self.members), self._merged(unmerged)
        # In the precision of documents.csv, so that its rows give the same topics when they are read back.
        largest = (shares if shares.dtype == np.float32 else self._merged(unmerged.astype("f4"))).argmax(1)
        return Placed(
            topics, unmerged, shares, pd.Series(np.array(topics)[largest], dtype="Int64").where(placed)
        )

    def _merged(self, values: np.ndarray) -> np.ndarray:
        if len(self.members) == values.shape[1]:
            return values
        return np.column_stack([values[:, own].sum(1) for own in self.members.values()])
