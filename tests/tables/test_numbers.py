import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.tables.numbers import holds_numbers, read_numbers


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
        (("1234.5", "0.0625", "1e3"), [1234.5, 0.0625, 1000]),
        ((1.25, 850, None), [1.25, 850, np.nan]),
        ((1, 2.5, "3"), [1, 2.5, 3]),
    ],
)
def test_numbers_as_people_write_them(cells, expected):
    assert holds_numbers(column(*cells))
    np.testing.assert_array_equal(read_numbers(column(*cells)), expected)


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.booleans(), st.booleans())
def test_either_convention_reads_back(cents, grouped, european):
    texts = [f"{value / 100:{',' * grouped}.2f}" for value in cents]
    swap = str.maketrans(",.", ".," if european else ",.")
    read = read_numbers(column(*(text.translate(swap) for text in texts)))
    np.testing.assert_allclose(read, np.array(cents) / 100)


def test_a_comma_that_could_be_either_needs_the_option():
    cells = column("1,234", "15,000", "7")
    with pytest.raises(ValueError, match=r"'1,234'.*`decimal`"):
        read_numbers(cells)
    assert read_numbers(cells, ",").tolist() == [1.234, 15, 7]
    assert read_numbers(cells, ".").tolist() == [1234, 15000, 7]


@pytest.mark.parametrize("stray", ["forty", "4,5"])
def test_a_stray_cell_among_numbers_is_named(stray):
    with pytest.raises(ValueError, match=f"Row 31 holds '{stray}'"):
        read_numbers(column(*(f"{value}.5" for value in range(30)), stray))


@pytest.mark.parametrize(
    "cells", [("007", "12"), ("a", "1"), (True, False), ("NA", "EU"), (*"123" * 9, "4+")]
)
def test_codes_and_words_are_categories(cells):
    assert not holds_numbers(column(*cells))


def test_a_point_beside_hundreds_could_be_either():
    cells = column("1.250", "850")
    with pytest.raises(ValueError, match=r"'1\.250'.*`decimal`"):
        read_numbers(cells)
    assert read_numbers(cells, ",").tolist() == [1250, 850]
    assert read_numbers(cells, ".").tolist() == [1.25, 850]
