"""Scores written out from their definitions."""

import math
from itertools import combinations

import numpy as np


def npmi_by_sets(top_words, counts, unseen=0.0):
    """Each topic's NPMI, from the sets of documents that hold each word."""
    size = len(counts)

    def pair_score(first, second):
        a, b = (set(np.flatnonzero(counts[:, word] > 0)) for word in (first, second))
        joint = len(a & b) / size
        if joint in (0, 1):
            return 1.0 if joint else unseen
        return math.log(joint / (len(a) / size * len(b) / size)) / -math.log(joint)

    return np.array([np.mean([pair_score(*pair) for pair in combinations(words, 2)]) for words in top_words])
