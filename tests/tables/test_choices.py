import pandas as pd
import pytest

from lightning_topics.tables.choices import answers_in, separator_of
from tests.tables.sources import read, written

CHOSEN = [
    ["App"],
    ["Shop", "App"],
    [],
    ["Web (new, old)", "shop"],
    ["App", "Web (new, old)", "App"],
    ["Shop"],
]


@pytest.mark.parametrize("join", ["; ".join, ",".join, " | ".join, "\n".join, list])
def test_each_answer_counts_once_a_row(join):
    column = pd.Series(list(map(join, CHOSEN)), dtype=object)
    answers = answers_in(column, separator_of(column))
    rows = {answer: own.index.tolist() for answer, own in answers.groupby(answers)}
    assert rows == {"App": [0, 1, 4], "Shop": [1, 3, 5], "Web (new, old)": [3, 4]}


@pytest.mark.parametrize(
    "cells",
    [
        ["Salem, Oregon", "Portland, Oregon", "Portland, Maine", "Maine", "Bend, Oregon"],
        ["Yes", "Yes, often", "No", "No, never"],
        ["Ash, Ann", "Birch, Bo", "Ash, Bo"],
        ["1", "250", "1,250", "1,250,250", "250,001"],
        ["1", "1,5", "2", "2,5", "5"],
        ["Law, crime and family", "Health", None],
    ],
)
def test_a_label_may_hold_a_comma(cells):
    assert separator_of(pd.Series(cells)) is None


def test_numbered_answers():
    assert separator_of(pd.Series(["1", "2", "1,2,4", "2,4", "4", "1,2,3,4"])) == ","


def test_one_answer_can_be_asked_for_as_a_column(tmp_path):
    path = written(tmp_path / "a.csv", 'text,Q1: how\na,"App, Web"\nb,Apps\nc,\nd,"Yes, app; Web"\n')
    assert read(path, columns=["q1: how: app"])[0]["q1: how: app"].fillna("").tolist() == [
        "yes",
        "no",
        "",
        "no",
    ]
