"""The block tensor of Vendrow, Haddock and Needell (2021), whose hierarchy is known."""

import math

import torch
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.hierarchy.data.labelled_tensor import LabelledTensor
from lightning_topics.hierarchy.data.tensor import WholeTensorDataModule

SIZE = 40
# Half-open ranges along the three modes.
_COARSE = [((0, 20), (0, 20), (0, 20)), ((20, 40), (20, 40), (20, 40))]
_MIDDLE = [
    ((0, 12), (0, 12), (0, 8)),
    ((12, 20), (12, 20), (8, 20)),
    ((20, 27), (20, 34), (20, 27)),
    ((27, 40), (34, 40), (27, 40)),
]
_FINE = [
    ((0, 12), (0, 6), (0, 4)),
    ((0, 12), (6, 12), (4, 8)),
    ((12, 17), (12, 20), (8, 13)),
    ((17, 20), (12, 20), (13, 20)),
    ((20, 23), (20, 27), (20, 27)),
    ((23, 27), (27, 34), (20, 27)),
]


class SyntheticTensorDataModule(WholeTensorDataModule):
    """A 40 × 40 × 40 tensor of nested blocks, at ranks 7, 4 and 2, plus noise·|N(0, 1)|.

    Args:
        noise: the noise's scale; 0.1 and 0.4 are the published ones.
        seed: of the noise, and of the held-out entries.
        val_fraction: the part of the entries that is held out to validate on.
    """

    def __init__(self, noise: float = 0.1, seed: int = 0, val_fraction: float = 0.0) -> None:
        super().__init__(val_fraction, seed)
        if not 0 <= noise < math.inf:
            raise InputError(f"noise={noise} must be a finite number, 0 or more.")
        self.noise = noise

    def build(self) -> LabelledTensor:
        draw = torch.randn(
            SIZE, SIZE, SIZE, generator=torch.Generator().manual_seed(self.seed), dtype=torch.float64
        )
        return LabelledTensor(self.clean() + self.noise * draw.abs())

    @staticmethod
    def clean() -> Tensor:
        """The tensor without noise."""
        tensor = torch.zeros(SIZE, SIZE, SIZE, dtype=torch.float64)
        for value, blocks in ((0.75, _COARSE), (2.0, _MIDDLE), (3.5, _FINE)):
            for block in blocks:
                tensor[tuple(slice(*span) for span in block)] = value
        return tensor

    @staticmethod
    def true_factors(level: int) -> list[Tensor]:
        """For each mode (40, rank): 1 where an index lies in a block of that level."""
        spans = torch.tensor([[*_FINE, _MIDDLE[-1]], _MIDDLE, _COARSE][level])
        indices = torch.arange(SIZE).unsqueeze(1)
        return [((indices >= low) & (indices < high)).double() for low, high in spans.permute(1, 2, 0)]

    @staticmethod
    def true_parents(level: int, ancestor: int) -> list[int]:
        """For each block of `level`, the block of the coarser level `ancestor` that holds it."""
        return {(0, 1): [0, 0, 1, 1, 2, 2, 3], (0, 2): [0, 0, 0, 0, 1, 1, 1], (1, 2): [0, 0, 1, 1]}[
            level, ancestor
        ]
