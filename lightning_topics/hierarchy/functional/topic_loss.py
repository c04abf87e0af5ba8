"""How far a fitted hierarchy is from a known one."""

from collections.abc import Sequence
from itertools import permutations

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
        agreement = weights[:, [naming[parent] for parent in parents]].cpu().numpy()
        if children is None:
            best = max(best, float(agreement[linear_sum_assignment(agreement, maximize=True)].mean()))
        else:
            best = max(best, float(agreement[children.numpy()].diagonal().mean()))
    return 1 - best


def matched_topics(factors: Sequence[Tensor], truth: Sequence[Tensor]) -> Tensor:
    """For each true topic, the fitted one whose rank-one tensor is most like it, no two the same."""
    pairs = zip(truth, factors, strict=True)
    cosines = product(
        [normalize(true, dim=0).T @ normalize(fitted.to(true), dim=0) for true, fitted in pairs]
    )
    return torch.from_numpy(linear_sum_assignment(cosines.numpy(), maximize=True)[1])
