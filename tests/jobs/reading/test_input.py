"""What is settled before training: the input, and the plan that follows from it."""

import numpy as np
import pandas as pd
import pytest

from lightning_topics import explore
from lightning_topics.jobs.reading.input import read_input
from lightning_topics.run.plan import plan_analysis
from lightning_topics.run.settings import Settings
from tests.analysis.posts import SUBJECTS, posts

TABLE = posts()
WORDS = {word for words in SUBJECTS.values() for word in words}
COLUMNS = {"group_column": "party", "time_column": "year"}


def plan_of(source, **settings):
    given = read_input(source, Settings(**COLUMNS | settings))
    known = pd.Series(given.texts).str.split().map(lambda words: len(WORDS.intersection(words)))
    documents = given.documents.assign(known_words=known, placed=known > 0)
    return plan_analysis(documents, given.covariates, given.columns, 4, settings.get("bin_size"))


def test_a_european_spreadsheet_gives_the_clean_tables_plan(tmp_path):
    typed = TABLE.assign(year="31.01." + TABLE.year.astype(str), party=TABLE.party + " ").rename(
        columns=str.title
    )
    text = (
        "Posts\r\n\r\n" + typed.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n") + ";;;;;\r\n"
    )
    (tmp_path / "posts.csv").write_text(text, "utf-8-sig", newline="")
    settings = {"covariates": ["party", "age"], "bin_size": "year"}
    read, clean = plan_of(tmp_path / "posts.csv", **settings), plan_of(TABLE, **settings)
    np.testing.assert_array_equal(read.design.matrix, clean.design.matrix)
    np.testing.assert_array_equal(read.bins.codes, clean.bins.codes)
    assert [term.name for term in read.design.terms] == ["Party[Republican]", "Age"]


def test_numbers_are_categories_as_the_group_or_with_a_reference():
    table = TABLE.assign(ward=TABLE.index % 3)
    for settings, names in (
        ({"covariates": "ward"}, ["ward"]),
        ({"group_column": "ward"}, ["ward[1]", "ward[2]"]),
        ({"covariates": "ward", "reference": "Ward=2"}, ["ward[0]", "ward[1]"]),
    ):
        assert [term.name for term in plan_of(table, **settings).design.terms] == names


def test_numbers_that_are_read_as_categories_get_a_note():
    given = read_input(
        TABLE.assign(rooms=["1", "2", "3", "4+"] * 48),
        Settings(covariates=["rooms", "party"], cluster_column="none"),
    )
    assert given.notes == ["'rooms' is read as categories, as not all of its values are plain numbers."]


@pytest.mark.parametrize(
    ("name", "values", "found"),
    [
        ("author", TABLE.author, True),
        ("User.ScreenName", TABLE.author, True),
        ("respondent_id", TABLE.index // 3, True),  # across the groups
        ("who", TABLE.author.str.replace(" ", "") + "@example.org", True),
        ("author", TABLE.party, False),
        ("respondent_id", TABLE.index, False),
        ("author_age", TABLE.index % 24, False),
        ("in_reply_to_user_id", TABLE.author, False),
        ("date", "2020-01-" + (TABLE.index % 24 + 1).astype(str), False),
        ("id", TABLE.index, False),
    ],
)
def test_a_column_of_authors_clusters_by_default(name, values, found):
    table = TABLE.drop(columns="author").assign(**{name: values})
    given = read_input(table, Settings(group_column="party"))
    assert given.columns.cluster == (name if found else None)
    assert any(f"clustered by {name!r}" in note for note in given.notes) == found
    assert read_input(table, Settings(group_column="party", cluster_column="None")).columns.cluster is None


def test_rows_without_an_author_stay_in_the_effects_each_on_its_own():
    authors = TABLE.author.mask(TABLE.index < 10, "").mask(TABLE.index > 186, "Anonymous")
    design = plan_of(TABLE.assign(author=authors)).design
    assert (design.rows.all(), design.clusters.max() + 1) == (True, 24 + 15)


def test_the_time_column_as_a_covariate_is_in_years():
    given = read_input(TABLE.assign(year="2016-07-02"), Settings(**COLUMNS, covariates=["year"]))
    assert set(given.covariates.year) == {2016.5}


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"party": "Green"}, ["only one value", "Themes are left out"]),
        ({"year": 2016}, ["one period, 2016", "Themes are left out"]),
        ({"year": None}, ["no document has a date"]),
        ({"year": TABLE.year.where(TABLE.index > 2)}, ["missing date: 3 of"]),
        (
            {"party": TABLE.party.where(TABLE.index > 3, "")},
            ["by group for a missing value in 'party': 4 of"],
        ),
        ({"year": TABLE.year.where(TABLE.index > 0, 1750)}, ["Most periods from 1750"]),
        ({"text": TABLE.text.where(TABLE.index > 1, "the 42")}, ["without a known word: 2 of the 192"]),
        ({"party": np.where(TABLE.year < 2018, "Old", "New")}, ["'party' changes with the period"]),
    ],
)
def test_what_is_left_out_is_said(changes, said):
    notes = " ".join(plan_of(TABLE.assign(**changes)).notes)
    assert [part for part in said if part not in notes] == []


def test_a_clean_table_has_no_notes():
    assert plan_of(TABLE, cluster_column="author", covariates=["party", "age", "year"]).notes == []


@pytest.mark.parametrize(
    ("table", "settings", "cause"),
    [
        (TABLE, {"covariates": ["height"]}, "no column 'height'"),
        (TABLE, {"reference": ["party=Whig"]}, "'Whig', but 'party' holds"),
        (TABLE, {"reference": ["age=3"]}, "not among the covariates"),
        (TABLE, {"num_topics": 41}, "40 different words are too few for 41"),
        (TABLE, {"compare_topics": [5, 999]}, "limit"),
        (TABLE, {"num_topics": 2.5}, "whole number"),
        (TABLE, {"bin_size": "day", "num_topics": 40}, "limit of 200,000"),
        (TABLE, {"time_column": None, "within_periods": True}, "needs a time_column"),
        (TABLE[:3], {}, "3 documents"),
        (TABLE.assign(text=TABLE.text[0]), {}, "192 rows hold only 1 different text"),
        (TABLE.assign(text=list(TABLE.text[:6]) * 32), {"num_topics": 8}, "6 documents .* too few for 8"),
        (TABLE.assign(age=TABLE.age.mask(TABLE.index < 5, -99)), {"covariates": "age"}, "--missing -99"),
        (TABLE.assign(w=[1, 2, -1] * 64), {"weight_column": "w"}, "Row 3 has the negative weight -1"),
        (TABLE.assign(w=["1", "", "2"] * 64), {"weight_column": "w"}, "Row 2 has no weight"),
        (TABLE.assign(w=["1", "2", "heavy"] * 64), {"weight_column": "w"}, "Row 3 holds 'heavy'"),
        (TABLE.assign(w=0), {"weight_column": "w"}, "Every weight"),
        (TABLE.assign(code=["NA", "#N/A"] * 96), {"check_column": "code"}, "No row with a text has a code"),
        (TABLE, {"accelerator": "abacus"}, "one of cpu"),
        (TABLE.assign(code=""), {"check_column": "code"}, "No row with a text has a code"),
        (TABLE, {"check_column": "text"}, "cannot also be a text_column"),
        (TABLE, {"codebook": {name: [name] for name in SUBJECTS}, "num_topics": 3}, "4 entries.* 3 topics"),
        (TABLE.assign(year="01/02/2020"), {}, "date_format"),
        (TABLE.assign(party=pd.Series([["a"]] * len(TABLE))), {}, "several answers"),
    ],
)
def test_bad_input_is_refused_before_training(table, settings, cause, tmp_path, no_training):
    with pytest.raises(ValueError, match=cause):
        explore(table, out=tmp_path / "run", progress=False, **COLUMNS | {"phrases": False} | settings)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("cells", "missing", "codes"),
    [
        (["sea", "N/A", "-", "NA", None, None], (), ["sea", "other", "other"]),
        (["sea", "N/A", "-", "NA", None, None], ["N/A"], ["sea", "other"]),
        (["sea", "N/A", "N/A", "N/A", "N/A", None], (), ["sea"]),
    ],
)
def test_a_typed_mark_in_the_check_column_is_a_code_where_uncoded_rows_are_empty(cells, missing, codes):
    given = read_input(TABLE[:6].assign(code=cells), Settings(check_column="code", missing=missing))
    assert given.codes.tolist() == codes
