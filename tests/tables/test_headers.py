import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tables.sources import SENTENCES, read, written

BODY = [[["North", "South"][row % 2], str(20 + row), text] for row, text in enumerate(SENTENCES)]
IDS = ['{"ImportId":"QID1"}', '{"ImportId":"QID2"}', '{"ImportId":"QID3_TEXT"}']
QUESTIONS = ["Where?", "How old?", "What should change?"]


def saved(folder, rows, separator=",", encoding="utf-8"):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return written(folder / "a.csv", buffer.getvalue(), encoding)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ([["Region", "Age", "Why"]], ["Region", "Age", "Why"]),
        ([["", "Age", "Why"]], ["column_1", "Age", "Why"]),
        ([["Wave 3", "", ""], [], ["Region", "Age", "Why"]], ["Region", "Age", "Why"]),
        (
            [["Exported", "May", ""], ["By", "the desk", ""], [], ["Region", "Age", "Why"]],
            ["Region", "Age", "Why"],
        ),
        ([["Q1", "Q2", "Q3"], QUESTIONS, IDS], ["Q1", "Q2", "Q3"]),
        ([["Q1", "Q1", "Q3"], QUESTIONS, IDS], ["Where?", "How old?", "Q3"]),
        ([["Q1", "Q2", "Q3"], QUESTIONS], ["Q1", "Q2", "Q3"]),
        ([["Region", "Feedback", ""], ["", "Score", "Comment"]], ["Region", "Score", "Comment"]),
        ([["Who", "", "What"], ["Region", "Age", "Comment"]], ["Region", "Age", "What"]),
        (
            [["Region", "Why?", ""], ["", "Response", "Other (please specify)"]],
            ["Region", "Why?", "Other (please specify)"],
        ),
        (
            [["Region", "Age", "Why?"], ["Response", "Response", "Open-Ended Response"]],
            ["Region", "Age", "Why?"],
        ),
    ],
)
def test_no_header_row_is_data_and_each_name_can_be_asked_for(tmp_path, header, names):
    path = saved(tmp_path, header + BODY)
    for text, others in (None, []), (names[2], []), (None, names[1:2]), (names[2], names[:2]):
        table, texts, _ = read(path, text, columns=others)
        assert (table.to_numpy().tolist(), texts) == (BODY, SENTENCES)
    assert list(table) == list(read(path)[0]) == names


def test_qualtrics_in_utf_16_by_its_question(tmp_path):
    path = saved(tmp_path, [["Q1", "Q2", "Q3"], QUESTIONS, IDS, *BODY], "\t", "utf-16")
    assert (
        read(path)[1]
        == read(path, QUESTIONS[2], columns=["Q1"])[1]
        == read(path, QUESTIONS[2])[1]
        == SENTENCES
    )


def test_decimal_commas_do_not_pass_for_the_separator(tmp_path):
    rows = [["weight", "answer"], *(["1,5", text] for text in SENTENCES)]
    assert read(saved(tmp_path, rows, ";"))[1] == SENTENCES


@given(st.integers(0, 2), st.sampled_from(["", "NA", "unknown", "text", "East"]))
def test_one_odd_cell_never_costs_the_first_row(tmp_path_factory, place, cell):
    body = [[*BODY[0][:place], cell, *BODY[0][place + 1 :]], *BODY[1:]]
    path = saved(tmp_path_factory.getbasetemp(), [["Region", "Age", "Why"], *body])
    assert read(path)[0].to_numpy().tolist() == body


def test_repeated_columns_matter_only_when_asked_for_and_a_repeated_header_is_no_row(tmp_path):
    header = ["Label", "Label", "Why"]
    path = saved(tmp_path, [header, *BODY[:5], ["\ufeffLabel", *header[1:]], *BODY[5:], header])
    for source in path, pd.DataFrame(BODY, columns=header):
        table = read(source, columns=["Label_2"])[0]
        assert (list(table), table.to_numpy().tolist()) == (["Label_1", "Label_2", "Why"], BODY)
        with pytest.raises(ValueError, match="'Label_1', 'Label_2'"):
            read(source, columns=["label"])


def test_a_title_of_two_cells_is_no_header(tmp_path):
    rows = [["Exported", "by the desk", "", ""], ["Region", "Age", "Why", "Wave"]]
    table, texts, _ = read(saved(tmp_path, rows + [[*cells, "1"] for cells in BODY]))
    assert (list(table), texts) == (rows[1], SENTENCES)


def test_a_title_above_the_only_column_is_no_header(tmp_path):
    assert read(saved(tmp_path, [["Our survey"], ["text"], *zip(SENTENCES)]))[1] == SENTENCES


def test_a_second_header_row_may_leave_the_texts_heading_blank(tmp_path):
    rows = [["Why", "Age", ""], ["", "in years", ""], *([text, age, ""] for _, age, text in BODY)]
    assert read(saved(tmp_path, rows))[1] == SENTENCES
