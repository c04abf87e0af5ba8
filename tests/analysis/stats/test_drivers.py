import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests

from lightning_topics.analysis.stats.drivers import Rated, driver_effects, mean_outcomes


def sample(seed, rows=400, people=None):
    rng = np.random.default_rng(seed)
    age = rng.normal(size=rows)
    raised = rng.random((rows, 3)) < 0.25 + 0.1 * np.sign(age)[:, None]
    clusters, noise = None, rng.normal(0, 0.5, rows)
    if people:
        clusters = np.arange(rows) % people
        raised[:, 0] = (rng.random(people) < 0.4)[clusters]
        noise += rng.normal(0, 0.5, people)[clusters]
    outcomes = 4 + raised @ [-1, 0.5, 0] + age + noise
    return raised, Rated(outcomes, np.column_stack([np.ones(rows), age]), clusters, rng.uniform(0.3, 3, rows))


def test_estimates_are_weighted_least_squares():
    raised, rated = sample(0)
    table = driver_effects(raised, rated)
    fit = sm.WLS(rated.outcomes, np.hstack([raised, rated.held]), rated.weights).fit(cov_type="HC2")
    np.testing.assert_allclose(table.estimate, fit.params[:3])
    np.testing.assert_allclose((table.high - table.low) / 2, 1.97 * fit.bse[:3], rtol=0.12)
    np.testing.assert_allclose(table.impact, np.average(raised, 0, rated.weights) * fit.params[:3])
    np.testing.assert_allclose(table.p_adjusted, multipletests(table.p_value, method="holm")[1])


def test_intervals_cover_the_truth_only_if_they_are_clustered():
    def covered(clustered):
        samples = (sample(seed, 300, people=30) for seed in range(60))
        tables = (
            driver_effects(raised, own if clustered else own._replace(clusters=None))
            for raised, own in samples
        )
        return np.mean([table.low[0] < -1 < table.high[0] for table in tables])

    assert covered(False) < 0.8 < 0.88 < covered(True)


def test_what_cannot_be_estimated_says_why_and_spoils_nothing():
    raised, rated = sample(1, people=20)
    rows = np.arange(len(raised))
    odd = np.column_stack([raised, raised[:, 2], rows < 9, rows < 0, rated.clusters == 3])
    table = driver_effects(odd, rated)
    assert table.estimate.notna().tolist() == [True, True] + [False] * 5
    assert [reason.split()[-1] for reason in table.no_estimate[2:]] == [
        "others",
        "others",
        "it",
        "it",
        "sources",
    ]
    assert table.low[1] < 0.5 < table.high[1]
    for few in rated._replace(outcomes=0 * rated.outcomes), Rated(*(part[:0] for part in rated)):
        assert driver_effects(raised[: len(few.outcomes)], few).estimate.isna().all()


def test_mean_outcomes_and_promoters():
    scores, weights = np.array([10, 9, 8, 7, 6, 0, np.nan] * 3), np.array([3.0, 1, 1, 1, 1, 1, 9] * 3)
    chosen = np.column_stack([scores != -1, scores == 0, scores == -1])
    table = mean_outcomes(scores, chosen, weights, None, nps=True)
    assert table.outcome[:2].tolist() == pytest.approx([60 / 8, 0])
    assert table.nps[:2].tolist() == pytest.approx([100 * (4 - 2) / 8, -100])
    assert table.outcome_low[0] < 7.5 < table.outcome_high[0] <= 10
    assert table.outcome_low[1:].isna().all() and np.isnan(table.outcome[2])
