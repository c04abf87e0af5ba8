"""Loaders that slice whole batches out of a CSR matrix, and share them between processes.

They are not DataLoaders, so Lightning does not swap in its own distributed sampler, which pads with
repeated documents.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from lightning.pytorch import Trainer
from torch.utils.data import DataLoader, Dataset

from lightning_topics.errors import InputError
from lightning_topics.functional.documents import Documents
from lightning_topics.text.corpus.splits import Rows


def batches_done(trainer: Trainer) -> int:
    """Training batches since the run began, which Lightning keeps in its checkpoints."""
    return trainer.fit_loop.epoch_loop.batch_progress.total.processed  # type: ignore[attr-defined]


@dataclass
class OrderedLoader:
    """Each row once. Taken batch by batch and then rank by rank, the rows are in order.

    Every rank gets the same number of batches, empty ones if need be: Lightning skips the hooks of a
    rank that has none, and the others would wait for it for ever.
    """

    rows: Rows
    batch_size: int
    rank: int = 0
    world_size: int = 1
    num_workers: int = 0
    pin_memory: bool = False

    def __len__(self) -> int:
        return math.ceil(len(self.rows.numbers) / (self.batch_size * self.world_size))

    def __iter__(self) -> Iterator[Documents]:
        # With a generator of its own, the DataLoader leaves the global random state alone.
        yield from DataLoader(
            _Slices(self.rows),
            sampler=self.batches(),
            batch_size=None,
            num_workers=self.num_workers,
            pin_memory=self.pin_memory,
            generator=torch.Generator(),
        )

    def batches(self) -> Iterable[np.ndarray]:
        starts = [(step * self.world_size + self.rank) * self.batch_size for step in range(len(self))]
        return [self.rows.numbers[start : start + self.batch_size] for start in starts]


@dataclass
class ShuffledLoader(OrderedLoader):
    """A new order for each pass, cut into batches of nearly equal size, so that none is a stray document.

    Batch t depends only on the seed and on t, and `position` tells how many have been trained on. A
    resumed run therefore goes on exactly where it stopped.
    """

    seed: int = 0
    position: Callable[[], int] = int

    def __post_init__(self) -> None:
        if len(self.rows.numbers) < self.world_size:
            raise InputError(
                f"{len(self.rows.numbers)} training documents cannot be shared between {self.world_size} "
                "processes. Use fewer devices."
            )

    def __len__(self) -> int:
        return min(super().__len__(), len(self.rows.numbers) // self.world_size)

    def batches(self) -> Iterable[np.ndarray]:
        epoch, done = divmod(self.position(), len(self))
        return self._epoch(epoch)[done:] + (self._epoch(epoch + 1)[:done] if done else [])

    # Lightning takes a loader with these two for resumable. The Trainer's own count is all the state.
    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass

    def _epoch(self, epoch: int) -> list[np.ndarray]:
        order = np.random.default_rng([self.seed, epoch]).permutation(self.rows.numbers)
        return np.array_split(order, len(self) * self.world_size)[self.rank :: self.world_size]


class _Slices(Dataset[Documents]):
    def __init__(self, rows: Rows) -> None:
        self.rows = rows

    def __getitem__(self, numbers: np.ndarray) -> Documents:
        return self.rows.documents(numbers)
