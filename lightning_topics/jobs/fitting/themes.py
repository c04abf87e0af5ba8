"""Themes and sub-themes over the fitted topics, from a Neural NCPD of group × time × topic."""

import warnings

import numpy as np
import pandas as pd
import torch
from lightning.pytorch.utilities.seed import isolate_rng

from lightning_topics.hierarchy.data.tensor import TensorDataModule
from lightning_topics.hierarchy.models.neural_ncpd import NeuralNCPD
from lightning_topics.hierarchy.models.refusals import UnobservedSliceWarning
from lightning_topics.training import fit_quietly

COLUMNS = ["theme", "subtheme", "mode", "label", "weight"]
MODES = ["group", "period", "topic"]
ENOUGH = "two groups, three periods and twelve pairs of them that have documents"

_MOST_SUBTHEMES = 16
_SMALLEST_SUBTHEME = 0.005


def emphasis_tensor(trends: pd.DataFrame) -> tuple[np.ndarray, list[list[str]]]:
    """(groups, periods, topics) and each mode's labels, from the rows by group of `shares_over_time`.

    An entry is by how much the cell's mean share passes the topic's overall one, or 0. Raw shares would spend
    the first components on what everybody says all the time. A cell with fewer documents than the middle one
    is scaled by the root of their ratio, as its noise is larger by that much. A cell without documents is
    NaN: nothing is known of what that group would have said.
    """
    cells = trends[trends["group"].notna()]
    topics, groups, periods = (
        [str(label) for label in cells[name].unique()] for name in ("topic", "group", "period")
    )
    shape = len(topics), len(groups), len(periods)
    sizes = cells["documents"].to_numpy().reshape(shape)[0]
    shares = cells["share"].to_numpy(float, na_value=np.nan).reshape(shape).transpose(1, 2, 0)
    shares = np.where(sizes[..., None] > 0, shares, np.nan)
    if not sizes.any():
        return shares, [groups, periods, topics]
    overall = np.tensordot(sizes, np.nan_to_num(shares), 2) / sizes.sum()
    trust = np.sqrt(np.minimum(sizes / np.median(sizes[sizes > 0]), 1))
    return np.maximum(shares - overall, 0) * trust[..., None], [groups, periods, topics]


def has_enough(tensor: np.ndarray) -> bool:
    """As `ENOUGH` says. With fewer cells, the sub-themes would only repeat them one by one."""
    filled = ~np.isnan(tensor[..., 0])
    enough = filled.any(1).sum() >= 2 and filled.any(0).sum() >= 3 and filled.sum() >= 12
    return bool(enough and (tensor > 0).any(2).sum() >= 2)


def fit_themes(tensor: np.ndarray, labels: list[list[str]], seed: int) -> tuple[pd.DataFrame, float]:
    """A row for each sub-theme and each group, period and topic; and the sub-themes' relative error.

    Within a mode, all the weights add up to 1. A sub-theme belongs to the theme that holds most of it.
    Both are numbered from 1, in the order of their mean period.
    """
    cells = int((tensor > 0).any(2).sum())
    # Ten sub-themes would leave whole eras out where there are many cells, as with presidents by decade.
    most = min(max(cells // 4, 10), _MOST_SUBTHEMES)
    subthemes = max(min(tensor.shape[2] // 2, cells // 2, most), 3)
    model = NeuralNCPD(ranks=(subthemes, max(round(subthemes / 2.5), 2)))
    # A period without documents is no news here, and gets no weight.
    with (
        isolate_rng(include_cuda=False),
        warnings.catch_warnings(action="ignore", category=UnobservedSliceWarning),
    ):
        torch.default_generator.manual_seed(seed)
        fit_quietly(model, TensorDataModule(tensor, MODES, labels), accelerator="cpu")
    # The model fills the empty cells too, but only what was said counts towards who, when and how much.
    groups, periods, topics = (factor.double().numpy() for factor in model.factors(0))
    masses = np.einsum("sss->s", model.core(0)) * topics.sum(0)
    said = ~np.isnan(tensor[..., :1]) * groups[:, None] * periods * masses
    sizes = pd.Series(said.sum((0, 1)) / said.sum())
    sizes = sizes[sizes >= _SMALLEST_SUBTHEME]
    sizes /= sizes.sum()
    profiles = {
        mode: pd.DataFrame(weights, own)[sizes.index].transform(lambda column: column / column.sum())
        for mode, own, weights in zip(MODES, labels, (said.sum(1), said.sum(0), topics), strict=True)
    }

    when = profiles["period"].T @ np.arange(tensor.shape[1])
    parents = model.tables().topics(0)["parent"][sizes.index].fillna(-1)
    parent_when = (when * sizes).groupby(parents).transform("sum") / sizes.groupby(parents).transform("sum")
    order = pd.DataFrame({"first": parent_when, "parent": parents, "when": when}).sort_values(
        ["first", "parent", "when"]
    )
    themes = pd.factorize(order["parent"])[0] + 1
    rows = [
        (int(theme), number, mode, label, float(weight * sizes[column]))
        for number, (column, theme) in enumerate(zip(order.index, themes, strict=True), start=1)
        for mode in MODES
        for label, weight in profiles[mode][column].items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS), model.relative_errors()[0]
