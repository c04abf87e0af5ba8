"""How alike the topics of two fits are."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn.functional import normalize

from lightning_topics.hierarchy.functional.tensors import product


def agreement(factors: Sequence[Tensor], others: Sequence[Tensor]) -> float:
    """The factor match score of two fits: the mean cosine between topics that are matched one to one."""
    cosines = topic_cosines(factors, others)
    return float(cosines[linear_sum_assignment(cosines, maximize=True)].mean())


def topic_cosines(factors: Sequence[Tensor], others: Sequence[Tensor]) -> np.ndarray:
    """(the others' topics, topics): the cosines between their rank-one tensors."""
    pairs = zip(others, factors, strict=True)
    return product(
        [normalize(other, dim=0).T @ normalize(own.to(other), dim=0) for other, own in pairs]
    ).numpy()
