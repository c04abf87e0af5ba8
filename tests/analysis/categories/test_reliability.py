import krippendorff
import numpy as np
import pandas as pd
import pytest

from lightning_topics.analysis.categories.reliability import ALL, between_people

CELLS = np.array(["a", "b", "c", "a; b"])


@pytest.mark.parametrize("people", [2, 3, 5])
def test_alpha_is_the_librarys_with_gaps_and_several_codes(people):
    rng = np.random.default_rng(people)
    given = np.where(
        rng.random((people, 40)) < 0.7, rng.integers(4, size=40), rng.integers(4, size=(people, 40))
    )
    filled = rng.random(given.shape) < 0.75
    table = between_people(pd.Series(np.nonzero(filled)[1]), pd.Series(CELLS[given[filled]]))
    for name, values in (ALL, given), ("a", np.isin(given, [0, 3])), ("c", given == 2):
        expected = krippendorff.alpha(np.where(filled, values, np.nan), level_of_measurement="nominal")
        assert table.set_index("category").alpha[name] == pytest.approx(expected)
    assert table.rows[0] == (filled.sum(0) > 1).sum()


def test_one_code_throughout_has_no_alpha():
    table = between_people(pd.Series([1, 1, 2, 2]), pd.Series(["a"] * 4))
    assert table.agreement.tolist() == [1, 1]
    assert table.alpha.isna().all()
