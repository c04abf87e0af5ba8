import copy

import numpy as np
import pandas as pd
import pytest

from lightning_topics import InputError, apply, explore, open_run, sample, update
from lightning_topics.cli.main import main
from tests.analysis.posts import posts
from tests.stored import FIXTURES

OLD = posts(240)
NEXT = posts(120, seed=1).assign(year=2022, party=["Green", "republican", "Democratic"] * 40)
SPACE = ["rocket", "orbit", "planet", "comet", "launch", "astronaut", "lunar", "telescope"]


@pytest.fixture(scope="module")
def fitted():
    table = OLD.assign(id=np.arange(240) + 2**62)
    columns = {"group_column": "party", "time_column": "year", "covariates": ["party", "age"]}
    return explore(table, num_topics=4, refits=0, progress=False, **columns)


@pytest.fixture
def found(fitted):
    return copy.copy(fitted)


def test_the_old_rows_topics_edits_and_periods_stay_and_an_overlap_counts_once(found, tmp_path, capsys):
    first = found.rename(2, "Mine").merge(2, 0).save(tmp_path / "first").saved.folder
    stored = {path: path.read_bytes() for path in first.iterdir()}
    pd.concat([OLD[200:], NEXT]).rename(columns=str.title).to_csv(tmp_path / "next.csv", index=False)
    main(["update", str(first), str(tmp_path / "next.csv"), "--out", str(tmp_path / "second")])
    assert "already held 40 of the 160" in capsys.readouterr().out
    assert {path: path.read_bytes() for path in first.iterdir()} == stored

    before, after = (pd.read_csv(tmp_path / run / "documents.csv", dtype=str) for run in ("first", "second"))
    pd.testing.assert_frame_equal(after.loc[:239, before.columns], before)
    assert after.text[240:].tolist() == NEXT.text.tolist()
    later = open_run(tmp_path / "second")
    assert later.documents.id[:240].tolist() == found.documents.id.tolist()
    assert later.names == found.names
    assert set(later.groups.group) == {"Democratic", "Green", "Republican"}
    kept = later.trends.query("period != '2022' and group != 'Green'").reset_index(drop=True)
    pd.testing.assert_frame_equal(kept, found.trends)

    changes = pd.read_csv(tmp_path / "second/changes.csv")
    np.testing.assert_allclose(changes.before, found.topics.share, atol=1e-6)
    np.testing.assert_allclose(changes.after, later.shares[240:].mean(), atol=1e-6)
    assert not changes.new.any()
    with pytest.raises(FileExistsError, match="being updated"):
        update(first, NEXT, out=first, overwrite=True)
    with pytest.raises(InputError, match="already holds all 120"):
        update(later, NEXT, progress=False)


def test_a_new_subject_is_named_by_apply_and_gets_a_topic_from_update(found, tmp_path):
    rng = np.random.default_rng(0)
    space = NEXT[:40].assign(text=[" ".join(rng.choice(SPACE, 25)) for _ in range(40)], subject="space")
    table = pd.concat([NEXT, space])
    (notice,) = (note for note in apply(found, table, progress=False).notes if "lacks" in note)
    assert "`update`" in notice
    assert any(word in notice for word in SPACE)

    later = update(found, table, out=tmp_path, progress=False)
    assert later.changes.new.tolist() == [False] * 4 + [True]
    assert ((later.documents.main_topic == 4) == (later.documents.subject == "space"))[240:].mean() > 0.95
    assert set(later.top_words[4][0].split()) <= set(SPACE)
    assert later.top_words.items() >= found.top_words.items()
    assert later.names.items() >= found.names.items()
    pd.testing.assert_frame_equal(
        later.documents.loc[:239, "known_words":"topic_3"], found.documents.loc[:, "known_words":"topic_3"]
    )

    third = update(tmp_path, table.assign(year=2023), progress=False)
    assert not third.changes.new.any()
    assert third.documents.main_topic[400:].tolist() == later.documents.main_topic[240:].tolist()


def test_codes_carry_over_and_the_new_rows_wait_for_their_own_sample(found):
    found.add_codes(OLD.subject[sample(found, 80).index])
    later = update(found, NEXT, progress=False)
    assert later.documents.category.tolist() == [*found.documents.category, *NEXT.subject]
    assert later.categories.query("period == '2022'").low.isna().all()
    sheet = sample(later, 60)
    assert (sheet.row > 240).all()
    later.add_codes(later.documents.subject[sheet.index])
    shares = later.categories.query("period == '2022'").set_index("category")
    truth = NEXT.subject.value_counts(normalize=True).reindex(shares.index, fill_value=0)
    assert truth.between(shares.low, shares.high).all()


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (NEXT.drop(columns="age"), "need the run's columns.*no column 'age'"),
        (NEXT.drop(columns="text"), "no column 'text'"),
        (NEXT[:0], "no documents"),
        (NEXT.assign(text=""), "no text"),
        (NEXT.assign(year=3), "dates in the run, but numbered periods"),
        (NEXT.assign(age=NEXT.age.mask(NEXT.index < 4, -99)), "--missing -99"),
        (
            NEXT.assign(text="Der Zug ist nicht da, und ich bin auf dem Weg zu ihm"),
            r"another language \(de\)",
        ),
    ],
)
def test_bad_input_is_named_and_leaves_no_folder(found, table, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        update(found, table, out=tmp_path / "run", progress=False)
    assert list(tmp_path.iterdir()) == []


def test_an_older_format_is_refused_with_what_to_do():
    with pytest.raises(InputError, match=r"older format.*Run `explore`"):
        update(FIXTURES / "format-2/exploration", NEXT)
