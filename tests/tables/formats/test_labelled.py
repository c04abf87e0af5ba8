import pandas as pd
import pyreadstat
import pytest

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
