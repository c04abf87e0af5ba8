import json

import numpy as np
import pandas as pd
import pytest

from lightning_topics import apply, explore, rebuild_report
from tests.analysis.posts import SUBJECTS, posts

NEW = posts(40, seed=1)
OTHER_WORDS = "bauernhof", "meer", "schule", "klinik"


def test_a_runs_own_input_gets_its_documents_file_in_any_chunks(folder, table, monkeypatch, no_training):
    (folder / "edits.yaml").write_text("names: {2: =Land}\nmerge: [[2, 0]]\nhide: [1]")
    rebuild_report(folder)
    monkeypatch.setattr("lightning_topics.tables.readers.CHUNK_ROWS", 50)
    counts = apply(folder, table, out=folder / "tagged.csv", progress=False).counts
    tagged, documents = pd.read_csv(folder / "tagged.csv"), pd.read_csv(folder / "documents.csv")
    pd.testing.assert_frame_equal(tagged, documents, atol=1e-5)
    assert "'=Land" in set(tagged.main_name)
    assert counts.documents.tolist() == counts.run_documents.tolist()
    assert counts.hidden.tolist() == [True, False, False, False]


def test_new_rows_get_their_subjects_topic_and_keep_their_index(explored):
    tagging = apply(explored[0], NEW.set_axis(range(100, 140)), progress=False)
    assert tagging.table.index.tolist() == list(range(100, 140))
    first_words = tagging.table.main_name.str.lower().str.split(r"\W").str[0]
    assert all(word in SUBJECTS[subject] for word, subject in zip(first_words, NEW.subject, strict=True))
    assert tagging.notes == []


def test_rows_about_other_things_get_warnings(explored):
    texts = (f"quarks and gluons of kind {letter * 3}" for letter in "bcdfgh")
    tagging = apply(explored[0], texts, progress=False)
    assert tagging.table.main_topic.isna().all()
    assert tagging.counts.fraction.tolist() == [0, 0, 0, 0, 1]
    assert "100% of the new rows fit no topic" in tagging.notes[-1]


def test_a_key_that_comes_late_is_a_column(explored, tmp_path):
    records = [{"text": "farm"}] * 5_000 + [{"text": "sea ship", "late": "yes"}]
    (tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, records)))
    apply(explored[0], tmp_path / "new.jsonl", out=tmp_path / "tagged.csv", progress=False)
    tagged = pd.read_csv(tmp_path / "tagged.csv")
    assert (tagged.late.iloc[-1], tagged.known_words.iloc[-1]) == ("yes", 2)


def test_texts_are_joined_split_and_set_aside_as_in_the_run(tmp_path):
    texts = posts(160).text
    bodies = ["\n\n".join(texts[start : start + 4]) for start in range(0, 160, 4)] + ["[deleted]"] * 30
    table = pd.DataFrame({"title": [*NEW.subject, *[""] * 30], "body": bodies})
    found = explore(
        table, ["title", "body"], passage_words=25, num_topics=4, refits=0, out=tmp_path, progress=False
    )
    assert found.rows.known_words.tolist() == [101] * 40 + [0] * 30
    assert set(found.rows.set_aside[40:]) == {"placeholder"}
    tagging = apply(tmp_path, table[:41], progress=False)
    np.testing.assert_allclose(tagging.table.filter(like="topic_")[:40], found.shares, atol=1e-5)
    assert tagging.notes == ["Left out of the counts as placeholders: 1 of the rows."]


@pytest.mark.parametrize(
    ("source", "out", "cause"),
    [
        ("other.csv", "tagged.csv", "The run read its texts from 'text'. There is no column 'text'"),
        ("absent.csv", "tagged.csv", "no file or folder"),
        ("new.csv", "new.csv", "is the input"),
        ("new.csv", "run/documents.csv", "run's own files"),
        ("new.csv", "other.csv", "add --overwrite"),
        (".", "other.csv", "is the input, or a part"),
        ("new.csv", "run", "must name a file"),
        ("new.csv", "tagged.xlsx", "written as CSV"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(folder, tmp_path, source, out, cause):
    NEW.to_csv(tmp_path / "new.csv", index=False)
    NEW.rename(columns={"text": "body"}).to_csv(tmp_path / "other.csv", index=False)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises((ValueError, OSError), match=cause):
        apply(folder, tmp_path / source, out=tmp_path / out, overwrite="overwrite" not in cause)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_another_runs_model_is_refused(folder, tmp_path):
    explore(NEW, num_topics=4, refits=0, out=tmp_path / "other", progress=False)
    (tmp_path / "other/model.ckpt").replace(folder / "model.ckpt")
    with pytest.raises(ValueError, match="not the model of the run"):
        apply(folder, NEW)


def stand_in(texts):
    """An encoder that also knows a word of another language for each subject."""
    lists = [{*words, other} for words, other in zip(SUBJECTS.values(), OTHER_WORDS, strict=True)]
    rows = [[sum(word in own for word in text.lower().split()) for own in lists] for text in texts]
    return np.array(rows, np.float32) / np.maximum(np.sum(rows, 1, keepdims=True), 1)


def test_embeddings_are_made_once_and_place_texts_with_no_known_word(tmp_path):
    seen = []
    table = posts(192)[::2]
    arguments = {
        "num_topics": 4,
        "min_df": 2,
        "refits": 1,
        "codebook": {"Sea": None},
        "out": tmp_path,
        "progress": False,
    }
    found = explore(
        [*table.text, "meer"], embeddings=lambda texts: seen.extend(texts) or stand_in(texts), **arguments
    )
    assert seen.count(table.text[0]) == 1
    assert found.rows.iloc[-1][["known_words", "set_aside", "main_name"]].tolist() == [0, "", "Sea"]
    assert apply(tmp_path, ["meer"], embeddings=stand_in, progress=False).table.main_name[0] == "Sea"
    with pytest.raises(ValueError, match="Pass them again"):
        apply(tmp_path, ["meer"])


def test_a_column_of_vectors_is_read_from_the_new_file_too(tmp_path):
    table = NEW.assign(Vector=stand_in(NEW.text).tolist())
    table.to_csv(tmp_path / "new.csv", index=False)
    found = explore(table, embeddings="vector", num_topics=3, refits=0, out=tmp_path, progress=False)
    tagged = apply(tmp_path, tmp_path / "new.csv", progress=False).table
    assert tagged.main_topic.tolist() == found.main_topic.tolist()
    with pytest.raises(ValueError, match="no column 'vector'"):
        apply(tmp_path, NEW)


def test_no_answers_leave_the_base_and_every_copy_of_a_real_text_counts():
    retweets = [f"RT @fan{number}: Vote early, vote often" for number in range(30)]
    texts = [*NEW.text, *retweets, "Nothing really", "no comment.", "N/A"]
    found = explore(texts, num_topics=5, refits=0, progress=False)
    assert found.documents.set_aside.tolist() == [""] * 70 + ["no answer"] * 3
    assert found.documents.main_topic[70:].isna().all()
    assert found.topics.documents.max() == 30
    assert any("no answer" in note and "3 of the 73" in note for note in found.notes)
    pd.testing.assert_frame_equal(apply(found, texts, progress=False).table, found.documents, atol=1e-5)


def test_a_row_that_repeats_a_text_and_its_id_counts_once_as_in_the_run(explored, monkeypatch):
    monkeypatch.setattr("lightning_topics.tables.readers.CHUNK_ROWS", 30)
    monkeypatch.setitem(explored[1].run.asked, "drop_duplicates", False)
    table = NEW.assign(ticket_id=range(40), party="left")
    others = table[:2].assign(ticket_id=[40, 41])
    tagging = apply(explored[1], pd.concat([table, table[:5], others]), progress=False)
    assert tagging.table.set_aside.tolist() == [""] * 40 + ["duplicate"] * 5 + [""] * 2
    assert tagging.counts.documents.sum() == 42
    assert [note.split(".")[0] for note in tagging.notes] == [
        "Left out of the counts as duplicates: 5 of the rows",
        "2 rows repeat an earlier text",
    ]
