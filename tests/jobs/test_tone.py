"""Tone and drivers, from `explore` through edits, codes, `apply` and `update`."""

import numpy as np
import pandas as pd
import pytest

from lightning_topics import InputError, apply, explore, open_run, update
from lightning_topics.cli.summary import show
from lightning_topics.jobs.fitting.toning import with_tones
from lightning_topics.report.page import render_page
from lightning_topics.run.tables.declared import Tables
from tests.analysis.reviews import COSTS, OPTIONS, SUBJECTS, named, reviews
from tests.analysis.runs import changed
from tests.text.embeddings.test_sentiment import classifier

TABLE = reviews()


@pytest.fixture
def found(rated):
    return open_run(rated)


def complaints(table, by="name"):
    return table[table.tone == "complaint"].set_index(by)


def test_drivers_find_the_costs(found, rated, capsys):
    table = complaints(pd.read_csv(rated / "drivers.csv"))
    assert table.impact.sort_values().index.tolist() == ["staff", "food", "bed"]
    for subject, cost in COSTS.items():
        assert table.estimate[subject] == pytest.approx(-cost, abs=0.6)
    topics = found.topics.set_index("name")
    assert topics.complaint[list(SUBJECTS)].to_dict() == pytest.approx(
        dict((TABLE[list(SUBJECTS)] < 0).mean()), abs=0.08
    )
    raised = TABLE.score[found.mentions[topics.topic["staff"]].to_numpy()][5:]
    assert topics.outcome["staff"] == pytest.approx(raised.mean(), abs=0.1)
    for own in found.topics, found.groups, found.trends:
        assert (own.praise + own.complaint <= own.mentions + 1e-9).all() and own.complaint_high.notna().all()
    assert pd.read_csv(rated / "passages.csv").tone.between(-1, 1).all()
    assert "Left out of the drivers for a blank 'score': 5 of the 240 documents." in found.notes
    show(found.tables, rated)
    assert "net promoter score" in capsys.readouterr().out


def test_tone_follows_edits(found):
    numbers = {name: topic for topic, name in found.names.items()}
    before = complaints(found.drivers).documents
    rows = 1 + np.flatnonzero((found.documents.complains_of == "bed") & (TABLE.food == 0))
    found.move(rows=rows.tolist(), topic=numbers["food"])
    assert complaints(found.drivers).documents["bed"] == before["bed"] - len(rows) < before["bed"]
    found.merge(numbers["food"], numbers["bed"])
    assert "bed" not in set(found.drivers.name)
    assert complaints(found.drivers).documents["food"] > before["food"]


def test_categories_take_the_tone_of_their_own_passages(found):
    codes = TABLE[list(SUBJECTS)].apply(lambda row: "; ".join(row.index[row != 0].str.title()), axis=1)
    table = complaints(found.add_codes(codes.sample(80, random_state=0)).category_drivers, "category")
    assert table.estimate.sort_values().index.tolist() == ["Staff", "Food", "Bed"]
    assert table.mentions["Staff"] == pytest.approx((TABLE.staff < 0).mean(), abs=0.06)


def test_apply_needs_no_outcome_and_repeats_the_run(found):
    tagged, columns = apply(found, TABLE[["text"]], progress=False).table, ["tone", "praises", "complains_of"]
    pd.testing.assert_frame_equal(tagged[columns], found.documents[columns])


def test_update_keeps_earlier_tones_and_takes_new_outcomes(found):
    later = update(found, reviews(60, seed=1).assign(year=2023), all_new=True, progress=False)
    assert later.passages.tone[: len(found.passages)].tolist() == found.passages.tone.tolist()
    assert complaints(later.drivers).documents["staff"] > complaints(found.drivers).documents["staff"] + 10
    filled = update(found, TABLE.assign(id=TABLE.index), progress=False)
    assert filled.rows.outcome.tolist() == TABLE.score.tolist()
    with pytest.raises(InputError, match="need the run's columns"):
        update(found, TABLE.drop(columns="score"), progress=False)


def test_a_bad_yes_is_not_taken_for_praise(found):
    table = TABLE.assign(
        left=np.where(TABLE.score < 7, "yes", "no"), kind=np.where(TABLE.score < 7, "a", "b")
    )
    churn = named(explore(table, outcome_column="left", covariates=["left", "kind"], **OPTIONS))
    np.testing.assert_array_equal(churn.shares, found.shares)  # the topics see no outcome
    assert complaints(churn.drivers).estimate["staff"] > 0.3
    assert any("A lower 'left' is read as the better one" in note for note in churn.notes)
    assert any("do not hold 'kind' fixed" in note for note in churn.notes)


def test_an_outcome_that_the_texts_do_not_predict_teaches_no_tone(found):
    documents = found.run.documents.assign(outcome=np.random.default_rng(0).permutation(TABLE.score) * 1.0)
    found = Tables(with_tones(changed(found.run, documents=documents), found.tables.plan.used, None, print))
    assert 'id="drivers"' in render_page(found)
    assert not found.passages.tone.any() and found.drivers.estimate.isna().all()
    assert any("no tone was learned" in note for note in found.run.origin.notes)


def test_a_named_model_gives_tone_without_an_outcome(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    classifier(tmp_path / "mood")
    explore(TABLE, tone_model=tmp_path / "mood", out=tmp_path / "run", passage_words=0, **OPTIONS)
    found = open_run(tmp_path / "run")
    assert (
        found.drivers.empty and "complaint" in found.topics and (tmp_path / "run" / "passages.csv").is_file()
    )
    assert apply(found, TABLE[:9], progress=False).table.tone.tolist() == found.documents.tone[:9].tolist()
    assert str(tmp_path).encode() not in (tmp_path / "run" / "run.zip").read_bytes()


def test_mistakes_are_refused_before_training(no_training):
    with pytest.raises(InputError, match="cannot also be a text_column"):
        explore(TABLE, "text", outcome_column="text", progress=False)
    with pytest.raises(InputError, match="reads English"):
        explore(TABLE, tone=True, language="de", **OPTIONS)
