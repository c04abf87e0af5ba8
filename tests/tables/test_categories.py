import unicodedata

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.tables.categories import as_categories, level_codes, tidy_cells


def column(*cells):
    return pd.Series(cells, dtype=object, name="x")


def test_labels_ignore_case_and_spaces_and_na_is_a_label():
    labels, notes = as_categories(column("Green", "green ", "Green", "NA", " ", None, 2.0, "2"))
    assert labels.fillna("?").tolist() == ["Green", "Green", "Green", "NA", "?", "?", "2", "2"]
    assert "'Green'" in notes[0]


@given(st.lists(st.text("abéñ", min_size=1), min_size=1, unique=True))
def test_any_spelling_finds_its_level(levels):
    for spelt in (str.upper, " {}.".format, lambda level: unicodedata.normalize("NFD", level)):
        cells = tidy_cells(column(*map(spelt, levels), "other", None))
        assert level_codes(cells, levels).tolist() == [*range(len(levels)), -1, -1]


def test_an_exact_spelling_comes_first():
    assert level_codes(column("us", "US", "Us", "1.0"), ["US", "us", "1"]).tolist() == [1, 0, 0, 2]


def test_turkish_capitals():
    assert as_categories(column("İzmir", "İZMİR", "izmir", "Iğdır", "IĞDIR"))[0].nunique() == 2
