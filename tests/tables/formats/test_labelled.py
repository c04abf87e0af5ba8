import pandas as pd
import pyreadstat
import pytest

from lightning_topics.tables.time_bins import read_times
from tests.tables.sources import read

TABLE = pd.DataFrame(
    {
        "text": list("abcdef"),
        "region": [1, 2, 2, 9, None, 1],
        "age": [40, 999, 51, 89, 99, 23],
        "left": [0, 3, 4, 10, 7, 5],
        "id": [2_000_000_001, None, 3, 4, 5, 6],
    }
)
LABELS = {
    "region": {1: "North", 2: "South", 9: "Refused"},
    "age": {89: "89 or older", 99: "Don't know", 999: "Verweigert"},
    "left": {0: "Far left", 10: "Far right"},
}


@pytest.mark.parametrize(
    ("name", "write"), [("a.sav", pyreadstat.write_sav), ("a.dta", pyreadstat.write_dta)]
)
def test_labels_are_groups_and_labelled_non_answers_are_no_numbers(tmp_path, name, write):
    write(TABLE, tmp_path / name, variable_value_labels=LABELS)
    table, _, said = read(tmp_path / name)
    assert table["region"].dropna().tolist() == ["North", "South", "South", "Refused", "North"]
    assert table["age"].dropna().tolist() == [40, 51, 89, 23] and "999 (Verweigert)" in said
    assert table["left"].tolist() == TABLE["left"].tolist()
    assert str(table["id"][0]) == "2000000001"


def test_declared_missing_values_are_blanks(tmp_path):
    declared = {"region": [9], "left": [{"lo": 7, "hi": 10}]}
    pyreadstat.write_sav(TABLE, tmp_path / "a.sav", variable_value_labels=LABELS, missing_ranges=declared)
    table = read(tmp_path / "a.sav")[0]
    assert (set(table["region"].dropna()), table["left"].max()) == ({"North", "South"}, 5)


@pytest.mark.parametrize(
    ("suffix", "form", "number", "moment"),
    [
        ("dta", "%tdDD/NN/CCYY", 21_976, "2020-03-02"),
        ("dta", "%td", 21_976, "2020-03-02"),
        ("dta", "%-tmCCYY", 722, "2020-03-01"),
        ("dta", "%tq", 241, "2020-04-01"),
        ("dta", "%tq", -1, "1959-10-01"),
        ("dta", "%th", 121, "2020-07-01"),
        ("dta", "%tw", 3_121, "2020-01-08"),
        ("dta", "%ty", 2020, "2020-01-01"),
        ("dta", "%tcDD/NN/CCYY_HH:MM", 21_976.5 * 86_400_000, "2020-03-02 12:00"),
        ("sav", "QYR8", 13_805_078_400, "2020-04-01"),
    ],
)
def test_every_date_format_gives_dates(tmp_path, suffix, form, number, moment):
    table, path = pd.DataFrame({"text": ["a", "b"], "when": [number, None]}), tmp_path / f"a.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(table, path, variable_format={"when": form})
    dates = read_times(read(path)[0]["when"])
    assert dates[0] == pd.Timestamp(moment) and pd.isna(dates[1])


def test_the_encoding_of_an_old_stata_file(tmp_path):
    text = "автобус".encode("cp1251").decode("latin-1")
    pd.DataFrame({"text": [text]}).to_stata(tmp_path / "a.dta", version=114)
    assert read(tmp_path / "a.dta", encoding="windows-1251")[1] == ["автобус"]
