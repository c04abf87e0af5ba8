import copy

import numpy as np
import pandas as pd
import pytest

from lightning_topics import InputError, apply, explore, open_run, rebuild_report, sample, update
from lightning_topics.cli.main import main
from lightning_topics.run import folder
from tests.analysis.posts import posts
from tests.kills import moments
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


def test_an_id_tells_the_held_rows_and_they_take_their_new_codes_and_weights(capsys):
    table = pd.concat([OLD[:120], NEXT[:40]], ignore_index=True).assign(weight=1.0, ticket=range(500, 660))
    table["code"] = table.subject.where(table.index % 3 == 0)
    columns = {"group_column": "party", "weight_column": "weight", "check_column": "code"}
    first = explore(table[:120], id_column="ticket", num_topics=4, refits=0, progress=False, **columns)
    first.add_codes(pd.Series({0: "corrected"}), overwrite=True)
    table = table.assign(
        weight=1.0 + table.index % 2,
        code=table.code.mask(table.index == 1, table.subject),
        party=table.party.replace("Democratic", "Dem"),
        text=table.text.mask(table.index % 10 == 5, table.text + " edited"),
    )
    later = update(first, table)
    said = capsys.readouterr().out
    for fact in (
        "held 120 of the 160 rows, going by 'ticket'",
        "60 of them take their new w",
        "1 of them take",
    ):
        assert fact in said
    assert later.documents.weight.tolist() == later.rows.weight.tolist() == table.weight.tolist()
    assert later.run.code_cells().dropna().to_dict() == table.code.dropna().to_dict() | {0: "corrected"}
    assert "Dem" not in set(later.groups.group)
    assert first.documents.weight.eq(1).all()

    revised = update(first, table[:120], progress=False)
    assert revised.changes.empty
    assert revised.rows.weight.tolist() == table.weight[:120].tolist()
    with pytest.raises(InputError, match=r"no column 'ticket'.*--all_new"):
        update(first, table.drop(columns="ticket"))
    with pytest.raises(InputError, match="leave id_column out"):
        update(first, table, id_column="ticket", all_new=True)


def test_a_change_in_who_answered_is_named_and_not_announced(found, tmp_path, capsys):
    more = posts(480, seed=2).query("year >= 2018 or subject != 'clinic'")
    more = pd.concat([more.query("party == 'Republican'"), more.query("party != 'Republican'")[::12]])
    more.to_csv(tmp_path / "next.csv", index=False)
    first = found.save(tmp_path / "first").saved.folder
    main(["update", str(first), str(tmp_path / "next.csv"), "--out", str(tmp_path / "next"), "--all_new"])
    said = capsys.readouterr().out
    assert "the latest 260 documents (2014 to 2021) with the 240 before" in said
    assert "The mix of party moved: Democratic from 50% to 8%, Republican from 50% to 92%." in said
    assert "No topic changed" in said
    assert pd.read_csv(tmp_path / "next/changes.csv").low.max() > 0


@pytest.mark.parametrize("job", ["save", "report", "sample"])
def test_a_kill_at_any_step_of_a_job_leaves_one_whole_run(found, tmp_path, job):
    """`explore` and `update` write a run as `save` does."""

    def files(home):
        return {path.name: path.read_bytes() for path in home.iterdir() if not path.name.startswith(".")}

    home, codes = found.rename(1, "Mine").save(tmp_path / "run").saved.folder, OLD.subject[:40]
    actions = {
        "save": lambda home: open_run(FIXTURES / "format-3/updated").save(home, overwrite=True),
        "report": lambda home: rebuild_report(home, codes),
        "sample": lambda home: sample(home, 10),
    }
    before, copies, after = files(home), moments(home, actions[job]), files(home)
    assert before != after
    for killed in copies:
        assert any(files(killed).items() <= whole.items() for whole in (before, after))
        assert files(folder.with_run(killed)) in (before, after)


def test_an_older_format_is_refused_with_what_to_do():
    with pytest.raises(InputError, match=r"older format.*Run `explore`"):
        update(FIXTURES / "format-2/exploration", NEXT)
