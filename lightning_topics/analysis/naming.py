"""From a model's numbered topics to those that the user sees, after merges and with names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass
class Naming:
    members: Mapping[int, Sequence[int]]  # each topic that remains → the model's topics in it
    names: Mapping[int, str]

    def merged(self, shares: np.ndarray) -> np.ndarray:
        """(rows, the model's topics) → (rows, the topics that remain)."""
        return np.column_stack([shares[:, own].sum(1) for own in self.members.values()])

    def main_topics(self, shares: np.ndarray, placed: np.ndarray) -> pd.DataFrame:
        """`main_topic` and `main_name` of each row of the model's shares; missing where it is not placed."""
        # In the precision of documents.csv, so that its rows give the same topics when they are read back.
        largest = self.merged(shares.astype(np.float32)).argmax(1)
        topics = pd.Series(np.array(list(self.members))[largest], dtype="Int64").where(placed)
        return pd.DataFrame({"main_topic": topics, "main_name": topics.map(self.names).astype(object)})
