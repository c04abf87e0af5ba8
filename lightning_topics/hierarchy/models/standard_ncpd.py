"""The baseline without a hierarchy."""

from collections.abc import Sequence

import torch

from lightning_topics.hierarchy.functional.greedy import independent_levels
from lightning_topics.hierarchy.functional.levels import Level
from lightning_topics.hierarchy.functional.ncpd import ncpd
from lightning_topics.hierarchy.functional.tensors import DataTensor
from lightning_topics.hierarchy.models.hierarchy_module import HierarchyModel
from lightning_topics.hierarchy.nn.tensor_list import TensorList


class StandardNCPD(HierarchyModel):
    """An independent NCPD at each rank. Parent weights are fitted afterwards, by NNLS between the factors.

    Args:
        ranks: the number of topics at each level, falling.
        starts: how many starts each NCPD runs side by side.
        seed: of the starts. None draws it from torch's global generator.
    """

    def __init__(self, ranks: Sequence[int] = (8, 4, 2), starts: int = 8, seed: int | None = None) -> None:
        super().__init__(ranks, starts, seed)
        self.save_hyperparameters()
        self.fits = TensorList()

    def decompose(self, tensor: DataTensor, generator: torch.Generator) -> None:
        fits = [ncpd(tensor, rank, self.starts, generator, self.idle) for rank in self.ranks]
        self.fits.assign(factor for fit in fits for factor in fit)

    def levels(self) -> list[Level]:
        return independent_levels(self.fits.in_groups(len(self.ranks)))
