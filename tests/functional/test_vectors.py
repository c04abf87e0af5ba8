import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, ward

from lightning_topics.functional.vectors import _merged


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
