"""Families of topics: the fitted topics, nested by what they are about."""

import math
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from lightning_topics.errors import InputError
from lightning_topics.hierarchy.data.tensor import TensorDataModule
from lightning_topics.hierarchy.models.refusals import MAX_RANK
from lightning_topics.hierarchy.models.standard_hnmf import StandardHNMF
from lightning_topics.training import fit_quietly

ALIKE = 0.04  # benchmarks/explore/names.py tries others


def topic_families(
    topic_word: ArrayLike,
    sizes: ArrayLike,
    n: int | None = None,
    seed: int = 0,
    centres: np.ndarray | None = None,
) -> np.ndarray:
    """(topics, n): 1 where a topic belongs to a family, else 0. Family 0 is the largest, and none is empty.

    `StandardHNMF` factorises the topics' likeness to each other, and a topic joins the component that
    carries most of its row.

    Args:
        topic_word: (topics, words) probabilities.
        sizes: (topics,) the topics' shares of the corpus.
        n: the number of families. None takes `family_count` of the topics.
        seed: of the factorisation's starts.
        centres: (topics, width) unit vectors. They also tell how alike two topics are that share few words.
    """
    topic_word, sizes = _checked(topic_word, sizes)
    topics = len(sizes)
    n = family_count(topics) if n is None else n
    if not isinstance(n, Integral) or n < 1:
        raise InputError(f"The number of families must be a whole number, 1 or more, and is {n!r}.")
    if n > topics:
        raise InputError(f"{n} families are more than the {topics} topics. Ask for {topics} or fewer.")
    if n in (1, topics):
        family = np.arange(topics) % n
    elif n > MAX_RANK:
        raise InputError(f"{n} families are past the limit of {MAX_RANK}. Ask for fewer.")
    else:
        cosines, neighbours = _cosines(topic_word, sizes), topics // n
        if centres is not None:
            cosines, neighbours = (cosines + centres @ centres.T) / 2, topics - 1
        family = _strongest(_loadings(_likeness(cosines, neighbours), int(n), seed))
    members = np.eye(n)[family]
    return members[:, np.argsort(-(sizes @ members), kind="stable")]


def close_families(topic_word: ArrayLike, sizes: ArrayLike, seed: int = 0, alike: float = ALIKE) -> list[int]:
    """Each topic's family among `topic_families`, except that an odd topic gets one of its own, after those.

    While a member's mean cosine with the others is under `alike`, the one that is least like them leaves.
    """
    topic_word, sizes = _checked(topic_word, sizes)
    cosines, families, odd = _cosines(topic_word, sizes), [], []
    np.fill_diagonal(cosines, 0)
    for column in topic_families(topic_word, sizes, seed=seed).T:
        members = np.flatnonzero(column).tolist()
        while members[1:] and (sums := cosines[np.ix_(members, members)].sum(1)).min() < alike * len(
            members[1:]
        ):
            odd.append([members.pop(sums.argmin())])
        families.append(members)
    ordered = sorted(families + odd, key=lambda members: (len(members) == 1, -sizes[members].sum()))
    numbers = {topic: number for number, members in enumerate(ordered) for topic in members}
    return [numbers[topic] for topic in range(len(sizes))]


def family_count(topics: int) -> int:
    """As many families as keep both the list of families and each family short: 5 for 20, and 9 for 50."""
    return max(min(round(math.sqrt(1.5 * topics)), topics // 2), 1)


def _checked(topic_word: ArrayLike, sizes: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    topic_word, sizes = np.asarray(topic_word, float), np.asarray(sizes, float)
    if topic_word.ndim != 2 or sizes.shape != topic_word.shape[:1]:
        raise InputError(
            f"topic_word must be (topics, words) and sizes (topics,). They are {topic_word.shape} "
            f"and {sizes.shape}."
        )
    for name, values in (("topic_word", topic_word), ("sizes", sizes)):
        if not (np.isfinite(values).all() and (values >= 0).all() and values.any()):
            raise InputError(f"{name} must be finite and nonnegative, and not all zeros.")
    return topic_word, sizes / sizes.sum()


def _cosines(topic_word: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(topics, topics) between the topics' departures from the corpus."""
    roots = np.sqrt(topic_word)
    departures = roots - sizes @ roots
    departures /= np.maximum(np.linalg.norm(departures, axis=1, keepdims=True), 1e-12)
    return departures @ departures.T


def _likeness(cosines: np.ndarray, neighbours: int) -> np.ndarray:
    """(topics, topics): the positive cosines, kept for near neighbours."""
    cosines = np.maximum(cosines, 0)
    # A topic's likeness to itself would outweigh all the rest, so it counts as that to its nearest neighbour.
    np.fill_diagonal(cosines, 0)
    np.fill_diagonal(cosines, cosines.max(1) + 1e-6)
    cosines *= cosines >= np.sort(cosines, axis=1)[:, [-neighbours - 1]]
    cosines = cosines + cosines.T
    # Without this, a crowd of near twins would take several components, and a loose family none.
    return cosines / np.sqrt(np.outer(cosines.sum(1), cosines.sum(1)))


def _loadings(likeness: np.ndarray, n: int, seed: int) -> np.ndarray:
    """(topics, n): how much of each topic's row each component carries."""
    model = StandardHNMF(ranks=(n,), seed=seed)
    fit_quietly(model, TensorDataModule(likeness[:, None]), accelerator="cpu", max_steps=1)
    return (model.factors(0)[0] * model.core(0).flatten(1).norm(dim=1)).numpy()


def _strongest(loadings: np.ndarray) -> np.ndarray:
    """Each topic's largest component, except that every component keeps the topic that it costs least."""
    family = loadings.argmax(1)
    topics, components = linear_sum_assignment(loadings.max(1, keepdims=True) - loadings)
    family[topics] = components
    return family
