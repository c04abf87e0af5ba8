"""Hierarchical NMF of a tensor's unfolding."""

from collections.abc import Sequence

import torch

from lightning_topics.hierarchy.functional.greedy import nmf_chain
from lightning_topics.hierarchy.functional.levels import Level, arranged
from lightning_topics.hierarchy.functional.ncpd import ncpd
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import DataTensor
from lightning_topics.hierarchy.functional.unfolding import (
    FoldedLevel,
    matrix_levels,
    refuse_holes,
    unfold,
    used_columns,
)
from lightning_topics.hierarchy.models.hierarchy_module import HierarchyModel
from lightning_topics.hierarchy.models.refusals import check_mode
from lightning_topics.hierarchy.nn.tensor_list import TensorList


class StandardHNMF(HierarchyModel):
    """A greedy chain of NMFs, X₍ₘ₎ ≈ A⁰S⁰ and Sˡ⁻¹ ≈ AˡSˡ.

    Only the unfolded mode has a true factor. `factors` gives the others as sums of S over the remaining
    modes, and `core` is S folded back: ranks[level] entries along `mode`, and full length along the others.

    Args:
        ranks: the number of topics at each level, falling.
        mode: the one whose indices are the matrix's rows; counted from 0.
        starts: how many starts each NMF runs side by side.
        seed: of the starts. None draws it from torch's global generator.
    """

    def __init__(
        self, ranks: Sequence[int] = (8, 4, 2), mode: int = 0, starts: int = 8, seed: int | None = None
    ) -> None:
        super().__init__(ranks, starts, seed)
        self.save_hyperparameters()
        self.mode = mode
        self.columns, self.greedy = TensorList(), TensorList()

    def allocate(self, shape: Sequence[int]) -> None:
        check_mode(self.mode, shape)

    def lay_out(self, observed: Observed, norm: float) -> DataTensor:
        refuse_holes(observed)
        if not self.columns.tensors:
            self.columns.assign([used_columns(observed.values, self.mode).to(self.device)])
        unfolded = unfold(observed.values, self.mode, self.columns.tensors[0].cpu())
        matrix = super().lay_out(Observed.of(unfolded), norm)
        # Another tensor may have entries in columns that the fit never saw. They count as errors.
        matrix.squared_norm = (observed.norm / norm) ** 2
        return matrix

    def decompose(self, tensor: DataTensor, generator: torch.Generator) -> None:
        basis, spread = ncpd(tensor, self.ranks[0], self.starts, generator, self.idle)
        chain, weights = nmf_chain(spread.T, self.ranks[1:], self.starts, generator)
        self.greedy.assign([basis, *chain, spread.T, *weights])

    def levels(self) -> list[Level]:
        return matrix_levels(*self.greedy.in_groups(2))

    def arrange(self, shape: Sequence[int]) -> list[Level]:
        columns = self.columns.tensors[0]
        return [FoldedLevel.of(level, shape, self.mode, columns) for level in arranged(self.levels(), 0)]
