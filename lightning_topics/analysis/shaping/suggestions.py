"""Which topics call for shaping.

One measure serves all three questions. The likeness of two sets of passages is the mean dot product across
them, over the mean within them. It is 1 for two halves of a shuffled set, and 0 for unrelated subjects.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lightning_topics.analysis.shaping.points import PassagePoints
from lightning_topics.analysis.shaping.rules import parting_rule, sampled, topic_sums

_FEWEST = 10  # passages, for a part or a cluster that is worth a topic
_READ = 200  # passages of each topic
_APART = 0.6  # two halves that are less alike call for a split
_ONE = 0.7  # two topics that are more alike call for a merge


class Hint(NamedTuple):
    action: str  # split, merge or add
    topics: list[int]
    sides: list[np.ndarray]  # the passages of each half, of each topic, or of the cluster
    strength: float  # from 0 to 1


def hints(points: PassagePoints, topics: np.ndarray, among: np.ndarray) -> list[Hint]:
    """`topics` has each passage's, or −1, and `among` are the passages that count. The strongest is first."""
    own = {int(topic): among[topics[among] == topic] for topic in np.unique(topics[among])}
    unplaced = own.pop(-1, among[:0])
    own = {topic: sampled(members, _READ) for topic, members in own.items() if len(members) >= _FEWEST}
    if not own:
        return []
    found, (likeness, within) = [], _likeness(points, list(own.values()))
    np.fill_diagonal(likeness, 0)
    nearest = likeness == likeness.max(0)
    for first, second in np.argwhere(np.triu(likeness * nearest * nearest.T) > _ONE):
        pair = [list(own)[first], list(own)[second]]
        found.append(Hint("merge", pair, [own[topic] for topic in pair], min(likeness[first, second], 1)))
    for topic, members in own.items():
        halves = list(_parts(points, members, 2))
        if len(halves) == 2 and (alike := _likeness(points, halves)[0][0, 1]) < _APART:
            found.append(Hint("split", [topic], halves, min(1 - alike, 1)))
    for cluster in _parts(points, sampled(unplaced, 3 * _READ), min(len(unplaced) // (3 * _FEWEST) + 2, 8)):
        # It has to hold together as a usual topic does.
        if (ratio := _likeness(points, [cluster])[1][0] / np.median(within)) > 1:
            found.append(Hint("add", [], [cluster], 1 - 0.5 / ratio))
    return sorted(found, key=lambda hint: -hint.strength)


def _parts(points: PassagePoints, members: np.ndarray, count: int) -> Iterator[np.ndarray]:
    if len(members) >= _FEWEST:
        sides = parting_rule(points, members, count).scores(points, points.at(members)).argmax(1)
        yield from (members[sides == side] for side in range(count) if (sides == side).sum() >= _FEWEST)


def _likeness(points: PassagePoints, sets: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """(sets, sets), and the mean dot product within each."""
    sizes, all_points = np.array([len(one) for one in sets]), points.at(np.concatenate(sets))
    owners = np.repeat(np.arange(len(sets)), sizes)
    sums = topic_sums(all_points, owners)
    totals = sums.dot(sums)
    within = ((totals.diagonal() - np.bincount(owners, all_points.squares())) / (sizes * (sizes - 1))).clip(
        1e-6
    )
    return totals / np.outer(sizes, sizes) / np.sqrt(np.outer(within, within)), within
