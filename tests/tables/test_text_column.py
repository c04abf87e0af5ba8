import pandas as pd
import pytest

from lightning_topics.errors import InputError
from tests.tables.sources import SENTENCES, read, written

ROWS = range(len(SENTENCES))
OTHERS = {
    "name": [f"Firstname Surname{'s' * row}" for row in ROWS],
    "link": [f"https://example.org/a/long/path/of/many/words/{row}" for row in ROWS],
    "when": [f"Sun Jan {row + 1:02} 09:00:00 +0000 2023" for row in ROWS],
    "closed": ["Neither satisfied nor dissatisfied with it", "Very satisfied with it on the whole"] * 6,
}


@pytest.mark.parametrize("texts", [SENTENCES, [f"公交车这个星期又晚点了{'啊' * row}" for row in ROWS]])
def test_the_one_column_of_prose_is_taken_and_named(texts):
    _, found, said = read(pd.DataFrame({**OTHERS, "Q7": texts}))
    assert found == texts and "'Q7'" in said


def test_a_column_called_text_needs_no_notice():
    assert read(pd.DataFrame({"Text": OTHERS["name"], "Q7": SENTENCES}))[1:] == (OTHERS["name"], "")


def test_rivals_are_named_unless_one_is_far_longer_or_has_another_role():
    table = pd.DataFrame({"likes": SENTENCES, "dislikes": [f"{text} too" for text in SENTENCES]})
    with pytest.raises(InputError, match="several could hold the texts: 'dislikes', 'likes'"):
        read(table)
    assert read(table, columns=["dislikes"])[1] == SENTENCES
    assert "'dislikes'" in read(table.assign(dislikes=(table["likes"] + " ") * 10))[2]


def test_a_nested_field_and_no_prose():
    assert read(pd.DataFrame({"tweet": [{"id": 1, "full_text": text} for text in SENTENCES]}))[1] == SENTENCES
    with pytest.raises(InputError, match=r"none plainly.*'name', 'link'"):
        read(pd.DataFrame(OTHERS))


@pytest.mark.parametrize("form", ["{}\n", "7,{}\n", "ham\t{}\n"])
def test_a_first_row_of_data_is_not_lost_as_a_header(tmp_path, form):
    path = written(tmp_path / ("a.txt" if "\t" in form else "a.csv"), "".join(map(form.format, SENTENCES)))
    with pytest.raises(InputError, match="add a header row"):
        read(path)
