"""Rules that say which part of a split topic a passage is in, or whether it belongs to an added topic."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from lightning_topics.analysis.shaping.points import PassagePoints, unit
from lightning_topics.functional.threads import one_thread

_SAMPLE = 600  # of a topic's passages, from which its parts are found
_BACKGROUND = 300  # random passages that stand for all that an added topic is not
_SHARPNESS = 2.0
_PENALTIES = 0.2, 2.0  # an answer is trusted more than a random passage, which may be on the subject too
# A centre of a few examples is noisier than a topic's. So a passage counts as nearer to the examples if its
# cosine with them reaches this part of that with its own topic.
_AS_NEAR = 0.85
_PLAIN_YES = 0.4  # nearness never asks for a higher score than this, where a no has 0 and a yes 1
_LIKE_AN_EXAMPLE = 0.6  # a passage needs this part of the score that an example gets when it is held out
_CHUNK = 8_192


class Rule(NamedTuple):
    """score(x) = Σᵢ k(x, supportᵢ) weightsᵢ + offsets, where k is x · y or exp(sharpness (x · y − 1))."""

    support: list[int]  # positions among the run's passages
    weights: list[list[float]]  # (support, scores)
    offsets: list[float]
    sharpness: float = 0

    def scores(self, own: PassagePoints, points: PassagePoints) -> np.ndarray:
        """(points, scores). `own` are the run's passages."""
        support, weights = own.at(self.support), np.array(self.weights, np.float32)
        if not self.sharpness:
            return points.dot(support.combined(weights.T)) + self.offsets
        chunks = (points.at(slice(start, start + _CHUNK)) for start in range(0, len(points.dense), _CHUNK))
        return (
            np.vstack([np.exp(self.sharpness * (one.dot(support) - 1)) @ weights for one in chunks])
            + self.offsets
        )


def parting_rule(
    points: PassagePoints, members: np.ndarray, parts: int, around: Sequence[Sequence[int]] = ()
) -> Rule:
    """A score for each part: how near a passage is to its centre, as seen from that of all `members`.

    Without examples the parts are those of k-means, the largest first. Otherwise the last parts gather
    `around` the examples, which weigh as much as all their other passages do.
    """
    from sklearn.cluster import KMeans

    support = np.union1d(sampled(members, _SAMPLE), np.array([one for own in around for one in own], int))
    gram = points.at(support).dot(points.at(support)).astype(float)
    with one_thread():
        values, vectors = np.linalg.eigh(gram - gram.mean(0) - gram.mean(1)[:, None] + gram.mean())
    centred = vectors * np.sqrt(values.clip(0))
    if around:
        seeds = _means(np.array([np.isin(support, own) for own in [*[[]] * (parts - len(around)), *around]]))
        weights, pull = seeds, 0.5 * seeds.any(1, keepdims=True)
        for _ in range(3):
            centres = weights @ centred
            sides = (centred @ centres.T - np.square(centres).sum(1) / 2).argmax(1)
            weights = pull * seeds + (1 - pull) * _means(sides == np.arange(parts)[:, None])
        offsets = -np.square(weights @ centred).sum(1) / 2
    else:
        places = unit(centred[:, -50:])  # the later directions are those of single passages
        found = min(parts, len(np.unique(places.round(4), axis=0)))
        with one_thread():
            sides = KMeans(found, n_init=5, random_state=0).fit_predict(places)
        weights = _means(sides == np.argsort(-np.bincount(sides, minlength=parts), kind="stable")[:, None])
        weights /= np.maximum(np.linalg.norm(weights @ centred, axis=1, keepdims=True), 1e-9)
        offsets = np.zeros(parts)
    return Rule(support.tolist(), weights.T.tolist(), (offsets - weights @ gram.mean(1)).tolist())


def _means(chosen: np.ndarray) -> np.ndarray:
    """From (sets, points) booleans, the weights that give each set's mean less that of all points."""
    sizes = chosen.sum(1, keepdims=True)
    return chosen / np.maximum(sizes, 1) - (sizes > 0) / chosen.shape[1]


def example_rule(
    points: PassagePoints,
    topics: np.ndarray,
    among: np.ndarray,
    yes: np.ndarray,
    no: np.ndarray,
    scores: Callable[[Rule], np.ndarray],
) -> Rule:
    """One score, which is above 0 for the passages that belong with the examples.

    Kernel ridge regression on the answers and a random background ranks the passages. The rule then takes as
    many as lie nearer to the examples than to their own topic, but none that scores far below the examples.
    `topics` has each passage's, or −1, and `scores` applies a rule to all the points.
    """
    background = sampled(np.setdiff1d(among, np.r_[yes, no]), _BACKGROUND)
    support = np.r_[yes, no, background].astype(int)
    kernel = np.exp(_SHARPNESS * (points.at(support).dot(points.at(support)).astype(float) - 1))
    penalties = np.repeat(_PENALTIES, [len(yes) + len(no), len(background)])
    inverse = np.linalg.inv(kernel + np.diag(penalties))
    weights = inverse[:, : len(yes)].sum(1)
    held_out = 1 - (weights / inverse.diagonal())[: len(yes)].mean()  # an example's score, were it unseen
    rule = Rule(support.tolist(), weights[:, None].tolist(), [0.0], _SHARPNESS)

    centre, counted = points.at(yes).combined(np.ones((1, len(yes)))), points.at(among)
    cosines = counted.dot(centre)[:, 0] / np.sqrt(max(centre.squares()[0], 1e-9))
    nearer = (cosines > _AS_NEAR * own_cosines(counted, topics[among])).sum()
    ranked = np.sort(scores(rule)[among, 0])[::-1]
    by_nearness = min(ranked[max(nearer - 1, 0) : nearer + 1].mean(), _PLAIN_YES)
    return rule._replace(offsets=[-float(max(by_nearness, _LIKE_AN_EXAMPLE * held_out))])


def own_cosines(points: PassagePoints, topics: np.ndarray) -> np.ndarray:
    """Each point's cosine with the other points of its topic. One with no topic gets the middle one."""
    sums = topic_sums(points, topics + 1)
    own, dots = points.squares(), points.dot(sums)[np.arange(len(topics)), topics + 1]
    cosines = (dots - own) / np.sqrt(np.maximum(sums.squares()[topics + 1] - 2 * dots + own, 1e-6))
    return np.where(topics < 0, np.median(cosines[topics >= 0]) if (topics >= 0).any() else 1, cosines)


def topic_sums(points: PassagePoints, topics: np.ndarray) -> PassagePoints:
    return points.combined(sp.csr_matrix((np.ones(len(topics)), (topics, np.arange(len(topics))))))


def have_something_in_common(points: PassagePoints, among: np.ndarray, examples: np.ndarray) -> bool:
    """Whether they are more alike than four in five random sets of as many passages are."""
    others, rng = sampled(among, _BACKGROUND), np.random.default_rng(0)
    if not 1 < len(examples) <= len(others) / 4:
        return True
    pairs, gram = np.triu_indices(len(examples), 1), points.at(others).dot(points.at(others))
    draws = (rng.choice(len(others), len(examples), replace=False) for _ in range(200))
    by_chance = np.quantile([gram[np.ix_(draw, draw)][pairs].mean() for draw in draws], 0.8)
    return bool(points.at(examples).dot(points.at(examples))[pairs].mean() > by_chance)


def sampled(places: np.ndarray, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(places)[:most])
