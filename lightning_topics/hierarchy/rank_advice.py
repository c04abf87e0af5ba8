"""Which ranks a tensor supports, from held-out error and from agreement between starts."""

import warnings
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import torch
from lightning.pytorch.utilities.seed import isolate_rng

from lightning_topics.errors import InputError
from lightning_topics.figures.hierarchy import rank_figure
from lightning_topics.hierarchy.data.tensor import TensorDataModule
from lightning_topics.hierarchy.functional.agreement import agreement
from lightning_topics.hierarchy.models.neural_ncpd import Loss, NeuralNCPD, check_loss
from lightning_topics.hierarchy.models.refusals import MAX_RANK, UnobservedSliceWarning, warn_of_unobserved
from lightning_topics.progress import tracked
from lightning_topics.training import fit_quietly

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_STARTS = 4
_PATIENCE = 3  # ranks past the best, before the search ends
# A gain is worthwhile if it is this fraction of what is left to explain, or of what is explained if less.
_WORTHWHILE = 0.01
_EXACT = 1e-3  # a smaller loss counts as an exact fit: in float32, its changes are rounding
_STABLE = 0.8


@dataclass(frozen=True)
class RankAdvice:
    """What `advise_ranks` found.

    Attributes:
        ranks: the suggested ones, the finest first, as `NeuralNCPD` takes them.
        table: by rank, the mean `train_error` and `val_error`, and the `agreement` of the fits, from 0 to 1.
            Under the Poisson loss the first two are `train_deviance` and `val_deviance`.
    """

    ranks: tuple[int, ...]
    table: pd.DataFrame

    def figure(self) -> "Figure":
        return rank_figure(self.table, self.ranks)


def advise_ranks(
    source: Any,
    max_rank: int = 20,
    val_fraction: float = 0.1,
    repeats: int = 3,
    seed: int = 0,
    progress: bool = False,
    loss: Loss = "least_squares",
) -> RankAdvice:
    """Fit flat NCPDs of rank 1, 2, … until the held-out error stops falling, and suggest ranks.

    The finest is the lowest rank whose held-out error is nearly the least, among those whose fits agree.
    Each coarser one is the sharpest elbow in that error, at no more than two thirds of the rank before it.

    Args:
        source: what `TensorDataModule` takes, or a DataModule of a tensor.
        max_rank: the highest to try.
        val_fraction: the part of the observed entries that each fit holds out.
        repeats: fits at each rank, each with its own starts and its own held-out entries.
        seed: of both.
        progress: show a bar.
        loss: as for `NeuralNCPD`. With "poisson", the relative deviance takes the place of the error.
    """
    check_loss(loss)
    if not (1 <= max_rank <= MAX_RANK and repeats >= 2 and 0 < val_fraction < 1):
        raise InputError(
            f"max_rank must be from 1 to {MAX_RANK}, repeats 2 or more, and val_fraction between 0 and 1. "
            f"They are {max_rank}, {repeats} and {val_fraction}."
        )
    data = TensorDataModule(source)
    warn_of_unobserved(data.splits["train"].unobserved(), data.tensor.names, data.tensor.labels)
    splits = [
        TensorDataModule(data, val_fraction=val_fraction, seed=seed * repeats + own) for own in range(repeats)
    ]
    score = "deviance" if loss == "poisson" else "error"
    table = pd.DataFrame(columns=[f"train_{score}", f"val_{score}", "agreement"], dtype=float).rename_axis(
        "rank"
    )
    with (
        isolate_rng(include_cuda=False),
        warnings.catch_warnings(action="ignore", category=UnobservedSliceWarning),
    ):
        torch.default_generator.manual_seed(seed)
        for rank in tracked(range(1, max_rank + 1), "Trying ranks", progress):
            table.loc[rank] = _scores(splits, rank, loss, score)
            if rank >= _enough(_unexplained(table)) + _PATIENCE:
                break
    return RankAdvice(_suggested(table), table)


def _scores(splits: list[TensorDataModule], rank: int, loss: Loss, score: str) -> list[float]:
    errors, fits = [], []
    for data in splits:
        model = NeuralNCPD([rank], _STARTS, loss=loss)
        logged = fit_quietly(model, data, accelerator="cpu", max_steps=1).callback_metrics
        errors.append([float(logged[f"train/{score}"]), float(logged[f"val/{score}"])])
        fits.append(model.factors(0))
    return [*np.mean(errors, 0), fmean(agreement(*pair) for pair in combinations(fits, 2))]


def _unexplained(table: pd.DataFrame) -> pd.Series:
    """The part of the held-out entries that each rank leaves unexplained."""
    if "val_error" in table:
        return table["val_error"] ** 2
    # Rank 1 only learns which indices are common. In counts, that gain would dwarf a small topic's.
    return table["val_deviance"] / max(table["val_deviance"][1], _EXACT)


def _enough(unexplained: pd.Series) -> int:
    """The lowest rank that the others do not beat by a worthwhile gain."""
    least = unexplained.min()
    margin = _WORTHWHILE * max(min(least, 1 - least), _EXACT)
    return int((unexplained <= least + margin).idxmax())


def _suggested(table: pd.DataFrame) -> tuple[int, ...]:
    stable = table[(table["agreement"] >= _STABLE) | (table.index == 1)]
    ranks = [_enough(_unexplained(stable))]
    gains = -_unexplained(table).diff()
    elbows = (gains / gains.shift(-1).clip(lower=1e-12))[stable.index]
    while len(coarser := elbows.loc[2 : ranks[-1] * 2 // 3]):
        ranks.append(int(coarser.idxmax()))
    return tuple(ranks)
