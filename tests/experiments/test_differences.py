import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_ind, ttest_rel
from statsmodels.stats.multitest import multipletests

from lightning_topics.analysis.stats.seed_tests import seed_difference
from lightning_topics.experiments.differences import References, differences, summarise
from lightning_topics.experiments.page import markdown

REFERENCES = References("base", "control")


def runs(seeds=5):
    """Seeds differ far more than models do. One variant gains a little, and one has learned nothing."""
    rng = np.random.default_rng(0)
    luck, gains = rng.normal(0.3, 0.03, seeds), {"base": 0, "good": 0.01, "broken": -0.1, "control": -0.1}
    rows = [
        (
            "posts",
            4,
            model,
            seed,
            luck[seed] + gain + rng.normal(0, 0.001),
            rng.normal(900 - 999 * gain),
            seed,
        )
        for model, gain in gains.items()
        for seed in range(seeds)
    ]
    return pd.DataFrame(rows, columns=["corpus", "topics", "model", "seed", "npmi", "perplexity", "seconds"])


@given(st.integers(0, 999), st.integers(2, 9))
def test_both_tests_are_scipys(seed, size):
    first, second = np.random.default_rng(seed).normal(size=(2, size))
    for paired, test in (True, ttest_rel(first, second)), (False, ttest_ind(first, second, equal_var=False)):
        expected = first.mean() - second.mean(), *test.confidence_interval(), test.pvalue
        assert seed_difference(first, second, paired) == pytest.approx(expected)


def test_equal_scores_do_not_differ():
    assert seed_difference([0.1 + 0.2] * 3, [0.3] * 3).p_value > 0.99


def test_pairing_finds_a_gain_that_welchs_test_misses():
    for paired, verdict in (True, "better"), (False, "unclear"):
        found = differences(runs(), REFERENCES._replace(paired=paired)).set_index(
            ["against", "model", "score"]
        )
        assert found.verdict["base", "good", "npmi"] == verdict
        assert found.verdict["base", "broken", "perplexity"] == "worse"


def test_the_correction_covers_every_model_and_score_but_the_time():
    found = differences(runs(), REFERENCES).query("against == 'base' and score != 'seconds'")
    assert len(found) == 4
    np.testing.assert_allclose(found.p_adjusted, multipletests(found.p_value, method="holm")[1])


def test_a_failed_run_takes_its_seed_out_of_the_pairs():
    table = runs()
    found = differences(table.drop(index=6), REFERENCES).iloc[0]
    base, good = np.delete(table.npmi.to_numpy().reshape(4, 5), 1, 1)[:2]
    assert (found.seeds, found.p_value) == (4, pytest.approx(ttest_rel(good, base).pvalue))


@pytest.mark.parametrize(
    ("seeds", "said"),
    [
        (5, ["good beats it.", "broken **does not beat the untrained control** on any score."]),
        (1, ["good cannot be judged from one seed."]),
    ],
)
def test_the_verdict_names_a_model_that_learned_nothing(seeds, said):
    found = differences(runs(seeds), REFERENCES)
    page = markdown(summarise(runs(seeds), found, REFERENCES), found, REFERENCES)
    assert all(sentence in page for sentence in said)
