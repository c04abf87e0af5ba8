"""Whether a topic comes back, with its words and its texts, when the model is fitted again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from lightning_topics.text.words.top_words import leading_words

SAMPLE_FRACTION = 0.8
# At about this similarity, two topics have half of their twenty leading words in common.
RETURNS_AT = 0.75
# The overlap of texts that a match must pass. No two topics can then share a match, and a match is between
# half and twice as large as its topic.
SAME_TEXTS = 0.5
STEADY = 0.8  # the fraction of the refits in which a steady topic returns
COLUMNS = ["topic", "refit", "similarity", "returned", "words", "overlap", "size"]

_JUDGED = 10_000


class Judged(NamedTuple):
    word_scores: np.ndarray  # (topics, words) relevance
    main: np.ndarray  # (rows,) the largest topic, or −1, of the same rows in every fit: see `judged`


def judged(rows: int) -> np.ndarray:
    """Positions of the rows that every fit tags, whether or not it was trained on them."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:_JUDGED])


def resampled(documents: np.ndarray, seed: int) -> np.ndarray:
    """Positions of the passages of a random 80% of `documents`. A document's passages stay together."""
    distinct = np.unique(documents)
    chosen = np.random.default_rng(seed).choice(
        distinct, int(np.ceil(SAMPLE_FRACTION * len(distinct))), replace=False
    )
    return np.flatnonzero(np.isin(documents, chosen))


def match_topics(scores: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair two fits' (topics, words) relevance scores one to one: each topic's partner, and their cosine."""
    cosines = _cosines(scores, others)
    topics, partners = linear_sum_assignment(cosines, maximize=True)
    return partners, cosines[topics, partners]


def stability_table(fit: Judged, refits: Sequence[Judged], vocabulary: Sequence[str]) -> pd.DataFrame:
    """For each refit and topic, the refit's nearest topic by words and texts together.

    `similarity` is the cosine of their words, and `words` are the nearest topic's. `overlap` is the part of
    the texts in either that are in both, and `size` the nearest topic's number of texts over this one's.
    A topic `returned` where both the words and the texts are much the same.
    """
    rows, count = [], len(fit.word_scores)
    for number, refit in enumerate(refits, start=1):
        cosines = _cosines(fit.word_scores, refit.word_scores)
        both = np.zeros((count + 1, count + 1))  # the last row and column are for texts with no topic
        np.add.at(both, (fit.main, refit.main), 1)
        own, theirs, both = both.sum(1)[:-1], both.sum(0)[:-1], both[:-1, :-1]
        overlaps = both / np.maximum(own[:, None] + theirs - both, 1)
        same = (cosines >= RETURNS_AT) & (overlaps > SAME_TEXTS)
        for topic, nearest in enumerate((cosines + overlaps + 2 * same).argmax(1)):
            pair, size = (topic, nearest), theirs[nearest] / own[topic] if own[topic] else np.nan
            words = leading_words(refit.word_scores[nearest], vocabulary)
            rows.append((topic, number, cosines[pair], same[pair], words, overlaps[pair], size))
    return pd.DataFrame(rows, columns=COLUMNS)


def size_range(stability: pd.DataFrame, texts: pd.Series) -> pd.DataFrame:
    """The `fewest` and `most` texts that each topic had in the run or a refit, from its `texts` in the run.

    Only the refits where it returned count, since elsewhere the nearest topic is another one. They are
    missing for a topic that never returned, or whose sizes were not recorded.
    """
    sizes = stability["size"].astype(float).where(stability["returned"].eq(True)).groupby(stability["topic"])
    ratios = pd.DataFrame({"fewest": sizes.min().clip(upper=1), "most": sizes.max().clip(lower=1)})
    return ratios.reindex(texts.index).mul(texts, axis=0).round().astype("Int64")


def _cosines(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Only positive scores count, which are those of the words that a topic makes more likely. Their
    roots are compared: otherwise the first word or two would settle the matter alone."""
    first, second = np.sqrt(np.maximum(scores, 0)), np.sqrt(np.maximum(others, 0))
    norms = np.outer(np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1))
    return first @ second.T / np.maximum(norms, 1e-30)
