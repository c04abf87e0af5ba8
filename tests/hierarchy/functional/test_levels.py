from pathlib import Path
from runpy import run_path

import torch
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.hierarchy.functional.agreement import agreement, topic_cosines
from lightning_topics.hierarchy.functional.levels import Level, arranged


def rand(*shape):
    return torch.rand(*shape, dtype=torch.float64)


@given(seed=st.integers(0, 1000), modes=st.integers(3, 4))
def test_arranging_undoes_any_shuffle_of_a_modes_columns(seed, modes):
    torch.manual_seed(seed)
    factors = [rand(6, 4) for _ in range(modes)]
    mixing = [torch.eye(4) + 0.05 * rand(4, 4) for _ in range(modes)]
    orders = [torch.randperm(4) for _ in range(modes)]
    shuffled = Level(
        [factor[:, order] for factor, order in zip(factors, orders, strict=True)],
        [matrix[order] for matrix, order in zip(mixing, orders, strict=True)],
        [],
    )
    (expected,), (found,) = arranged([Level(factors, mixing, [])], 2), arranged([shuffled], 2)
    torch.testing.assert_close(found.factors, expected.factors)
    torch.testing.assert_close(found.dense(), shuffled.dense())
    assert (found.profiles(2)[2].sum(0).diff() <= 0).all()


def test_profiles_are_the_margins_of_each_topics_part():
    level = Level([rand(size, 2) for size in (3, 4, 5)], [rand(2, 6) for _ in range(3)], [])
    parts = torch.einsum("abt,ia,jb,kt->ijkt", level.core(), *level.factors)
    torch.testing.assert_close(level.profiles(2), [parts.sum((1, 2)), parts.sum((0, 2)), parts.sum((0, 1))])


def test_only_matched_children_expose_a_wrong_grouping():
    topic_loss = run_path(Path(__file__).parents[3] / "benchmarks/hierarchy/topic_loss.py")["topic_loss"]
    weights = torch.tensor([[0.0, 1], [1, 0], [0, 1], [1, 0]])
    assert topic_loss(weights, [0, 0, 1, 1]) == 0
    assert topic_loss(weights, [0, 0, 1, 1], torch.arange(4)) == 0.5
    assert topic_loss(weights, [0, 0, 1, 1], torch.tensor([0, 2, 1, 3])) == 0
    assert topic_loss(torch.tensor([[0.75, 0.25], [0.0, 1.0]]), [0, 1]) == 0.125


def test_topics_are_matched_to_the_truth():
    truth, order = [rand(8, 4) for _ in range(3)], torch.tensor([2, 0, 3, 1])
    shuffled = [3 * factor[:, order] for factor in truth]
    assert order[topic_cosines(shuffled, truth).argmax(1)].tolist() == [0, 1, 2, 3]
    assert agreement(shuffled, truth) > 0.9999 > agreement([truth[0], *shuffled[1:]], truth)
