"""Neural NMF (Gao et al., 2019) of a tensor's unfolding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from lightning_topics.hierarchy.callbacks.convergence import Losses
from lightning_topics.hierarchy.functional.levels import Level
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import DataTensor
from lightning_topics.hierarchy.functional.unfolding import matrix_levels
from lightning_topics.hierarchy.models.projected_adam import Schedule, check_step_size, projected_adam
from lightning_topics.hierarchy.models.standard_hnmf import StandardHNMF
from lightning_topics.hierarchy.nn.matrix_chain import MatrixHierarchy


class NeuralNMF(StandardHNMF):
    """`StandardHNMF`'s chain, then trained end to end: minimise Σₗ ‖X₍ₘ₎ − A⁰…AˡSˡ‖² through the NNLS.

    Args:
        ranks: the number of topics at each level, falling.
        mode: the one whose indices are the matrix's rows; counted from 0.
        starts: how many starts each NMF of the greedy chain runs side by side.
        learning_rate: Adam's step size, for columns that begin with entries of mean square 1.
        schedule: as for `NeuralNCPD`.
        seed: of the starts. None draws it from torch's global generator.
    """

    def __init__(
        self,
        ranks: Sequence[int] = (8, 4, 2),
        mode: int = 0,
        starts: int = 8,
        learning_rate: float = 0.05,
        schedule: Schedule = "cosine",
        seed: int | None = None,
    ) -> None:
        super().__init__(ranks, mode, starts, seed)
        check_step_size(learning_rate, schedule)
        self.save_hyperparameters()
        self.hierarchy = MatrixHierarchy()
        self.idle.requires_grad_(False)

    def allocate(self, shape: Sequence[int]) -> None:
        super().allocate(shape)
        self.hierarchy.allocate(shape[self.mode], self.ranks, self.idle)

    def decompose(self, tensor: DataTensor, generator: torch.Generator) -> None:
        super().decompose(tensor, generator)
        self.hierarchy.start_from(self.greedy.tensors[: len(self.ranks)])
        # The greedy fit is the one to beat. With dependent columns the NNLS need not find its S again.
        loss = sum(level.relative_error(tensor) ** 2 for level in super().levels())
        self.hierarchy.best.assign([self.idle.new_tensor(loss), *self.greedy.tensors])
        self.greedy.assign([])

    def training_step(self, batch: Observed, batch_idx: int) -> Tensor:
        with torch.autocast(self.device.type, enabled=False):
            loss = self.hierarchy(self.placed(batch))
        self.log_loss(loss, batch_idx)
        return loss

    configure_optimizers = projected_adam

    def _losses(self) -> Losses:
        return Losses(
            np.array([float(self.hierarchy.latest)]), float(self.hierarchy.best.tensors[0]), len(self.ranks)
        )

    def levels(self) -> list[Level]:
        return matrix_levels(*self.hierarchy.fitted())
