import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.errors import InputError
from lightning_topics.tables.categories import as_codes
from lightning_topics.tables.covariates import read_covariate

AGES, SCALE = list(range(18, 91)), [1, 2, 3, 4, 5]


def numbers(values, *missing):
    return read_covariate(pd.Series(values, name="age", dtype=object), missing=missing)[0]


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (AGES, [-99]),
        (AGES, [999]),
        ([*AGES, 98, 99], [998, 999]),
        (AGES, [-9, -1]),
        (SCALE, [9]),
        (SCALE, [88, 99]),
        ([0, 1], [-99]),
        ([0, 12_000, 250_000], [-99, 9_999_999]),
        ([-20.5, 3, 31], [-999.9]),
    ],
)
def test_a_code_far_outside_is_refused_until_it_is_settled(real, codes):
    values = [*real, *codes * 2]
    with pytest.raises(InputError, match="'age'.*" + " ".join(f"--missing {code}" for code in codes) + " "):
        numbers(list(map(str, values)))
    assert numbers(values, *codes).dropna().tolist() == real
    assert numbers(values, "none").tolist() == values


@pytest.mark.parametrize(
    "values",
    [[*AGES, 99, 99], range(11), [-1, 0, 1], [-1, 1, 2, 3], range(-9, 10), [-99, -120, 40], [3, 999, 5000],
     [1999, 2000], [99, 99], [-1, 0, 50, 100], [1, 2, 4, 8]],
)  # fmt: skip
def test_values_that_may_be_real_pass(values):
    values = list(values) * 2
    assert numbers(values).tolist() == values


@given(st.integers(0, 2**32 - 1), st.sampled_from([3, 10, 100]))
def test_whole_numbers_of_a_bell_curve_pass(seed, scale):
    values = np.random.default_rng(seed).normal(seed % 3 * scale, scale, 300).round()
    assert numbers(values).tolist() == values.tolist()


def test_a_code_in_any_spelling_for_one_column_or_all():
    cells = ["-99", "−99", "-99.0", " -99,00 ", "Refused", "40", "41"]
    assert numbers(cells, "Age=-99", "refused", "income=40").dropna().tolist() == [40, 41]


def test_na_and_its_like_are_no_codes():
    blanks = ["NA", "#N/A", "n/a", " N/A ", "NULL", "nan", "<NA>", "#REF!", "-", "", None]
    codes, notes = as_codes(pd.Series(["Fees", "NAT", "none", *blanks], name="code"))
    assert codes.dropna().tolist() == ["Fees", "NAT", "none"] and "'#N/A'" in notes[0]
