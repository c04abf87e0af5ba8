import numpy as np
import pandas as pd
import pytest

from lightning_topics.analysis.categories.random_sample import why_not_random

ROWS = np.arange(3000)
RNG = np.random.default_rng(0)
TOPICS = RNG.zipf(1.5, len(ROWS)) % 25
REGION = pd.Series(RNG.choice(["north", "south", "isles", None], len(ROWS), p=[0.6, 0.37, 0.01, 0.02]))
LENGTHS = RNG.poisson(20, len(ROWS))
BY_TOPIC = np.argsort(TOPICS, kind="stable")  # the default orders ties by the processor


def reason(coded, order=ROWS, waves=None):
    return why_not_random(coded, np.eye(25)[TOPICS[order]], {"region": REGION[order]}, LENGTHS[order], waves)


@pytest.mark.parametrize("size", [1, 20, 300, 2900, 3000])
def test_random_samples_pass_even_from_a_sorted_file(size):
    rng = np.random.default_rng(size)
    assert not any(reason(rng.permutation(ROWS) < size, BY_TOPIC) for _ in range(60))


def test_every_tenth_row_and_the_top_of_a_shuffled_file_pass():
    assert reason(ROWS % 10 == 0, BY_TOPIC) == reason(ROWS < 300) == ""


@pytest.mark.parametrize(
    ("coded", "order", "said"),
    [
        (ROWS < 300, BY_TOPIC, "their topics"),
        ((REGION == "north") & (ROWS % 40 == 0), ROWS, "'region'"),
        ((LENGTHS < 18) & (ROWS % 9 == 0), ROWS, "their length"),
        (ROWS < 100, np.r_[:1500, 1500 + np.argsort(TOPICS[1500:], kind="stable")], "order is not random"),
    ],
)
def test_a_plainly_chosen_sample_is_refused_with_its_cause(coded, order, said):
    found = reason(coded, order)
    assert said in found
    assert "north" not in found


def test_waves_may_be_sampled_at_their_own_rates():
    rng = np.random.default_rng(0)
    waves = ROWS // 1000
    coded = rng.random(len(ROWS)) < np.array([0.3, 0.05, 0])[waves]
    assert reason(coded, BY_TOPIC)
    assert not reason(coded, BY_TOPIC, waves)
