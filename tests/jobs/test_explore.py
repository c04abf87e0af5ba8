import errno
import json
import zipfile
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from lightning.pytorch import Trainer

from lightning_topics import WLDA, ContrastiveClusters, apply, explore, rebuild_report
from lightning_topics.jobs.fitting import steps
from lightning_topics.run.archive import load_run, save_run
from lightning_topics.run.cautions import cautions
from lightning_topics.run.tables.declared import Tables
from tests.analysis.posts import SUBJECTS, posts
from tests.analysis.runs import changed
from tests.corpora import planted_texts

TOPICS = [f"topic_{number}" for number in range(4)]
MAIN = ["main_topic", "main_name"]


def topic_of(exploration, subject):
    (topic,) = (
        row.topic for row in exploration.topics.itertuples() if row.words.split()[0] in SUBJECTS[subject]
    )
    return topic


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def test_documents_keep_their_rows_and_match_the_checkpoint(explored, table):
    documents = pd.read_csv(explored[0] / "documents.csv", keep_default_na=False)
    ours = [*table, "known_words", *TOPICS, "dropped_as_duplicate", *MAIN]
    assert documents.columns.tolist()[: len(ours)] == ours
    assert documents.row.tolist() == list(range(1, len(table) + 1))
    assert documents.text.tolist() == [*table.text[:-1], "'" + table.text.iloc[-1]]
    assert documents.age.tolist() == table.age.tolist()
    assert documents.known_words.tolist()[-4:-1] == [25, 0, 25]
    assert np.flatnonzero(documents.dropped_as_duplicate).tolist() == [193]
    model = ContrastiveClusters.load_from_checkpoint(explored[0] / "model.ckpt")
    np.testing.assert_allclose(documents[TOPICS], model.transform(table.text.tolist()), atol=1e-5)


def test_the_tables_follow_from_the_documents_that_count(explored):
    documents = pd.read_csv(explored[0] / "documents.csv").query(
        "known_words > 0 and not dropped_as_duplicate"
    )
    topics, trends, effects = (
        pd.read_csv(explored[0] / f"{name}.csv") for name in ("topics", "trends", "effects")
    )
    assert topics.documents.tolist() == documents.main_topic.value_counts().sort_index().tolist()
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
    for name in before.keys() - {"run.zip", "model.ckpt", "config.yaml", "edits.yaml", "documents.csv"}:
        (folder / name).unlink()
    rebuild_report(folder)
    after = contents(folder)
    assert after.keys() == before.keys()
    assert [name for name in before if before[name] != after[name] and name != "report.xlsx"] == []


def test_a_workbook_that_is_open_or_was_changed_is_not_lost(folder):
    book = openpyxl.load_workbook(folder / "report.xlsx")
    book.active["A1"] = "Mine"
    book.save(folder / "report.xlsx")
    mine = (folder / "report.xlsx").read_bytes()
    (folder / "~$report.xlsx").touch()
    with pytest.warns(UserWarning, match=r"is open.*report-new-1"):
        rebuild_report(folder)
    assert (folder / "report.xlsx").read_bytes() == mine
    (folder / "~$report.xlsx").unlink()
    with pytest.warns(UserWarning, match="You had changed"):
        rebuild_report(folder)
    assert (folder / "report-earlier-1.xlsx").read_bytes() == mine
    assert (folder / "report.xlsx").read_bytes() != mine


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
    assert "=Land & sea" in pd.read_excel(folder / "report.xlsx", engine="openpyxl").to_string()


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
        raise OSError(errno.ENOSPC, "No space left on device", "a hidden draft")

    (folder / "edits.yaml").write_text("merge: [[0, 1]]")
    before = contents(folder)
    monkeypatch.setattr("lightning_topics.report.page.render_page", full)
    with pytest.raises(OSError, match=f"No space.*{folder}.$"):
        rebuild_report(folder)
    assert contents(folder) == before


def test_overwriting_with_passages_keeps_users_files_and_drops_stale_ones(folder, table):
    (folder / "edits.yaml").write_text("names: {0: Mine}")
    (folder / "notes.txt").write_text("mine")
    texts = ["\n\n".join(table.text[start : start + 4]) for start in range(0, 32, 4)]
    explore(texts, passage_words=25, num_topics=4, refits=0, out=folder, overwrite=True, progress=False)
    assert contents(folder).keys() == {
        "together.csv",
        *(
            "report.html",
            "report.xlsx",
            "model.ckpt",
            "config.yaml",
            "run.zip",
            "edits.yaml",
            "edits-earlier-1.yaml",
            "notes.txt",
        ),
        *(f"{name}.csv" for name in ("documents", "passages", "topics", "words", "typical", "effects")),
        "families.csv",
    }
    assert (folder / "edits-earlier-1.yaml").read_text() == "names: {0: Mine}"
    passages, documents = pd.read_csv(folder / "passages.csv"), pd.read_csv(folder / "documents.csv")
    assert passages.text.str.strip().tolist() == table.text[:32].tolist()
    assert documents.text.tolist() == texts
    np.testing.assert_allclose(documents[TOPICS], passages.groupby("row")[TOPICS].mean(), atol=1e-6)


def test_a_newer_damaged_or_absent_run_is_named(folder):
    saved = (folder / "run.zip").read_bytes()
    with zipfile.ZipFile(folder / "run.zip", "w") as archive:
        archive.writestr("run.json", json.dumps({"format_version": 99}))
    with pytest.raises(ValueError, match="format 99"):
        rebuild_report(folder)
    (folder / "run.zip").write_bytes(saved[: len(saved) // 2])
    with pytest.raises(ValueError, match="damaged"):
        rebuild_report(folder)
    with pytest.raises(FileNotFoundError, match=r"no run\.zip"):
        rebuild_report(folder.parent)


def test_names_and_merges_reach_every_table(folder):
    before = pd.read_csv(folder / "documents.csv")
    (folder / "edits.yaml").write_text("names: {2: Land}\nmerge: [[2, 0]]\nfamilies:\n  0: Tax, and spend")
    rebuild_report(folder)
    after = pd.read_csv(folder / "documents.csv")
    pd.testing.assert_frame_equal(after.loc[:, :"topic_3"], before.loc[:, :"topic_3"])
    pd.testing.assert_series_equal(after.main_topic, before.main_topic.replace(0, 2))
    assert set(after.main_name[after.main_topic == 2]) == {"Land"}
    assert after.main_name.isna().tolist() == (after.known_words == 0).tolist()
    for name in ("topics", "words", "typical", "effects", "groups", "trends", "stability"):
        assert set(pd.read_csv(folder / f"{name}.csv").query("topic == 2").name) == {"Land"}, name
    for name in ("themes", "comparison"):
        assert "Land" in set(pd.read_csv(folder / f"{name}.csv").name), name
    topics, families = pd.read_csv(folder / "topics.csv"), pd.read_csv(folder / "families.csv")
    assert families.name[0] == "Tax, and spend"
    assert (families.share.sum(), families.documents.sum()) == (pytest.approx(1), topics.documents.sum())


def test_a_sorted_documents_file_is_retagged_and_a_foreign_one_left(folder):
    documents = pd.read_csv(folder / "documents.csv").sort_values("age").assign(category="mine")
    documents.to_csv(folder / "documents.csv", index=False, encoding="utf-8-sig")
    (folder / "edits.yaml").write_text("merge: [[3, 1]]")
    rebuild_report(folder)
    after = pd.read_csv(folder / "documents.csv")
    np.testing.assert_array_equal(after.main_topic, documents.main_topic.replace(1, 3))
    assert set(after.category) == {"mine"}
    assert not list(folder.glob("documents-earlier*"))
    documents.to_csv(folder / "documents.csv", index=False, sep=";", decimal=",")
    saved = (folder / "documents.csv").read_bytes()
    with pytest.warns(UserWarning, match="not updated"):
        rebuild_report(folder)
    assert (folder / "documents.csv").read_bytes() == saved


@pytest.mark.parametrize(("group", "time", "cluster", "covariates"), list(product([False, True], repeat=4)))
def test_every_choice_of_columns_survives_the_file(explored, tmp_path, group, time, cluster, covariates):
    run = explored[1].run
    roles = {"group": group, "time": time, "cluster": cluster}
    unasked = [role for role, asked in roles.items() if not asked]
    run = changed(
        run,
        columns=replace(run.columns, **dict.fromkeys(unasked)),
        documents=run.documents.drop(columns=[role.replace("time", "date") for role in unasked]),
        covariates=run.rows.covariates[["party"] * group + ["age"] * covariates],
        weights=run.themes.weights[: len(run.themes.weights) * (group and time)],
    )
    save_run(run, tmp_path / "run.zip")
    found = rebuild_report(tmp_path)
    assert len(found.effects) == 4 * (group + covariates)
    assert [(tmp_path / name).exists() for name in ("groups.csv", "trends.csv")] == [group, time]


def test_a_format_1_run_is_migrated_whole(tmp_path):
    stored = Path(__file__).parents[1] / "fixtures/format-1/exploration/run.zip"
    run = load_run(stored)
    assert (run.columns.group, run.columns.time, run.asked["refits"], run.topics.families) == (
        "desk",
        "year",
        1,
        [],
    )
    assert [len(words) for words in run.refits.stability.words] == [10] * 4
    with zipfile.ZipFile(stored) as old, zipfile.ZipFile(tmp_path / "run.zip", "w") as plain:
        # What the first release stored with no optional column.
        parts = json.loads(old.read("run.json"))
        parts["settings"] |= {"group_column": None, "time_column": None, "covariates": []}
        changed = {
            "run.json": json.dumps(parts),
            "covariates.parquet": pd.DataFrame(index=range(9)).to_parquet(index=False),
            "themes.parquet": run.themes.weights[:0].to_parquet(index=False),
        }
        for name in old.namelist():
            plain.writestr(name, changed.get(name) or old.read(name))
    documents = pd.DataFrame(run.tags.passage_shares).add_prefix("topic_")
    documents.insert(0, "known_words", 12)
    documents.insert(0, "main_topic", "mine")
    documents.to_csv(tmp_path / "documents.csv", index=False)
    (tmp_path / "families.csv").write_text("mine")
    assert rebuild_report(tmp_path).topics.share.tolist() == pytest.approx(run.tags.passage_shares.mean(0))
    after = pd.read_csv(tmp_path / "documents.csv")
    np.testing.assert_array_equal(after.main_topic, run.tags.shares.argmax(1))
    assert set(after.input_main_topic) == {(tmp_path / "families.csv").read_text()}


def test_files_that_no_run_wrote_stay_or_stop_the_run(tmp_path, monkeypatch):
    table = posts(64).assign(text=planted_texts(64))
    run = partial(explore, refits=0, out=tmp_path, overwrite=True, progress=False)
    mine = dict.fromkeys(("themes.csv", "comparison.csv", "groups.csv"), b"mine")
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    earlier = run(table, num_topics=4)
    (tmp_path / "edits.yaml").write_text("names: {0: 'First: #1', 3: Last}")
    rebuild_report(tmp_path)
    again = run(table[earlier.main_topic.to_numpy() != 3], num_topics=3, seed=1)
    assert mine.items() <= contents(tmp_path).items()
    offered = (tmp_path / "edits.yaml").read_text()
    same = next(topic for topic, words in again.top_words.items() if words[0] in earlier.top_words[0])
    assert f'# {same}: "First: #1"' in offered
    assert "Last" not in offered

    before = contents(tmp_path)
    monkeypatch.setattr(Trainer, "fit", lambda *args, **kwargs: pytest.fail("training started"))
    with pytest.raises(FileExistsError, match=r"groups\.csv is in the way"):
        run(table, group_column="party")
    assert contents(tmp_path) == before


def test_the_later_of_two_runs_into_one_folder_is_refused(table, tmp_path, monkeypatch):
    def second_run(*args):
        with pytest.raises(FileExistsError, match="Another run is writing"):
            explore(table, out=tmp_path / "new", overwrite=True)
        raise KeyboardInterrupt

    monkeypatch.setattr(steps, "fit_run", second_run)
    with pytest.raises(KeyboardInterrupt):
        explore(table, out=tmp_path / "new")


@pytest.mark.parametrize("locked", ["effects.csv", "words.csv"])
def test_a_file_that_is_open_elsewhere_leaves_the_earlier_run_whole(folder, monkeypatch, locked):
    def refuse(source, target, move=Path.replace):
        if target == folder / locked:
            raise PermissionError(errno.EACCES, "Permission denied", str(source))
        return move(source, target)

    (folder / "edits.yaml").write_text("merge: [[0, 1]]")
    (folder / "groups.csv").unlink()
    before = contents(folder)
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(PermissionError, match=f"{locked} cannot be replaced"):
        rebuild_report(folder)
    assert contents(folder) == before


@pytest.mark.parametrize("model", [WLDA, WLDA(4)], ids=["class", "instance"])
def test_any_model_and_tokenizer(tmp_path, model):
    def shouted(text):
        return text.upper().split()

    table = posts(32)
    found = explore(
        table, model=model, tokenizer=shouted, num_topics=4, refits=1, out=tmp_path, progress=False
    )
    assert found.top_words[0][0].isupper()
    assert WLDA.load_from_checkpoint(tmp_path / "model.ckpt").top_words() == list(found.top_words.values())
    tagged = apply(tmp_path, table, tokenizer=shouted, progress=False).table
    assert tagged.main_topic.tolist() == found.main_topic.tolist()
    with pytest.raises(ValueError, match="own tokenizer"):
        apply(tmp_path, table)


def test_topics_that_rest_on_little_get_a_warning(explored):
    run = explored[1].run
    assert cautions(explored[1].tables) == []
    shares = run.tags.passage_shares.copy()
    shares[np.flatnonzero(shares.argmax(1) == 2)[5:]] = [1, 0, 0, 0]
    found = Tables(changed(run, shares=shares, passage_shares=shares))
    assert "may be chance: 2." in cautions(found)[0]
