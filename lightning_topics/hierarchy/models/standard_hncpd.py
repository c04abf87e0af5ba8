"""Neural NCPD's model, fitted greedily."""

from collections.abc import Sequence

import torch

from lightning_topics.hierarchy.functional.greedy import nmf_chain
from lightning_topics.hierarchy.functional.levels import Level, chained_levels
from lightning_topics.hierarchy.functional.ncpd import ncpd
from lightning_topics.hierarchy.functional.tensors import DataTensor
from lightning_topics.hierarchy.models.hierarchy_module import HierarchyModel
from lightning_topics.hierarchy.nn.tensor_list import TensorList


class StandardHNCPD(HierarchyModel):
    """An NCPD at the first rank, then a chain of NMFs on each of its factors.

    Args:
        ranks: the number of topics at each level, falling.
        starts: how many starts the NCPD and each NMF run side by side.
        seed: of the starts. None draws it from torch's global generator.
    """

    def __init__(self, ranks: Sequence[int] = (8, 4, 2), starts: int = 8, seed: int | None = None) -> None:
        super().__init__(ranks, starts, seed)
        self.save_hyperparameters()
        self.flat, self.chains, self.weights = TensorList(), TensorList(), TensorList()

    def decompose(self, tensor: DataTensor, generator: torch.Generator) -> None:
        flat = ncpd(tensor, self.ranks[0], self.starts, generator, self.idle)
        fits = [nmf_chain(factor, self.ranks[1:], self.starts, generator) for factor in flat]
        self.flat.assign(flat)
        self.chains.assign(basis for chain, _ in fits for basis in chain)
        self.weights.assign(matrix for _, weights in fits for matrix in weights)

    def levels(self) -> list[Level]:
        (flat,) = self.flat.in_groups(1)
        return chained_levels(flat, self.chains.in_groups(len(flat)), self.weights.in_groups(len(flat)))
