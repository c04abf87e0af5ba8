import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg
from statsmodels.regression.linear_model import OLS

from lightning_topics.analysis.stats.regression import clustered_regression, pivotal_clusters


def sample(seed, rows=40):
    rng = np.random.default_rng(seed)
    clusters = rng.permutation(np.concatenate([np.arange(8), rng.integers(8, size=rows - 8)]))
    design = np.column_stack([np.ones(rows), rng.normal(size=rows), clusters % 2])
    return design, rng.random((rows, 3)), clusters


@given(st.integers(0, 10_000))
def test_it_equals_bell_and_mccaffreys_formulas_written_out(seed):
    design, outcomes, clusters = sample(seed)
    bread = linalg.inv(design.T @ design)
    annihilator = np.eye(len(design)) - design @ bread @ design.T
    contrasts = np.vstack([np.eye(3), [0, 1, -1], np.random.default_rng(seed).normal(size=3)])
    fit = clustered_regression(design, outcomes, clusters, contrasts)
    for term, contrast in enumerate(contrasts):
        columns = np.column_stack(
            [
                annihilator[:, own]
                @ linalg.fractional_matrix_power(annihilator[np.ix_(own, own)], -0.5).real
                @ design[own]
                @ bread
                @ contrast
                for own in (np.flatnonzero(clusters == cluster) for cluster in range(8))
            ]
        )
        values = linalg.eigvalsh(columns.T @ columns)
        np.testing.assert_allclose(fit.errors[term], linalg.norm(columns.T @ outcomes, axis=0), rtol=1e-6)
        assert fit.freedom[term] == pytest.approx(values.sum() ** 2 / (values**2).sum())


def test_one_row_a_cluster_is_statsmodels_hc2():
    design, outcomes, _ = sample(1)
    fit = clustered_regression(design, outcomes, np.arange(len(design)))
    expected = OLS(outcomes[:, 2], design).fit(cov_type="HC2")
    np.testing.assert_allclose(fit.estimates[:, 2], expected.params)
    np.testing.assert_allclose(fit.errors[:, 2], expected.bse)


def test_a_term_that_one_cluster_fits_exactly_has_no_error():
    design, outcomes, clusters = sample(2)
    fit = clustered_regression(np.column_stack([design, clusters == 3]), outcomes, clusters)
    assert np.isnan(fit.errors[3]).all()
    assert np.isfinite(fit.errors[:3]).all()


def test_a_pivotal_cluster_is_one_whose_removal_leaves_the_contrast_without_an_estimate():
    design, _, clusters = sample(3)
    design = np.column_stack([design, clusters == 3, clusters == 4])
    contrasts = np.vstack([np.eye(5), [0, 0, 0, 1, -1]])
    found = pivotal_clusters(design, clusters, contrasts)
    for contrast, pivotal in zip(contrasts, found, strict=True):
        lost = [
            np.abs(contrast @ linalg.null_space(design[clusters != one])).sum() > 1e-6 for one in range(8)
        ]
        assert pivotal.tolist() == np.flatnonzero(lost).tolist()
    assert found[-1].tolist() == [3, 4]


def test_the_freedom_of_a_pair_among_many_rows_is_that_of_the_formula():
    rng = np.random.default_rng(0)
    levels = rng.choice(4, 1_200, p=[0.5, 0.47, 0.02, 0.01])
    design = np.column_stack([np.eye(4)[levels], rng.normal(size=len(levels))])
    contrast = np.array([0, 0, 1, -1, 0])
    fit = clustered_regression(design, design[:, 4:] ** 2, np.arange(len(design)), contrast[None])
    annihilator = np.eye(len(design)) - design @ linalg.pinv(design)
    weights = contrast @ linalg.pinv(design) / np.sqrt(annihilator.diagonal())
    matrix = annihilator * np.outer(weights, weights)
    assert fit.freedom[0] == pytest.approx(matrix.trace() ** 2 / np.square(matrix).sum(), rel=1e-4)
