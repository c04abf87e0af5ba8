import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from lightning.pytorch import Trainer

from lightning_topics import ContrastiveNTM, explore, rebuild_report
from lightning_topics.exploration import folder as folders
from tests.analysis.posts import SUBJECTS

TOPICS = [f"topic_{number}" for number in range(4)]


def topic_of(exploration, subject):
    (topic,) = (
        row.topic for row in exploration.topics.itertuples() if row.words.split()[0] in SUBJECTS[subject]
    )
    return topic


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr(Trainer, "fit", lambda *args, **kwargs: pytest.fail("training started"))


def test_documents_keep_their_rows_and_match_the_checkpoint(explored, table):
    documents = pd.read_csv(explored[0] / "documents.csv", keep_default_na=False)
    assert documents.columns.tolist() == [*table, "known_words", *TOPICS, "dropped_as_duplicate"]
    assert documents.text.tolist() == [*table.text[:-1], "'" + table.text.iloc[-1]]
    assert documents.age.tolist() == table.age.tolist()
    assert documents.known_words.tolist()[-4:-1] == [25, 0, 25]
    assert np.flatnonzero(documents.dropped_as_duplicate).tolist() == [193]
    model = ContrastiveNTM.load_from_checkpoint(explored[0] / "model.ckpt")
    np.testing.assert_allclose(documents[TOPICS], model.transform(table.text.tolist()), atol=1e-5)


def test_the_tables_follow_from_the_documents_that_count(explored):
    documents = pd.read_csv(explored[0] / "documents.csv").query(
        "known_words > 0 and not dropped_as_duplicate"
    )
    topics, trends, effects = (
        pd.read_csv(explored[0] / f"{name}.csv") for name in ("topics", "trends", "effects")
    )
    np.testing.assert_allclose(topics.share, documents[TOPICS].mean(), atol=1e-6)
    by_year = documents.groupby("year")[TOPICS].mean()
    np.testing.assert_allclose(trends.share[trends.group.isna()], by_year.T.to_numpy().ravel(), atol=1e-6)
    design = np.column_stack([np.ones(len(documents)), documents.party == "Republican", documents.age])
    slopes = np.linalg.lstsq(design, documents[TOPICS].to_numpy(), rcond=None)[0]
    assert effects.columns.tolist()[:5] == ["topic", "term", "estimate", "low", "high"]
    np.testing.assert_allclose(effects.estimate, slopes[1:].ravel(), atol=1e-6)


def test_it_finds_what_was_planted(explored, table):
    found = explored[1]
    farm, clinic = topic_of(found, "farm"), topic_of(found, "clinic")
    party = found.effects.query("term == 'party[Republican]'").set_index("topic")
    assert party.low[farm] > 0.1
    assert party.p_adjusted[farm] < 0.001
    rise = found.trends[found.trends.group.isna()].query(f"topic == {clinic}").share
    assert rise[4:].min() > rise[:4].max()
    assert found.topics.stability.tolist() == [1, 1, 1, 1]
    assert set(table.subject[found.typical.query(f"topic == {farm}").row - 1]) == {"farm"}
    assert found.comparison.num_topics.tolist() == [2, 2, 4, 4, 4, 4]


def test_similar_documents_share_a_subject(explored, table):
    similar = explored[1].similar(8, n=5)
    assert 8 not in similar.row.tolist()
    assert similar.text.tolist() == table.text[similar.row - 1].tolist()
    assert set(table.subject[similar.row - 1]) == {table.subject[7]}
    with pytest.raises(ValueError, match="set aside"):
        explored[1].similar(193)


def test_a_rebuild_writes_the_same_files_without_training(folder, no_training):
    before = contents(folder)
    for name in folders.REPORT_FILES:
        (folder / name).unlink()
    rebuild_report(folder)
    after = contents(folder)
    assert [name for name in before | after if before.get(name) != after.get(name)] == []


def test_edits_name_merge_and_hide(folder, explored):
    (folder / "edits.yaml").write_text("names: {2: =Land & sea}\nmerge: [[2, 0]]\nhide: [1]")
    edited, before = rebuild_report(folder), explored[1]
    topics = pd.read_csv(folder / "topics.csv").set_index("topic")
    assert topics.hidden.to_dict() == {1: True, 2: False, 3: False}
    assert topics.name[2] == "'=Land & sea"
    assert topics.share[2] == pytest.approx(before.topics.share[[0, 2]].sum())
    sums = before.effects.query("topic in (0, 2)").groupby("term", sort=False).estimate.sum()
    np.testing.assert_allclose(edited.effects.query("topic == 2").estimate, sums)
    assert edited.themes.query("mode == 'topic'").weight.sum() == pytest.approx(1, abs=1e-4)
    page = (folder / "report.html").read_text("utf-8")
    assert "=Land &amp; sea" in page
    assert [f'href="#topic-{topic}"' in page for topic in range(4)] == [False, False, True, True]


def test_an_earlier_run_and_the_input_are_safe(folder, table, no_training):
    before = contents(folder)
    with pytest.raises(FileExistsError, match="--overwrite"):
        explore(table, out=folder)
    with pytest.raises(FileExistsError, match="replace the input"):
        explore(folder / "documents.csv", out=folder, overwrite=True)
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["run", "new/run"])
def test_an_interrupted_run_leaves_nothing_and_loses_nothing(folder, table, monkeypatch, name):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    before = contents(folder)
    monkeypatch.setattr(Trainer, "fit", interrupt)
    with pytest.raises(KeyboardInterrupt):
        explore(table, out=folder.parent / name, overwrite=True, progress=False)
    assert contents(folder) == before
    assert list(folder.parent.iterdir()) == [folder]


def test_a_full_disk_leaves_the_earlier_report_and_tables(folder, monkeypatch):
    def full(exploration):
        raise OSError("No space left on device")

    (folder / "edits.yaml").write_text("merge: [[0, 1]]")
    before = contents(folder)
    monkeypatch.setattr("lightning_topics.exploration.pipeline.render_page", full)
    with pytest.raises(OSError, match="No space"):
        rebuild_report(folder)
    assert contents(folder) == before


def test_overwriting_with_passages_keeps_users_files_and_drops_stale_ones(folder, table):
    (folder / "edits.yaml").write_text("names: {0: Mine}")
    (folder / "notes.txt").write_text("mine")
    texts = ["\n\n".join(table.text[start : start + 4]) for start in range(0, 32, 4)]
    explore(texts, passage_words=25, num_topics=4, refits=0, out=folder, overwrite=True, progress=False)
    assert contents(folder).keys() == {
        *(
            "report.html",
            "model.ckpt",
            "config.yaml",
            "run.zip",
            "edits.yaml",
            "edits-earlier-1.yaml",
            "notes.txt",
        ),
        *(f"{name}.csv" for name in ("documents", "passages", "topics", "words", "typical", "effects")),
    }
    assert (folder / "edits-earlier-1.yaml").read_text() == "names: {0: Mine}"
    passages, documents = pd.read_csv(folder / "passages.csv"), pd.read_csv(folder / "documents.csv")
    assert passages.text.str.strip().tolist() == table.text[:32].tolist()
    assert documents.text.tolist() == texts
    np.testing.assert_allclose(documents[TOPICS], passages.groupby("row")[TOPICS].mean(), atol=1e-6)


def test_a_newer_damaged_or_absent_run_is_named(folder):
    saved = (folder / "run.zip").read_bytes()
    with zipfile.ZipFile(folder / "run.zip", "w") as archive:
        archive.writestr("run.json", json.dumps({"format_version": 2}))
    with pytest.raises(ValueError, match="format 2"):
        rebuild_report(folder)
    (folder / "run.zip").write_bytes(saved[: len(saved) // 2])
    with pytest.raises(ValueError, match="damaged"):
        rebuild_report(folder)
    with pytest.raises(FileNotFoundError, match=r"no run\.zip"):
        rebuild_report(folder.parent)
