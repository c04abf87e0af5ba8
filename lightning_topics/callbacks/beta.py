"""The contrastive term's β: Algorithm 1 of the paper."""

import math
from typing import Any, Protocol, runtime_checkable

import numpy as np
import torch
from lightning.pytorch import Callback, Trainer
from torch import Tensor

from lightning_topics.callbacks.trainer_state import planned_steps, training_data
from lightning_topics.errors import InputError, refuse_idle
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.schedules import triangle_beta

_BATCH_SIZE = 256


@runtime_checkable
class Contrastive(Protocol):
    beta: float
    reads_beta: bool
    seed: int

    def view_proportions(self, documents: Documents, generator: torch.Generator) -> tuple[Tensor, ...]:
        """z, z⁺ and z⁻, with no effect on the model."""


class BetaWarmStart(Callback):
    """Estimates β₀ before the first step, then sets β_t = β₀ + ½ − |T/2 − t| / T over the T optimiser steps.

    The value is logged as "train/beta". To change the schedule, override `beta_at`.

    Args:
        beta0: None estimates it as the mean of (z·z⁺) / (z·z⁻) over one random batch.
        batch_size: documents in that batch.
    """

    def __init__(self, beta0: float | None = None, batch_size: int = _BATCH_SIZE) -> None:
        if beta0 is not None and not 0 < beta0 < math.inf:
            raise InputError(f"beta0={beta0} must be above 0, or None to estimate it.")
        if batch_size < 1:
            raise InputError(f"batch_size={batch_size} must be 1 or more.")
        refuse_idle({"batch_size": beta0 is not None and batch_size != _BATCH_SIZE}, "where beta0 is given")
        self.beta0 = self._given = beta0
        self.batch_size = batch_size
        self._total = 1

    def beta_at(self, step: int, total: int) -> float:
        assert self.beta0 is not None
        return triangle_beta(step, total, self.beta0)

    def check(self, model: object) -> None:
        """Raise unless the model's loss has a β."""
        if not (isinstance(model, Contrastive) and model.reads_beta):
            raise InputError(
                f"{type(self).__name__} has no effect, since the model's loss has no β. Remove it, or train "
                "the paper's term: a PairContrast with a contrastive_weight above 0."
            )

    def on_train_start(self, trainer: Trainer, pl_module: Any) -> None:
        self.check(pl_module)
        self._total = planned_steps(trainer)
        if self.beta0 is None or (self._given is None and trainer.global_step == 0):
            self.beta0 = trainer.strategy.broadcast(self._estimate(trainer, pl_module))

    def on_train_batch_start(self, trainer: Trainer, pl_module: Any, batch: Any, batch_idx: int) -> None:
        pl_module.beta = self.beta_at(trainer.global_step, self._total)

    def state_dict(self) -> dict[str, Any]:
        return {"beta0": None if self.beta0 is None else float(self.beta0)}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.beta0 = state_dict["beta0"]

    @torch.no_grad()
    def _estimate(self, trainer: Trainer, model: Contrastive) -> float:
        device = trainer.strategy.root_device
        rows = (
            training_data(trainer).training_rows().sample(self.batch_size, np.random.default_rng(model.seed))
        )
        generator = torch.Generator(device).manual_seed(model.seed)
        z, positive, negative = model.view_proportions(rows.documents(rows.numbers).to(device), generator)
        return float(((z * positive).sum(1) / (z * negative).sum(1).clamp_min(1e-12)).mean())


class ConstantBeta(BetaWarmStart):
    """Holds β at one value: the paper's comparison for its schedule."""

    def __init__(self, beta: float = 1.0) -> None:
        super().__init__(beta)
        self.beta = beta

    def beta_at(self, step: int, total: int) -> float:
        return self.beta
