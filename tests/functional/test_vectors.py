import numpy as np
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, ward

from lightning_topics.functional.vectors import _merged
from lightning_topics.functional.word_vectors import listed_words


@given(seed=st.integers(0, 10_000), n=st.integers(1, 8))
def test_merging_is_wards_rule(seed, n):
    rng = np.random.default_rng(seed)
    centres, sizes = rng.normal(size=(8, 3)), rng.integers(1, 5, 8)
    points = centres.repeat(sizes, 0)
    labels = fcluster(ward(points), n, "maxclust")
    expected = np.array([points[labels == label].mean(0) for label in np.unique(labels)])
    np.testing.assert_allclose(
        np.sort(_merged(centres, sizes.astype(float), n), 0), np.sort(expected, 0), atol=1e-9
    )


def test_the_words_of_long_texts_are_those_that_many_of_them_hold():
    rng, subjects = np.random.default_rng(0), np.arange(80) % 2
    counts = (rng.random((80, 400)) < 0.4).astype(np.float32)
    counts[:, :20] = np.repeat(np.eye(2), 10, 1)[subjects]
    counts[:, 20:30] = 200 * (np.arange(80) < 6)[:, None] * (subjects == 0)[:, None]  # names in three texts
    shares, background = np.eye(2)[subjects], np.log(counts.sum(0) / counts.sum())
    logs = listed_words(sp.csr_matrix(counts), shares, shares, np.zeros((400, 2)))
    top = np.argsort(-np.exp(logs) * (logs - background))[:, :10]
    np.testing.assert_array_equal(np.sort(top).ravel(), np.arange(20))
