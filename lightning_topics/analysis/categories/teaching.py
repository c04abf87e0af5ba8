"""The rows whose codes would teach the model most: each is typical of many that no coded row resembles."""

import heapq

import numpy as np

from lightning_topics.analysis.stats.means import sums

_CANDIDATES = 15  # for each row that is asked for
_ROUNDS = 5


def rows_to_teach(vectors: np.ndarray, taken: np.ndarray, doubts: np.ndarray, count: int) -> np.ndarray:
    """Positions among the rows of `vectors`, the most useful first. The rows must be in random order.

    `taken` are the vectors of the rows that are coded, or soon will be. A row's `doubts` say how much it
    needs a coded neighbour. Each choice adds most to Σ doubt · cosine to the nearest coded row, which is
    greedy facility location; a few rounds of k-means then move it to the middle of the rows that it serves.
    """
    vectors, taken = (
        own / np.maximum(np.linalg.norm(own, axis=1)[:, None], 1e-6) for own in (vectors, taken)
    )
    doubts, count = doubts.astype(np.float32), min(count, len(vectors))
    served = (vectors @ taken.T).max(1, initial=0)
    picks = _greedy(vectors, served, doubts, count)
    centres = vectors[picks]
    for _ in range(_ROUNDS):
        closeness = vectors @ centres.T
        nearest = np.where(closeness.max(1) > served, closeness.argmax(1), count)
        centres = sums(vectors, nearest, count + 1, doubts)[:count]
        centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-12)
    own = nearest[:, None] == np.arange(count)
    middles = np.where(own, closeness, -2).argmax(0)[own.any(0)]
    return np.array(list(dict.fromkeys([*middles, *picks]))[:count], int)


def _greedy(vectors: np.ndarray, served: np.ndarray, doubts: np.ndarray, count: int) -> list[int]:
    alike = vectors[: 500 + _CANDIDATES * count] @ vectors.T
    picks = list[int]()
    # A row's gain only ever falls, so one that still leads with its new gain is the best.
    queue = [(-np.inf, row) for row in range(len(alike))]
    while len(picks) < count:
        row = heapq.heappop(queue)[1]
        gain = float(np.maximum(alike[row] - served, 0) @ doubts)
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, row))
        else:
            picks.append(row)
            served = np.maximum(served, alike[row])
    return picks
