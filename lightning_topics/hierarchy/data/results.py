"""A fitted hierarchy as DataFrames."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.hierarchy.data.labelled_tensor import mode_place
from lightning_topics.hierarchy.functional.levels import Level, summing_to_one


class HierarchyTables:
    """The topics of every level, labelled. A mode is named by its name or its position.

    Attributes:
        ranks: the number of topics at each level; level 0 is the finest.
        modes: the modes' names.
        topic_mode: the name of the mode that says what a topic is: the words, in a text tensor.
        errors: each level's relative error.
    """

    def __init__(
        self, levels: Sequence[Level], labels: Sequence[pd.Index], topic_mode: int, errors: Sequence[float]
    ) -> None:
        self._levels, self._labels = list(levels), list(labels)
        self._profiles = [level.profiles(topic_mode) for level in levels]
        self.ranks = [level.factors[0].shape[1] for level in levels]
        self.modes = [str(index.name) for index in labels]
        self.topic_mode = self.modes[topic_mode]
        self.errors = list(errors)

    def factor(self, level: int, mode: str | int) -> pd.DataFrame:
        """labels × topics: that mode's factor."""
        place = self._place(mode)
        return _frame(self._levels[self._checked(level)].factors[place], self._labels[place])

    def profile(self, level: int, mode: str | int | None) -> pd.DataFrame:
        """labels × topics: how each topic divides among the words, groups or times. Columns sum to 1.

        It is read through the core, so it holds even where a mode has fewer indices than there are topics.
        """
        place = self._place(mode)
        return _frame(summing_to_one(self._profiles[self._checked(level)][place], 0), self._labels[place])

    def top(self, level: int, mode: str | int | None = None, n: int = 10) -> pd.DataFrame:
        """Columns `topic`, `label`, `weight`: up to n leading labels of each topic; by default its words."""
        profile = self.profile(level, mode)
        rows = [
            (topic, label, weight)
            for topic in profile
            for label, weight in profile[topic].nlargest(n).items()
            if weight > 1e-6 * profile[topic].max()
        ]
        return pd.DataFrame(rows, columns=["topic", "label", "weight"])

    def parents(self, level: int, mode: str | int | None = None) -> pd.DataFrame:
        """topics × the next level's topics: how each one divides among them; by default in the topic mode."""
        if (level := self._checked(level)) == len(self.ranks) - 1:
            raise InputError(f"Level {level} is the coarsest, so its topics have no parents.")
        matrix = self._levels[level + 1].parents[level][self._place(mode)]
        return _frame(matrix, pd.RangeIndex(len(matrix), name="topic")).rename_axis(columns="parent")

    def topics(self, level: int, n: int = 10) -> pd.DataFrame:
        """A row a topic: its `share` of the level, and its main `parent` and `parent_weight`, or NA.

        For each mode, a column named `top_` and the mode's name lists up to n leading labels.
        """
        level = self._checked(level)
        weights = self._profiles[level][self._place(None)].sum(0)
        table = pd.DataFrame({"share": summing_to_one(weights, 0).cpu().numpy()}).rename_axis("topic")
        last = level == len(self.ranks) - 1
        parents = np.zeros((len(table), 1)) if last else self.parents(level).to_numpy()
        table["parent"] = pd.Series(parents.argmax(1), dtype="Int64").mask(parents.max(1) == 0)
        table["parent_weight"] = np.where(parents.max(1) > 0, parents.max(1), np.nan)
        for mode in self.modes:
            top = self.top(level, mode, n)
            table[f"top_{mode}"] = [top["label"][top["topic"] == topic].tolist() for topic in table.index]
        return table

    def _checked(self, level: int) -> int:
        return level_place(level, self.ranks)

    def _place(self, mode: str | int | None) -> int:
        return mode_place(self.topic_mode if mode is None else mode, self.modes)


def level_place(level: int, ranks: Sequence[int]) -> int:
    """The position, from 0, of a level that may be counted from the end."""
    if not -len(ranks) <= level < len(ranks):
        raise InputError(f"There is no level {level}: ranks {ranks} give levels 0 to {len(ranks) - 1}.")
    return level % len(ranks)


def _frame(matrix: Tensor, index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(matrix.cpu().numpy(), index, pd.RangeIndex(matrix.shape[1], name="topic"), copy=True)
