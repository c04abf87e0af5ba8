"""Neural NMF's layers: a chain of NNLS problems on a matrix."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from lightning_topics.hierarchy.functional.forward import mixing_matrices, nnls_chain
from lightning_topics.hierarchy.functional.starts import standardised
from lightning_topics.hierarchy.functional.tensors import Contractible
from lightning_topics.hierarchy.functional.unfolding import cross_product
from lightning_topics.hierarchy.nn.tensor_list import TensorList


class MatrixHierarchy(nn.Module):
    """A⁰, A¹, … as batches of one, and the lowest loss so far with its A⁰, A¹, … and S⁰, S¹, …"""

    def __init__(self) -> None:
        super().__init__()
        self.chain = TensorList(trainable=True)
        self.best = TensorList()
        self.latest = torch.zeros(())

    def allocate(self, rows: int, ranks: Sequence[int], like: Tensor) -> None:
        self.chain.assign(like.new_zeros(1, *shape) for shape in pairwise([rows, *ranks]))

    def start_from(self, chain: Sequence[Tensor]) -> None:
        self.chain.assign(standardised([basis[None] for basis in chain]))

    def forward(self, matrix: Contractible) -> Tensor:
        """Σₗ ‖X − A⁰…AˡSˡ‖² / ‖X‖², with Sˡ = argmin over S ≥ 0 of ‖Sˡ⁻¹ − AˡS‖ and S⁻¹ = X."""
        basis, *links = self.chain.tensors
        gram, cross = basis.mT @ basis, cross_product(basis, matrix)
        weights = nnls_chain(gram, cross, links)
        mixing = torch.cat(mixing_matrices(links, weights))
        loss = len(mixing) + (mixing * (gram @ mixing - 2 * cross)).sum() / matrix.squared_norm
        self.latest = loss.detach()
        self.best.keep_lowest(loss, [batch[0] for batch in (basis, *links, *weights)])
        return loss

    def fitted(self) -> list[list[Tensor]]:
        """The best A⁰, A¹, …, and its S⁰, S¹, …"""
        return self.best.in_groups(2, skip=1)
