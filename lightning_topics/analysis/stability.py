"""Whether a topic comes back when the model is fitted again to other documents."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

SAMPLE_FRACTION = 0.8
# At about this similarity, two topics have half of their twenty leading words in common.
RETURNS_AT = 0.75
COLUMNS = ["topic", "refit", "similarity", "returned", "words"]


def resampled(documents: np.ndarray, seed: int) -> np.ndarray:
    """Positions of the passages of a random 80% of `documents`. A document's passages stay together."""
    distinct = np.unique(documents)
    chosen = np.random.default_rng(seed).choice(
        distinct, int(np.ceil(SAMPLE_FRACTION * len(distinct))), replace=False
    )
    return np.flatnonzero(np.isin(documents, chosen))


def match_topics(scores: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair two fits' (topics, words) relevance scores one to one: each topic's partner, and their cosine.

    Only positive scores count, which are those of the words that a topic makes more likely. Their
    roots are compared: otherwise the first word or two would settle the matter alone.
    """
    first, second = np.sqrt(np.maximum(scores, 0)), np.sqrt(np.maximum(others, 0))
    norms = np.outer(np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1))
    cosines = first @ second.T / np.maximum(norms, 1e-30)
    topics, partners = linear_sum_assignment(cosines, maximize=True)
    return partners, cosines[topics, partners]


def stability_table(
    scores: np.ndarray, refits: Sequence[np.ndarray], vocabulary: Sequence[str]
) -> pd.DataFrame:
    """For each refit and topic: its partner's `similarity` and `words`, and whether it `returned`."""
    rows = [
        (topic, number, float(cosine), bool(cosine >= RETURNS_AT), leading_words(refit[partner], vocabulary))
        for number, refit in enumerate(refits, start=1)
        for topic, (partner, cosine) in enumerate(zip(*match_topics(scores, refit), strict=True))
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def leading_words(scores: np.ndarray, vocabulary: Sequence[str], n: int = 10) -> list[str]:
    """One topic's best words."""
    return [vocabulary[word] for word in np.argsort(-scores, kind="stable")[:n]]
