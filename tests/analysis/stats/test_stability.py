from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import jaccard_score
from sklearn.metrics.pairwise import cosine_similarity

from lightning_topics.analysis.stats.stability import (
    Judged,
    match_topics,
    resampled,
    size_range,
    stability_table,
)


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
    scores, main = np.eye(4)[:3], np.arange(3)
    refits = [Judged(scores[::-1], main[::-1]), Judged(np.eye(4)[[1, 3, 0]], np.array([2, 0, 1]))]
    table = stability_table(Judged(scores, main), refits, list("abcd"))
    assert table.groupby("topic").returned.sum().tolist() == [2, 2, 1]
    assert table.words.str[0].tolist() == list("abcabd")


def test_the_same_words_on_other_texts_are_no_return_and_give_no_size():
    def fit(size):
        return Judged(np.eye(2), (np.arange(1000) >= size).astype(int))

    table = stability_table(fit(304), [fit(132), fit(248)], list("ab"))
    assert table.query("topic == 0").returned.tolist() == [False, True]
    assert size_range(table, pd.Series([304, 696])).to_numpy().tolist() == [[248, 304], [696, 868]]


def test_two_topics_that_a_refit_joins_both_have_the_joined_one_as_their_nearest():
    fit = Judged(np.eye(3)[:2], np.array([0, 0, 1, 1, -1]))
    refit = Judged(np.array([[0, 0, 1.0], [1, 1, 0]]), np.array([1, 1, 1, 1, 0]))
    table = stability_table(fit, [refit], list("abc"))
    assert table.words.str[0].tolist() == ["a", "a"]
    assert not table.returned.any()


@given(st.integers(0, 1000))
def test_the_overlap_is_jaccards(seed):
    first, second = np.random.default_rng(seed).integers(-1, 3, (2, 40))
    table = stability_table(Judged(np.eye(3), first), [Judged(np.eye(3), second)], list("abc"))
    expected = jaccard_score(first, second, labels=range(3), average=None, zero_division=0)
    np.testing.assert_allclose(table.overlap, expected)


def test_one_word_does_not_decide_a_return():
    scores = np.array([[10.0, *[1] * 20, *[0] * 20]])
    without_its_first_word, only_its_first_word = np.array(
        [[[0.0, *[1] * 20, *[0] * 20]], [[10, *[0] * 20, *[1] * 20]]]
    )
    fit, *refits = (
        Judged(one, np.array([0])) for one in (scores, without_its_first_word, only_its_first_word)
    )
    table = stability_table(fit, refits, list(map(str, range(41))))
    assert table.returned.tolist() == [True, False]


def test_a_refit_takes_four_fifths_of_the_documents_whole():
    documents = np.repeat(np.arange(20), 3)
    taken = documents[resampled(documents, 1)]
    assert np.unique(taken, return_counts=True)[1].tolist() == [3] * 16
    assert set(taken) != set(documents[resampled(documents, 2)])
