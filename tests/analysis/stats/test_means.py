"""Weighted figures, against a survey package and against what weights must mean."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.regression.linear_model import WLS

from lightning_topics.analysis.stats.design import plan_effects
from lightning_topics.analysis.stats.means import cell_means
from lightning_topics.analysis.stats.regression import clustered_regression
from lightning_topics.analysis.stats.trends import shares_by_group, shares_over_time, shares_overall
from lightning_topics.tables.dates import parse_dates
from lightning_topics.tables.time_bins import bin_dates
from tests.analysis.effects import estimate_effects
from tests.analysis.posts import posts

TABLE = posts()
SHARES = pd.DataFrame(np.random.default_rng(0).dirichlet(np.full(3, 0.5), len(TABLE)))


def figures(rows, weights):
    table, shares = TABLE.iloc[rows].reset_index(), SHARES.iloc[rows].reset_index(drop=True)
    given = table.author, weights, shares > 0.3
    design = plan_effects(table[["party", "age"]], table.author, weights=weights)
    return [
        shares_overall(shares, *given),
        shares_by_group(shares, table.party, *given),
        shares_over_time(shares, bin_dates(parse_dates(table.year)), table.party, *given),
        estimate_effects(shares, design),
    ]


@pytest.mark.parametrize("weight", [1, 0.37, 1e200])
def test_equal_weights_change_nothing(weight):
    weighted = figures(TABLE.index, np.full(len(TABLE), weight))
    for found, expected in zip(weighted, figures(TABLE.index, None), strict=True):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


@settings(max_examples=3, deadline=None)
@given(st.integers(0, 999))
def test_whole_weights_give_the_figures_of_repeated_rows(seed):
    weights = np.random.default_rng(seed).integers(4, size=len(TABLE))
    repeated = figures(TABLE.index.repeat(weights), None)
    for found, expected in zip(figures(TABLE.index, weights), repeated, strict=True):
        columns = found.columns.intersection(["share", "mentions", "estimate"])
        np.testing.assert_allclose(found[columns], expected[columns], atol=1e-12)


def test_a_row_of_no_weight_is_no_row():
    weights = np.random.default_rng(0).integers(3, size=len(TABLE))
    kept = figures(np.flatnonzero(weights), weights[weights > 0])
    for found, expected in zip(figures(TABLE.index, weights), kept, strict=True):
        pd.testing.assert_frame_equal(found, expected)


def test_the_bases():
    table = shares_by_group(SHARES[:5], pd.Series(list("aaabb")), weights=[1, 1, 4, 0, 0])
    assert table[["documents", "effective"]][:2].to_numpy().tolist() == [[3, 2], [0, 0]]
    assert table.share.isna().tolist() == [False, True] * 3


@pytest.mark.parametrize("clustered", [False, True])
def test_means_and_errors_are_those_of_samplics(clustered):
    with warnings.catch_warnings(action="ignore"):
        samplics = pytest.importorskip("samplics")
    rng = np.random.default_rng(0)
    clusters = rng.integers(300, size=1500)
    cells, weights = clusters % 2, rng.lognormal(0, 0.6, 1500)
    values = rng.beta(1 + clusters % 5, 4)
    found = cell_means(values[:, None], cells, 2, weights, clusters if clustered else None, 2)
    expected = samplics.TaylorEstimator(samplics.PopParam.mean)
    expected.estimate(values, weights, psu=clusters if clustered else None, domain=cells)
    np.testing.assert_allclose(found.means[:, 0], list(expected.point_est.values()))
    np.testing.assert_allclose(np.sqrt(found.variances[:, 0]), list(expected.stderror.values()), rtol=0.01)


@given(st.integers(0, 999))
def test_a_cell_is_a_regression_on_a_constant(seed):
    rng = np.random.default_rng(seed)
    values, weights, clusters = rng.random((30, 2)), rng.lognormal(size=30), rng.integers(8, size=30)
    clusters = pd.factorize(clusters)[0]
    found = cell_means(values, np.zeros(30, int), 1, weights, clusters, 2)
    fit = clustered_regression(np.ones((30, 1)), values, clusters, weights=weights)
    np.testing.assert_allclose([found.means, np.sqrt(found.variances)], [fit.estimates, fit.errors])
    np.testing.assert_allclose(found.freedom, fit.freedom)


def test_weighted_effects_are_weighted_least_squares():
    rng = np.random.default_rng(0)
    design, weights = np.column_stack([np.ones(600), rng.random(600)]), rng.lognormal(0, 0.5, 600)
    values, clusters = rng.random(600) * design[:, 1], np.arange(600) // 2
    fit = clustered_regression(design, values[:, None], clusters, weights=weights)
    expected = WLS(values, design, weights).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    np.testing.assert_allclose(fit.estimates[:, 0], expected.params)
    np.testing.assert_allclose(fit.errors[:, 0], expected.bse, rtol=0.01)
    plain = clustered_regression(design, values[:, None], clusters)
    np.testing.assert_allclose(plain.pooled[:, 0], WLS(values, design).fit().bse)


@pytest.mark.parametrize("hits", [0, 1, 12, 200, 400])
def test_zeros_and_ones_get_wilsons_interval(hits):
    groups = pd.Series(np.repeat(["a", "b"], 400))
    shares = pd.DataFrame(np.concatenate([np.arange(400) < hits, np.arange(400) < 40]).astype(float))
    found = shares_by_group(shares, groups).loc[0, ["low", "high"]].tolist()
    assert found == pytest.approx(stats.binomtest(hits, 400).proportion_ci(method="wilson"), abs=3e-4)
