import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.analysis.variables import MAX_LEVELS, OTHER, as_categories, as_numbers, in_order, pooled


def column(*cells):
    return pd.Series(cells, dtype=object, name="x")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("1,5", "-2,25", " 3 ", "", "NA", None), [1.5, -2.25, 3, np.nan, np.nan, np.nan]),
        (("1.234,5", "2.000"), [1234.5, 2000]),
        (("1,234.5", "2,000"), [1234.5, 2000]),
        (("1,234,567", "1,234"), [1234567, 1234]),
        (("0,125", "1,250"), [0.125, 1.25]),
        (("1.250", "2.500"), [1.25, 2.5]),
        (("12 %", "€1\u202f200", "−4", "1E3"), [12, 1200, -4, 1000]),
        (("(1.5)", "2.5-", "１２", "#DIV/0!", "Infinity"), [-1.5, -2.5, 12, np.nan, np.nan]),
        ((1, 2.5, "3"), [1, 2.5, 3]),
    ],
)
def test_numbers_as_people_write_them(cells, expected):
    np.testing.assert_array_equal(as_numbers(column(*cells)), expected)


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.booleans(), st.booleans())
def test_either_convention_reads_back(cents, grouped, european):
    texts = [f"{value / 100:{',' * grouped}.2f}" for value in cents]
    swap = str.maketrans(",.", ".," if european else ",.")
    read = as_numbers(column(*(text.translate(swap) for text in texts)))
    np.testing.assert_allclose(read, np.array(cents) / 100)


def test_a_comma_that_could_be_either_needs_the_option():
    cells = column("1,234", "15,000", "7")
    with pytest.raises(ValueError, match=r"'1,234'.*`decimal`"):
        as_numbers(cells)
    assert as_numbers(cells, ",").tolist() == [1.234, 15, 7]
    assert as_numbers(cells, ".").tolist() == [1234, 15000, 7]


@pytest.mark.parametrize("stray", ["forty", "4,5"])
def test_a_stray_cell_among_numbers_is_named(stray):
    with pytest.raises(ValueError, match=f"row 31 holds '{stray}'"):
        as_numbers(column(*(f"{value}.5" for value in range(30)), stray))


@pytest.mark.parametrize(
    "cells", [("007", "12"), ("a", "1"), (True, False), ("NA", "EU"), (*"123" * 9, "4+")]
)
def test_codes_and_words_are_categories(cells):
    assert as_numbers(column(*cells)) is None


def test_labels_ignore_case_and_spaces_and_na_is_a_label():
    labels, notes = as_categories(column("Green", "green ", "Green", "NA", " ", None, 2.0, "2"))
    assert labels.fillna("?").tolist() == ["Green", "Green", "Green", "NA", "?", "?", "2", "2"]
    assert "'Green'" in notes[0]


def test_rare_levels_past_the_limit_are_pooled_and_counted():
    labels, notes = pooled(pd.Series(np.repeat([str(n) for n in range(60)], range(3, 63))), "x")
    assert in_order(labels) == [*map(str, range(61 - MAX_LEVELS, 60)), OTHER]
    assert f"{sum(range(3, 14))} documents are pooled" in notes[0]
