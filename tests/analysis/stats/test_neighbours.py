import numpy as np
import scipy.sparse as sp
from sklearn.neighbors import NearestNeighbors

from lightning_topics.analysis.stats.neighbours import nearest, strays


def test_the_neighbours_are_those_of_scikit_learn():
    rng, rows = np.random.default_rng(0), np.arange(200)
    counts = rng.poisson(0.5, (200, 40))
    weighted = np.log1p(counts) * np.log(200 / (counts > 0).sum(0))
    distances, expected = NearestNeighbors(n_neighbors=10, metric="cosine").fit(weighted).kneighbors()
    found = nearest(sp.csr_matrix(counts), None, rows, rng.permutation(rows), topics=4)
    np.testing.assert_array_equal(np.sort(found.places), np.sort(expected))
    np.testing.assert_allclose(np.sort(1 - found.cosines), distances)


def test_vectors_count_and_a_texts_own_passages_do_not():
    vectors, rows = np.eye(2)[np.arange(40) // 20], np.arange(40)
    found = nearest(sp.csr_matrix((40, 3)), vectors, rows // 4, rows, topics=2)
    assert (found.places // 20 == rows[:, None] // 20).all()
    assert (found.places // 4 != rows[:, None] // 4).all()


def test_doubts_stand_as_often_as_before_unless_the_new_texts_lie_further_out():
    rng = np.random.default_rng(0)
    old, new = rng.normal(size=(2, 1_000))
    assert 0.02 <= strays(old, new, 0.02, new < 0).mean() < 0.03
    assert not strays(old, new, 0.02, np.zeros(1_000, bool)).any()
    new[:300] -= 3
    assert strays(old, new, 0.02, new < 0)[:300].mean() > 0.8
