"""Each training document's nearest others, as an input of its batches."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.vectors import centre_of, directions, nearest_neighbours
from lightning_topics.functional.word_statistics import word_statistics
from lightning_topics.text.corpus.splits import Rows

_CENTRE_SAMPLE = 5_000


@dataclass(frozen=True)
class Neighbours:
    """Indexed by a batch's row numbers, it gives a batch with one neighbour of each."""

    rows: Rows
    nearest: np.ndarray  # (rows of the corpus, k) row numbers

    @classmethod
    def among(cls, rows: Rows, k: int) -> Self:
        """By the cosine of centred vectors or, where the rows have none, of tf-idf."""
        rng = np.random.default_rng(0)
        if (sample := rows.sample(_CENTRE_SAMPLE, rng).vectors()) is not None:
            centre = centre_of(torch.from_numpy(sample))

            def points(places: np.ndarray) -> Any:
                return directions(torch.tensor(rows.inputs["vectors"][rows.numbers[places]]), centre).numpy()
        else:
            idf = word_statistics(rows.blocks(), rows.counts.shape[1]).idf.astype(np.float32)

            def points(places: np.ndarray) -> Any:
                return rows.counts[rows.numbers[places]].log1p().multiply(idf).tocsr()

        found = nearest_neighbours(points, len(rows.numbers), k, rng)
        nearest = np.zeros((rows.counts.shape[0], found.shape[1]), np.int64)
        nearest[rows.numbers] = rows.numbers[found]
        return cls(rows, nearest)

    def __getitem__(self, numbers: np.ndarray) -> Documents:
        # The draw follows from the batch alone, so that resuming is exact.
        choices = np.random.default_rng(numbers).integers(self.nearest.shape[1], size=len(numbers))
        return self.rows.documents(self.nearest[numbers, choices])
