import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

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


@given(st.lists(st.tuples(st.text('é,"\r\n a', max_size=5), st.floats(width=32), st.floats()), max_size=5))
def test_any_table_reads_back_as_pandas_writes_it(tmp_path_factory, rows):
    table = pd.DataFrame(rows, columns=["a,b", "short", "long"]).astype({"short": "float32", "long": float})
    table = table.assign(**{"a,b": [f"x{row[0]}" for row in rows]}, yes=table["long"] > 0, id=2**62 + 1)
    table["some"] = pd.Series([None, 7] * 3, dtype="Int64")[: len(rows)]
    write_csv(table, path := tmp_path_factory.getbasetemp() / "a.csv")
    kinds = dict.fromkeys(table, str) | {"short": "float32"}
    expected = io.StringIO(table.to_csv(index=False, lineterminator="\r\n"), newline="")
    pd.testing.assert_frame_equal(
        pd.read_csv(path, dtype=kinds), pd.read_csv(expected, dtype=kinds), check_exact=True
    )


def test_a_blank_in_a_lone_column_keeps_its_row(tmp_path):
    write_csv(pd.DataFrame({"a": ["x\ud800", None]}, dtype=object), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8-sig") == 'a\nx?\n""\n'
