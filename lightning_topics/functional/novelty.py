"""New subjects: groups of new rows with almost no old row among them."""

import numpy as np
from sklearn.preprocessing import normalize

from lightning_topics.functional.vectors import nearest_neighbours

# A new subject's rows are new this many times as often, in odds, as rows in general. An old subject that
# has only doubled or trebled gives no evidence for that.
_LIFT = 30.0
_EVIDENCE = 1.0  # the log likelihood ratio that a group needs, beyond log(new rows) for the search
_FEWEST, _MOST_GROUPS = 8, 8
_NEIGHBOURS, _TRIES = 12, 20
_FRINGE, _AROUND = 40, 150  # rows past a ball: those that may still be the subject's, and those after
_SAME_SUBJECT = 0.5  # the cosine between two groups' centres


def new_groups(points: np.ndarray, new: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The positions of each new subject's rows, from (rows, width) directions and which rows are `new`.

    A group starts at a row whose neighbours are new. It is the ball around its centre that best tells a new
    subject from chance, and its centre then moves to its new rows.
    """
    if min(new.sum(), (~new).sum()) < _FEWEST:
        return []
    evidence = _evidence(new, new.mean())
    near = nearest_neighbours(points.__getitem__, len(points), _NEIGHBOURS, rng)
    promise = np.where(new, new[near].mean(1)[near].mean(1), -1)
    groups, free = list[np.ndarray](), np.ones(len(new), bool)
    for _ in range(_TRIES):
        if promise[start := promise.argmax()] < 0 or len(groups) == _MOST_GROUPS:
            break
        members = np.append(near[start][new[near[start]]], start)
        promise[members] = -1
        for _ in range(4):
            order = np.argsort(-_cosines(points, members), kind="stable")
            order = order[free[order] | ~new[order]]
            totals = evidence[order].cumsum()
            ball = order[: totals.argmax() + 1]
            members = ball[new[ball]] if new[ball].any() else members
        promise[members] = -1
        # Inside an old subject that has grown, rows are new more often all around the ball too.
        around = new[order[len(ball) + _FRINGE : len(ball) + _FRINGE + _AROUND]]
        total = _evidence(new[ball], max(around.sum() / (len(around) + 1), new.mean())).sum()
        if total >= _EVIDENCE + np.log(new.sum()) and len(members) >= _FEWEST:
            free[members] = False
            _join(groups, members, points)
    return groups


def _evidence(new: np.ndarray, rate: float) -> np.ndarray:
    """Each row's log likelihood ratio for a new subject, where other rows are new at this rate."""
    lifted = _LIFT * rate / (1 - rate + _LIFT * rate)
    return np.log(np.where(new, lifted / rate, (1 - lifted) / (1 - rate)))


def _cosines(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    """To the members' centre, with each left out of it, or any few rows would draw their own ball."""
    total = points[members].sum(0)
    cosines = points @ total / np.linalg.norm(total)
    cosines[members] = (points[members] * normalize(total - points[members])).sum(1)
    return cosines


def _join(groups: list[np.ndarray], members: np.ndarray, points: np.ndarray) -> None:
    centres = normalize([points[own].mean(0) for own in (members, *groups)])
    if groups and (cosines := centres[1:] @ centres[0]).max() > _SAME_SUBJECT:
        groups[cosines.argmax()] = np.concatenate([groups[cosines.argmax()], members])
    else:
        groups.append(members)
