import numpy as np
import pandas as pd
import pytest

from lightning_topics.tables.folders import source_files
from lightning_topics.tables.spreadsheet import with_proportions, write_csv
from tests.tables.sources import SENTENCES, read, written


@pytest.mark.parametrize("suffix", ["txt", "csv"])
def test_results_inside_the_folder_never_become_input(tmp_path, suffix):
    own = [written(tmp_path / f"{n}.{suffix}", "text\n" * (suffix == "csv") + SENTENCES[n]) for n in range(2)]
    tagged = with_proportions(pd.DataFrame({"text": ["x"]}), np.ones(1), np.ones((1, 2)))
    for name in ("out/topics.csv", "tagged.csv", "more.csv", "again.csv"):
        write_csv(tagged, tmp_path / name)
    write_csv(pd.DataFrame({"row": [1], "text": "x", "code": ""}), tmp_path / "to-code.csv")
    for name in ("out/run.zip", "out/report.html", "next/report.html", "words.txt"):
        written(tmp_path / name, "x")
    leave_out = [tmp_path / "next", tmp_path / "out/../words.txt"]
    _, texts, said = read(tmp_path, leave_out=leave_out)
    assert texts == SENTENCES[:2] and "'out', 'tagged.csv'" in said
    assert source_files(tmp_path, leave_out) == own


def test_long_ids_survive_a_table_that_lacks_them(tmp_path):
    pd.DataFrame({"text": ["a"], "id": [2**62 + 1]}).to_parquet(tmp_path / "1.parquet")
    pd.DataFrame({"text": ["b"]}).to_parquet(tmp_path / "2.parquet")
    written(tmp_path / "questionnaire.pdf", "x")
    assert read(tmp_path)[0]["id"].dropna().tolist() == [2**62 + 1]


def test_exports_in_txt_files_are_read_as_one_table(tmp_path):
    for number, text in enumerate(SENTENCES):
        written(tmp_path / f"pubmed-{number}.txt", f"PMID- {number}\nAB  - {text}\n")
    assert read(tmp_path)[1] == SENTENCES


def test_a_questionnaire_beside_the_only_table_is_no_document(tmp_path):
    written(tmp_path / "answers.csv", "\n".join(["text", *SENTENCES]))
    written(tmp_path / "questionnaire.html", "<p>What should change?</p>")
    assert read(tmp_path)[1] == SENTENCES
