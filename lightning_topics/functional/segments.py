"""Where a text changes its subject, and whether a corpus's texts often do."""

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from lightning_topics.functional.word_statistics import word_statistics
from lightning_topics.functional.word_vectors import singular_vectors

# Chance differences between sentences add up in a longer text, so a switch costs more, up to this many words.
_LONG_TEXT = 150
_FEWEST_TEXTS, _MOST_TEXTS, _MOST_DRAWS = 20, 3_000, 6
_ONE_SUBJECT = 0.4  # far pieces so alike have one, even if the halves of a stock clause are more alike still
_LEAST_LIKENESS = 0.1  # the halves of "the staff were great" have none, and would make any ratio


def subject_runs(affinities: np.ndarray, words: np.ndarray, owners: np.ndarray, cost: float) -> np.ndarray:
    """(sentences,) the number of each one's run, along the best path of topics through its text (Viterbi).

    A path earns affinity · √words for each sentence, and pays cost · √(the text's words) for each switch.

    Args:
        affinities: (sentences, topics).
        words: (sentences,) known words.
        owners: (sentences,) their texts, in order.
    """
    sizes = np.bincount(owners)
    order = np.argsort(-sizes, kind="stable")  # so that the texts that reach a position are a prefix
    starts = (sizes.cumsum() - sizes)[order]
    costs = cost * np.sqrt(np.bincount(owners, words).clip(1, _LONG_TEXT))[order]
    reaching = np.searchsorted(-sizes[order], -np.arange(sizes.max(initial=0)))
    scores = affinities * np.sqrt(words.clip(min=1))[:, None].astype(np.float64)
    for position, texts in enumerate(reaching[1:], 1):
        rows = starts[:texts] + position
        before = scores[rows - 1]
        scores[rows] += np.maximum(before, (before.max(1) - costs[:texts])[:, None])
    path, best = scores.argmax(1), scores.max(1)
    opens = np.diff(owners, prepend=-1) > 0
    for position in range(len(reaching) - 1, 0, -1):
        rows = starts[: reaching[position]] + position
        opens[rows] = scores[rows - 1, path[rows]] < best[rows - 1] - costs[: len(rows)]
        path[rows - 1] = np.where(opens[rows], path[rows - 1], path[rows])
    return opens.cumsum() - 1


def coherence(counts: sp.csr_matrix, owners: np.ndarray) -> float:
    """How alike the far pieces of a text are, as a part of the likeness between the halves of one piece.

    It is about a half for real texts on one subject, and under a fifth where unrelated ones were joined. It
    is 1 where too few texts have several pieces to tell. `counts` is (pieces, words).
    """
    usable = counts.getnnz(axis=1) > 1
    sizes = np.bincount(owners, usable)
    if (sizes > 1).sum() < max(_FEWEST_TEXTS, 0.05 * (sizes > 0).sum()):
        return 1.0
    rng = np.random.default_rng(0)
    usable &= rng.permutation(len(sizes))[owners] < _MOST_TEXTS
    counts, owners = counts[usable], owners[usable]
    weighted = counts.log1p().multiply(word_statistics([counts], counts.shape[1]).idf).tocsr()
    draws, likeness = np.clip(_MOST_TEXTS // len(sizes), 1, _MOST_DRAWS), np.zeros(2)
    for _ in range(draws):  # one draw of few texts is noisy
        folds = rng.permutation(len(sizes))[owners] % 2 == 0
        likeness += sum(_likeness(weighted, owners, tested, rng) for tested in (folds, ~folds))
    near, far = likeness / (draws * (np.bincount(owners) > 1).sum())
    return 1.0 if far > _ONE_SUBJECT else float(far / max(near, _LEAST_LIKENESS))


def summing(groups: np.ndarray, weights: np.ndarray | None = None) -> sp.csr_matrix:
    """The (groups, rows) matrix that adds up the rows of each group. Groups are numbered in order."""
    values = np.ones(len(groups), np.float32) if weights is None else weights.astype(np.float32)
    ends = np.concatenate([[0], np.bincount(groups).cumsum()])
    return sp.csr_matrix((values, np.arange(len(groups)), ends), (len(ends) - 1, len(groups)))


def _likeness(
    weighted: sp.csr_matrix, owners: np.ndarray, tested: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The cosines of a sentence's half to its other half, and to a far sentence's, summed over texts.

    The space comes from the texts that are not `tested`, since it would hold their own chance pairs.
    The direction in which their far sentences agree most may be their mood, which one word of a sentence
    tells. So it counts no more for the far sentence than for the other half.
    """
    if tested.all() or not tested.any():
        return np.zeros(2)
    texts, words = summing(owners[~tested]) @ weighted[~tested], weighted.shape[1]
    # A text that was not drawn has an empty row. Past as many rows as words, those change nothing in the SVD.
    needed = np.argsort(texts.getnnz(axis=1) == 0, kind="stable")[: max(words, _MOST_TEXTS)]
    space = singular_vectors(texts[np.sort(needed)], min(32, words // 8 + 2), 0)
    points, (far, weights) = _directions(weighted[~tested] @ space), _far(owners[~tested])
    agreement = (points.T * weights) @ points[far]
    space = space @ np.linalg.eigh(agreement + agreement.T)[1]
    weighted, (far, weights) = weighted[tested], _far(owners[tested])
    rows = np.repeat(np.arange(len(far)), np.diff(weighted.indptr))
    side = np.argsort(rows + rng.random(len(rows))).argsort() % 2
    first, second = (
        _directions(
            sp.csr_matrix((weighted.data * kept, weighted.indices, weighted.indptr), weighted.shape) @ space
        )
        for kept in (side, 1 - side)
    )
    own, other = weights @ (first * second), weights @ (first * second[far])
    return np.array([own.sum(), other[:-1].sum() + min(own[-1], other[-1])])


def _far(owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(sentences,) the one that is half a text away, and weights that add up to 1 in a text of several."""
    sizes, starts = np.bincount(owners)[owners], np.searchsorted(owners, owners)
    return starts + (np.arange(len(owners)) - starts + sizes // 2) % sizes, (sizes > 1) / sizes


def _directions(points: np.ndarray) -> np.ndarray:
    points = normalize(points)
    return normalize(points - points.mean(0))
