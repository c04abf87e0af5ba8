import numpy as np

from lightning_topics.analysis.categories.teaching import rows_to_teach

RNG = np.random.default_rng(0)
KINDS = RNG.permutation(np.repeat(range(6), [200, 100, 40, 20, 10, 6]))
VECTORS = (np.eye(12)[KINDS] + RNG.normal(0, 0.03, (len(KINDS), 12))).astype(np.float32)
EVEN = np.ones(len(KINDS))


def test_every_kind_gets_a_row_the_commonest_first():
    assert KINDS[rows_to_teach(VECTORS, VECTORS[:0], EVEN, 6)].tolist() == list(range(6))


def test_what_is_coded_or_beyond_doubt_is_passed_over():
    taken = np.eye(12, dtype=np.float32)[:1]
    assert KINDS[rows_to_teach(VECTORS, taken, np.where(KINDS == 1, 0.01, 1), 2)].tolist() == [2, 3]


def test_copies_and_empty_texts_still_fill_the_sheet():
    vectors = np.repeat(np.float32([[1, 0], [0, 0]]), 3, 0)
    assert sorted(rows_to_teach(vectors, vectors[:0], np.ones(6), 9)) == list(range(6))
