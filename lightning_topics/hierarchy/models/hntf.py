"""Hierarchical nonnegative tensor factorisation."""

from collections.abc import Sequence

import torch

from lightning_topics.hierarchy.functional.greedy import hntf_levels, hntf_step
from lightning_topics.hierarchy.functional.levels import Level
from lightning_topics.hierarchy.functional.ncpd import ncpd
from lightning_topics.hierarchy.functional.tensors import DataTensor
from lightning_topics.hierarchy.models.hierarchy_module import HierarchyModel
from lightning_topics.hierarchy.models.refusals import check_mode
from lightning_topics.hierarchy.nn.tensor_list import TensorList


class HNTF(HierarchyModel):
    """Each level is an NCPD of ⟦I, V, V′⟧, built from the other modes' factors of the level before.

    Args:
        ranks: the number of topics at each level, falling.
        mode: the one that comes first, and is replaced by I; counted from 0.
        starts: how many starts each NCPD runs side by side.
        seed: of the starts. None draws it from torch's global generator.
    """

    def __init__(
        self, ranks: Sequence[int] = (8, 4, 2), mode: int = 0, starts: int = 8, seed: int | None = None
    ) -> None:
        super().__init__(ranks, starts, seed)
        self.save_hyperparameters()
        self.mode = mode
        self.fits = TensorList()

    def allocate(self, shape: Sequence[int]) -> None:
        check_mode(self.mode, shape)

    def idle_arguments(self) -> dict[str, str]:
        return {"mode": "with a single rank, which is a flat NCPD"} if len(self.ranks) == 1 else {}

    def decompose(self, tensor: DataTensor, generator: torch.Generator) -> None:
        fits = [ncpd(tensor, self.ranks[0], self.starts, generator, self.idle)]
        for rank in self.ranks[1:]:
            fits.append(hntf_step(fits[-1], self.mode, rank, self.starts, generator))
        self.fits.assign(factor for fit in fits for factor in fit)

    def levels(self) -> list[Level]:
        return hntf_levels(self.fits.in_groups(len(self.ranks)), self.mode)
