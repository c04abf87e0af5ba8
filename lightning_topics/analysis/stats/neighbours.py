"""Measuring texts by the texts most like them, which treats those that a model has seen like any others.

A model's topics hold the words of the texts that it was fitted to. Those texts therefore fit better than new
ones, and stay in the small topics from which new ones drift to the large.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

MOST_REFERENCES = 4_000  # bounds the time for each text
_NEIGHBOURS = 20  # at most
_PART_OF_A_TOPIC = 0.2  # and at most this part of the references that an average topic has
_BLOCK = 1_000


class Neighbours(NamedTuple):
    """Both are (texts, neighbours)."""

    places: np.ndarray  # among the texts
    cosines: np.ndarray


def nearest(
    counts: sp.csr_matrix, vectors: np.ndarray | None, owners: np.ndarray, references: np.ndarray, topics: int
) -> Neighbours:
    """Each text's nearest among the `references`, by its words and any pretrained vector.

    Texts of the same owner are never neighbours. With many `topics` there are fewer neighbours, so that they
    can all lie within one topic. Ties go to the later reference, so give `references` in random order.
    """
    from sklearn.preprocessing import normalize  # it would add a second to the start of every command

    spread = counts.getnnz(axis=0)
    idf = np.log(counts.shape[0] / np.maximum(spread, 1)) * (spread > 1)
    words = normalize(counts.astype(float).log1p() @ sp.diags(idf))
    points = np.zeros((len(owners), 0)) if vectors is None else normalize(vectors - vectors.mean(0, float))
    known, known_points = words[references].T.tocsr(), points[references].T
    count = int(np.clip(_PART_OF_A_TOPIC * len(references) / topics, 1, _NEIGHBOURS))
    places, cosines = [], []
    for rows in (slice(start, start + _BLOCK) for start in range(0, len(owners), _BLOCK)):
        near = (words[rows] @ known).toarray() + points[rows] @ known_points
        near[owners[rows, None] == owners[references]] = -1
        best = np.argpartition(near + np.linspace(0, 1e-6, len(references)), -count)[:, -count:]
        places.append(references[best])
        cosines.append(np.take_along_axis(near, best, 1))
    return Neighbours(np.concatenate(places), np.concatenate(cosines))


def strays(old: np.ndarray, new: np.ndarray, rate: float, doubted: np.ndarray) -> np.ndarray:
    """Which of the `doubted` new texts fit no topic, by the standard that left out a `rate` of the old ones.

    `old` and `new` hold each text's nearness to the old texts. The furthest new ones are left out: at that
    rate, and at a higher one where the new texts lie further out than chance explains (Smirnov's test).
    """
    ranks = np.sort(new).searchsorted(new, "right") / len(new)
    excess = (ranks - np.sort(old).searchsorted(new, "right") / len(old)).max()
    by_chance = np.sqrt(np.log(20) / 2 * (1 / len(old) + 1 / len(new)))
    furthest = np.flatnonzero(doubted)[np.argsort(new[doubted], kind="stable")]
    found = doubted & (new < np.quantile(old, rate))
    found[furthest[: round(len(new) * (rate + max(excess - by_chance, 0)))]] = True
    return found
