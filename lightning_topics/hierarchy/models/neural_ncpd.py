"""Neural nonnegative CP decomposition (Vendrow, Haddock and Needell, 2021)."""

import math
from collections.abc import Sequence
from typing import Literal, get_args

import torch
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.hierarchy.callbacks.convergence import Losses
from lightning_topics.hierarchy.functional.counts import Counts
from lightning_topics.hierarchy.functional.levels import Level
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.poisson import level_deviance, project_counts
from lightning_topics.hierarchy.functional.tensors import DataTensor
from lightning_topics.hierarchy.models.hierarchy_module import HierarchyModel
from lightning_topics.hierarchy.models.projected_adam import Schedule, check_step_size, projected_adam
from lightning_topics.hierarchy.nn.factor_chains import FactorHierarchy
from lightning_topics.hierarchy.nn.poisson_chains import PoissonHierarchy

Loss = Literal["least_squares", "poisson"]

# After this many steps the best start is nearly always one of the two that lead, so only those go on.
_QUALIFYING_STEPS = 30
_FINALISTS = 2


class NeuralNCPD(HierarchyModel):
    """A hierarchy of topics in a nonnegative tensor X.

    1. Fit X ≈ ⟦X₁, …, Xₘ⟧ at the first rank, and freeze it.
    2. For each mode, with S⁰ = Xᵢ, let Sˡ = argmin over S ≥ 0 of ‖Sˡ⁻¹ − AˡS‖.
    3. Minimise Σₗ ‖X − ⟦A₁¹…A₁ˡS₁ˡ, …, Aₘ¹…AₘˡSₘˡ⟧‖² over A ≥ 0, with gradients through step 2.

    Args:
        ranks: the number of topics at each level, falling.
        starts: how many starts run side by side, in step 1 and again in step 3. The two best go on
            after 30 steps, and the best is kept.
        learning_rate: Adam's step size, for columns that begin with entries of mean square 1.
        schedule: "cosine" raises the step size over 10 steps, cuts it whenever the loss stalls, and lowers it
            to zero over the run; "constant" keeps it.
        volume_penalty: the weight of A¹'s log-volume, which picks the cleanest hierarchy among
            equally good fits.
        loss: "least_squares", or "poisson" for sparse counts. The second minimises the deviance
            Σ x log(x / x̂) − x + x̂ in steps 1 and 3.
        seed: of the starts. None draws it from torch's global generator.
    """

    def __init__(
        self,
        ranks: Sequence[int] = (8, 4, 2),
        starts: int = 8,
        learning_rate: float = 0.2,
        schedule: Schedule = "cosine",
        volume_penalty: float = 0.0015,
        loss: Loss = "least_squares",
        seed: int | None = None,
    ) -> None:
        super().__init__(ranks, starts, seed)
        check_loss(loss)
        check_step_size(learning_rate, schedule)
        if not 0 <= volume_penalty < math.inf:
            raise InputError(f"volume_penalty={volume_penalty} must be 0 or a small positive number.")
        self.save_hyperparameters()
        self.poisson = loss == "poisson"
        self.hierarchy = PoissonHierarchy() if self.poisson else FactorHierarchy()
        self._counts: dict[Observed, Counts] = {}
        self.nested = len(self.ranks) > 1  # a single rank is a flat NCPD, and needs no gradient
        self.idle.requires_grad_(not self.nested)

    def allocate(self, shape: Sequence[int]) -> None:
        if self.nested:
            self.hierarchy.allocate(shape, self.ranks, self.starts, self.idle)

    def idle_arguments(self) -> dict[str, str]:
        if not self.nested:
            reason = "with a single rank, which is a flat NCPD and takes no gradient step"
            return dict.fromkeys(("learning_rate", "schedule", "volume_penalty"), reason)
        return {"volume_penalty": "where the second rank is 1"} if self.ranks[1] == 1 else {}

    def decompose(self, tensor: DataTensor, generator: torch.Generator) -> None:
        target = self._target(self._data().splits["train"])
        self.hierarchy.fit_flat(target, self.ranks[0], self.starts, generator, self.idle)
        if self.nested:
            self.hierarchy.start(target, self.ranks[1:], self.starts, generator)
            self.hierarchy(target, self.hparams["volume_penalty"])

    def training_step(self, batch: Observed, batch_idx: int) -> Tensor:
        if not self.nested:
            return super().training_step(batch, batch_idx)
        with torch.autocast(self.device.type, enabled=False):
            losses = self.hierarchy(self._target(batch), self.hparams["volume_penalty"])
        if self.global_step == _QUALIFYING_STEPS:
            self.hierarchy.narrow(losses, _FINALISTS)
        self.log_loss(losses, batch_idx)
        return losses.sum()

    configure_optimizers = projected_adam

    def _losses(self) -> Losses | None:
        if not self.nested:
            return None
        depth, hierarchy = len(self.ranks) - 1, self.hierarchy
        return Losses(
            depth + hierarchy.latest.double().cpu().numpy(), depth + float(hierarchy.best.tensors[0]), depth
        )

    def levels(self) -> list[Level]:
        return self.hierarchy.levels()

    def relative_deviances(self) -> list[float]:
        """Each level's Poisson deviance on the fitted entries, over that of one rate for all cells."""
        self._require_fit()
        if not self.poisson:
            raise InputError("Only a model with loss='poisson' has deviances. Use relative_errors().")
        return list(self._fit["deviances"])

    def scores(self, observed: Observed) -> dict[str, list[float]]:
        scores = super().scores(observed)
        if isinstance(target := self._target(observed), Counts):
            scores["deviance"] = [level_deviance(level, target) for level in self.levels()]
        return scores

    def place_slices(self, level: Level, observed: Observed, mode: int) -> Tensor:
        return project_counts(level, observed, mode) if self.poisson else level.project(observed, mode)

    def teardown(self, stage: str) -> None:
        super().teardown(stage)
        self._counts = {}

    def _target(self, observed: Observed) -> DataTensor | Counts:
        """The entries as the loss reads them."""
        tensor = self.placed(observed)
        if not self.poisson:
            return tensor
        if observed not in self._counts:
            norm, share = self._fit.get("norm", observed.norm), (self.global_rank, self.trainer.world_size)
            with torch.inference_mode(False):
                self._counts[observed] = Counts(observed, norm, tensor, self.idle, *share, self._add_up)
        return self._counts[observed]


def check_loss(loss: str) -> None:
    if loss not in get_args(Loss):
        raise InputError(f"loss={loss!r} must be 'least_squares' or 'poisson'.")
