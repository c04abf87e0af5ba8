import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from lightning_topics.hierarchy.families import close_families, family_count, topic_families


def planted(members=(5, 4, 3), seed=0):
    """Each topic uses common words, its family's ten and its own ten, which weigh most."""
    random, truth = np.random.default_rng(seed), np.repeat(range(len(members)), members)
    shared, own = np.eye(len(members))[truth].repeat(10, 1), np.eye(len(truth)).repeat(10, 1)
    weights = np.hstack([np.full((len(truth), 10), 5), shared, 3 * own]) + 0.01
    weights *= random.uniform(0.5, 1.5, weights.shape)
    return weights / weights.sum(1, keepdims=True), truth


def test_a_topic_that_is_like_no_other_is_left_alone():
    topic_word, _ = planted((3, 1, 3, 1, 1))
    sizes = [2, 2, 2, 9, 1.5, 1.5, 1.5, 7, 5]
    assert close_families(topic_word, sizes, alike=-1)[:4] == [0, 0, 0, 0]
    assert close_families(topic_word, sizes) == [0, 0, 0, 2, 1, 1, 1, 3, 4]


@pytest.mark.parametrize("seed", range(3))
def test_planted_families_come_back_with_the_largest_first(seed):
    topic_word, truth = planted(seed=seed)
    families = topic_families(topic_word, np.array([1, 2, 2.2])[truth], 3, seed)
    np.testing.assert_array_equal(families, np.eye(3)[[2, 0, 1]][truth])


@settings(max_examples=12)
@given(st.integers(1, 9), st.integers(1, 9), st.sampled_from(["random", "equal", "disjoint"]))
def test_every_topic_has_one_family_and_no_family_is_empty(topics, n, kind):
    random, n = np.random.default_rng(topics), min(n, topics)
    topic_word = {
        "random": random.dirichlet(np.ones(12), topics),
        "equal": np.full((topics, 12), 1 / 12),
        "disjoint": np.eye(topics, 12),
    }[kind]
    sizes = np.arange(topics) + (topics == 1)
    families = topic_families(topic_word, sizes, n)
    assert families.shape == (topics, n) and set(families.flat) <= {0, 1}
    assert (families.sum(1) == 1).all() and families.any(0).all()
    assert (np.diff(sizes @ families) <= 0).all()


def test_the_seed_fixes_the_result_and_the_global_generator_is_left_alone():
    topic_word, state = np.random.default_rng(0).dirichlet(np.ones(30), 20), torch.get_rng_state()
    first, second = (topic_families(topic_word, np.ones(20), seed=3) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert first.shape == (20, 5) and torch.equal(torch.get_rng_state(), state)


def test_the_automatic_count_leaves_two_topics_or_more_a_family():
    assert [family_count(topics) for topics in (1, 2, 3, 4, 6, 20, 50)] == [1, 1, 1, 2, 3, 5, 9]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n": 13}, "13 families are more than the 12 topics"),
        ({"n": 0}, "1 or more"),
        ({"n": 2.5}, "whole number"),
        ({"sizes": np.ones(5)}, r"sizes \(topics,\)"),
        ({"sizes": np.full(12, np.nan)}, "sizes must be finite"),
        ({"topic_word": -planted()[0]}, "topic_word must be finite and nonnegative"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        topic_families(**{"topic_word": planted()[0], "sizes": np.ones(12), "n": 3} | change)
