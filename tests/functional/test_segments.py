from itertools import pairwise, product

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.functional.segments import coherence, subject_runs
from tests.corpora import planted_counts


@given(seed=st.integers(0, 10_000), cost=st.sampled_from([0.02, 0.1, 0.4]))
def test_the_runs_are_those_of_the_best_of_all_paths(seed, cost):
    rng = np.random.default_rng(seed)
    owners = np.repeat(range(4), rng.integers(1, 6, 4))
    affinities, words = rng.random((len(owners), 3)), rng.integers(1, 9, len(owners))
    opens = []
    for text in range(4):
        scores, price = (
            (affinities * np.sqrt(words)[:, None])[owners == text],
            cost * words[owners == text].sum() ** 0.5,
        )
        best = max(
            product(range(3), repeat=len(scores)),
            key=lambda path: scores[range(len(path)), path].sum() - price * np.count_nonzero(np.diff(path)),
        )
        opens += [True, *(first != second for first, second in pairwise(best))]
    assert subject_runs(affinities, words, owners, cost).tolist() == (np.cumsum(opens) - 1).tolist()


@pytest.mark.parametrize("mixed", [False, True])
def test_a_corpus_is_mixed_where_a_texts_sentences_are_unrelated(mixed):
    rows = (
        np.random.default_rng(0).permutation(400) if mixed else np.argsort(np.arange(400) % 4, kind="stable")
    )
    assert (
        coherence(sp.csr_matrix(planted_counts(400, 6)[rows], dtype=float), np.arange(400) // 2) < 1 / 3
    ) == mixed
