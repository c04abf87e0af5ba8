import numpy as np
import pandas as pd
import pytest

from lightning_topics import InputError
from lightning_topics.tables.outcomes import is_recommendation, read_outcome

BLANK = np.nan


def read(cells, **options):
    return read_outcome(pd.Series(cells, name="q1"), **options)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ([5, 1, None, 3.5], [5, 1, BLANK, 3.5]),
        (["4,5", " 2 ", "", "N/A"], [4.5, 2, BLANK, BLANK]),
        (["1 star", "4 Stars", "4.5 out of 5 stars", "3/5", "FIVE"], [1, 4, 4.5, 3, 5]),
        (["★★★☆☆", "⭐️⭐️", "*****"], [3, 2, 5]),
        (["0 - Not at all likely", "7", "10 = Extremely likely", "99 - Don’t know"], [0, 7, 10, BLANK]),
        (["Poor (1)", "Good (4)"], [1, 4]),
        (["Yes", "no", "NO.", "y", "Don't know"], [1, 0, 0, 1, BLANK]),
        ([True, False], [1, 0]),
        (["Ja", "Nein"], [1, 0]),
        (["Very satisfied", "dissatisfied", "Neutral", "Satisfied", "very satisfied"], [4, 1, 2, 3, 4]),
        (pd.Categorical(["gold", "tin"], ["tin", "bronze", "gold", "Don't know"], ordered=True), [3, 1]),
    ],
)
def test_outcomes_as_people_write_them(cells, numbers):
    np.testing.assert_array_equal(read(cells).values, numbers)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([5, 5, None], "only the value '5'"),
        (["yes", "Yes"], "only the value"),
        (["splendid"] * 3, "only the value 'splendid'"),
        ([None, ""], "no value"),
        ([1, 2, 3, 4, 5, 99], "--missing 99"),
        ([0, 3, 7, 10, -1, -1], "--missing -1"),
        ([1, 2, 3, 4, 5] * 3 + [8, 9], "--missing 8 9"),
        ([1, 2, 3, 4, 5, 55], "--missing 55"),
        (["red", "green", "blue"], "no order that is known"),
        (["1", "2", "3", "great"], "Row 4 holds 'great'"),
        (["poor", "fair", "good", "excellent", "godo"], "Row 5 holds 'godo'"),
    ],
)
def test_refusals_name_the_cause(cells, cause):
    with pytest.raises(InputError, match=cause):
        read(cells)


def test_codes_are_blanks_or_real_as_the_user_says():
    assert read([1, 2, 5, 99], missing=[99]).values.count() == 3
    assert read([1, 2, 3, 4, 5, 9], missing=["none"]).values.max() == 9


def test_later_rows_keep_the_scale():
    earlier = read(["poor", "good", "excellent"])
    assert read(["Excellent", "excellent"], earlier=earlier).values.tolist() == [3, 3]
    with pytest.raises(InputError, match="not on the scale"):
        read(["terrible"], earlier=earlier)
    with pytest.raises(InputError, match="--missing 99"):
        read([99], earlier=read([1, 3, 5]))


def test_only_a_scale_up_to_ten_has_promoters():
    scales = [0, 7, 10, BLANK], [1, 5], [2.5, 10], [1, 9], [10, 100]
    assert [is_recommendation(np.array(own)) for own in scales] == [True, False, False, False, False]
