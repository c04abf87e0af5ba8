from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity

from lightning_topics.analysis.stability import match_topics, resampled, stability_table


@given(st.integers(0, 1000))
def test_the_matching_is_the_best_of_all_pairings(seed):
    first, second = np.random.default_rng(seed).normal(size=(2, 4, 12))
    cosines = cosine_similarity(first.clip(0) ** 0.5, second.clip(0) ** 0.5)
    partners, similarity = match_topics(first, second)
    assert sorted(partners) == [0, 1, 2, 3]
    assert similarity.sum() == pytest.approx(
        max(cosines[range(4), order].sum() for order in permutations(range(4)))
    )


def test_a_topic_returns_under_any_number_but_not_when_it_is_gone():
    scores = np.eye(4)[:3]
    table = stability_table(scores, [scores[::-1], np.eye(4)[[1, 3, 0]]], list("abcd"))
    assert table.groupby("topic").returned.sum().tolist() == [2, 2, 1]
    assert table.words.str[0].tolist() == list("abcabd")


def test_one_word_does_not_decide_a_return():
    scores = np.array([[10.0, *[1] * 20, *[0] * 20]])
    without_its_first_word, only_its_first_word = np.array(
        [[[0.0, *[1] * 20, *[0] * 20]], [[10, *[0] * 20, *[1] * 20]]]
    )
    table = stability_table(scores, [without_its_first_word, only_its_first_word], list(map(str, range(41))))
    assert table.returned.tolist() == [True, False]


def test_a_refit_takes_four_fifths_of_the_documents_whole():
    documents = np.repeat(np.arange(20), 3)
    taken = documents[resampled(documents, 1)]
    assert np.unique(taken, return_counts=True)[1].tolist() == [3] * 16
    assert set(taken) != set(documents[resampled(documents, 2)])
