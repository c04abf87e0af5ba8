import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression

from lightning_topics.analysis.categories import mentions
from lightning_topics.analysis.categories.mentions import Marks, Scales, fit_mentions
from lightning_topics.analysis.categories.ridge import Points

RNG = np.random.default_rng(0)
KINDS = RNG.integers(8, size=900)  # of passages; the first two are the categories
DENSE = (np.eye(8)[KINDS] + RNG.normal(0, 0.3, (900, 8))).astype(np.float32)
POINTS = Points(sp.csr_matrix(RNG.random((900, 5)) < 0.2, dtype=np.float32), DENSE)
TRUTH = KINDS[:, None] == np.arange(2)
SCALES = Scales(1.5, 0.3, 0)


def test_with_one_passage_a_text_it_is_logistic_regression_on_the_other_folds():
    codes = np.column_stack([TRUTH[:, 0], ~TRUTH[:, 0]])
    rates = fit_mentions(POINTS, np.arange(900), codes, None, SCALES)[1]
    held = np.random.default_rng(0).permutation(900)[:: mentions._FOLDS]
    scaled = np.hstack([1.5 * DENSE, 0.3 * POINTS.words.toarray()])
    model = LogisticRegression(tol=1e-8).fit(np.delete(scaled, held, 0), np.delete(codes[:, 0], held))
    np.testing.assert_allclose(-np.expm1(-rates[held, 0]), model.predict_proba(scaled[held])[:, 1], atol=0.02)


@pytest.mark.parametrize("marked", [False, True])
def test_it_finds_the_passage_and_only_marks_part_two_categories_that_always_meet(marked):
    kinds = np.tile([0, 1, 5, 5, 6, 7], 150)
    points = POINTS._replace(dense=DENSE - np.eye(8, dtype="f4")[KINDS] + np.eye(8, dtype="f4")[kinds])
    both = np.arange(300) % 2 == 0
    marks = Marks(sp.identity(900, np.float32, "csr"), np.eye(8, 3, dtype=bool)[kinds]) if marked else None
    model = fit_mentions(points, np.arange(900) // 3, np.column_stack([both, both, ~both]), marks, SCALES)[0]
    rates = model.rates(POINTS, np.arange(900), 900)[:, 0]
    assert (rates[KINDS == 0].mean() > 5 * rates[KINDS == 1].mean()) == marked
    assert rates[KINDS < 2].mean() > 5 * rates[KINDS == 6].mean()
