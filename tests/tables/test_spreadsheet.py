import csv

import numpy as np
import pandas as pd
import pytest

from lightning_topics.tables.spreadsheet import with_proportions, write_csv


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    cells = ["=1+1", "+call", "-dash", "@user", " =x", "-3.5", "+4", "plain", "a\rb"]
    write_csv(pd.DataFrame({"=name": cells, "number": -1.5}), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="", encoding="utf-8-sig") as file:
        first, second = zip(*csv.reader(file), strict=True)
    assert first == ("'=name", "'=1+1", "'+call", "'-dash", "'@user", "' =x", "-3.5", "+4", "plain", "a\rb")
    assert set(second[1:]) == {"-1.5"}


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    def chunks():
        yield pd.DataFrame({"a": [2]})
        raise OSError("disk full")

    (tmp_path / "a.csv").write_text("earlier")
    with pytest.raises(OSError, match="disk full"):
        write_csv(chunks(), tmp_path / "a.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_an_input_column_is_never_overwritten():
    table = with_proportions(
        pd.DataFrame({"topic_0": ["mine"]}, index=[9]), np.array([3.0]), np.array([[1.0]])
    )
    assert table.to_dict("records") == [{"input_topic_0": "mine", "known_words": 3, "topic_0": 1.0}]
