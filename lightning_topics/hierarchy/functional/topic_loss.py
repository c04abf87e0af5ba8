"""How far a fitted hierarchy is from a known one, or from another fit."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn.functional import normalize

from lightning_topics.hierarchy.functional.tensors import product


def topic_loss(weights: Tensor, parents: Sequence[int], children: Tensor | None = None) -> float:
    """1 − the mean weight that a child gives its true parent, under the best naming of the parents.

    Args:
        weights: (children, parents), with rows that sum to 1.
        parents: each true child's parent.
        children: for each true child, its row of `weights`. None also takes the best naming of the
            children, which forgives any grouping of the right sizes.
    """
    best = 0.0
    for naming in permutations(range(weights.shape[1])):
        placed = weights[:, [naming[parent] for parent in parents]].cpu().numpy()
        if children is None:
            best = max(best, float(placed[linear_sum_assignment(placed, maximize=True)].mean()))
        else:
            best = max(best, float(placed[children.numpy()].diagonal().mean()))
    return 1 - best


def matched_topics(factors: Sequence[Tensor], truth: Sequence[Tensor]) -> Tensor:
    """For each true topic, the fitted one whose rank-one tensor is most like it, no two the same."""
    return torch.from_numpy(linear_sum_assignment(_cosines(factors, truth), maximize=True)[1])


def agreement(factors: Sequence[Tensor], others: Sequence[Tensor]) -> float:
    """The factor match score of two fits: the mean cosine between the rank-one tensors of matched topics."""
    cosines = _cosines(factors, others)
    return float(cosines[linear_sum_assignment(cosines, maximize=True)].mean())


def _cosines(factors: Sequence[Tensor], others: Sequence[Tensor]) -> np.ndarray:
    pairs = zip(others, factors, strict=True)
    return product(
        [normalize(other, dim=0).T @ normalize(own.to(other), dim=0) for other, own in pairs]
    ).numpy()
