"""Splitting, adding, moving and grouping, as an analyst does them."""

from copy import copy

import numpy as np
import pandas as pd
import pytest

from lightning_topics import InputError, apply, explore, open_run, rebuild_report, update
from lightning_topics.report.method import method_paragraph
from lightning_topics.run.tables import shaping
from lightning_topics.text.passages.by_length import document_proportions
from tests.corpora import THEMES
from tests.stored import FIXTURES

PARKING = ["garage", "valet", "parking", "ramp", "barrier", "permit"]
SPACE = ["rocket", "orbit", "comet", "planet", "lunar", "probe", "galaxy", "nebula"]


def table_of(sizes, seed=0):
    """`subject` numbers the themes, then parking and space."""
    rng, words = np.random.default_rng(seed), [*THEMES, PARKING, SPACE]
    subjects = rng.permutation(np.repeat(range(len(sizes)), sizes))
    texts = [" ".join(rng.choice(words[subject], 8)) for subject in subjects]
    return pd.DataFrame({"text": texts, "subject": subjects, "desk": rng.choice(["a", "b"], len(texts))})


TABLE = table_of([40, 40, 30, 20, 10])
TABLE.loc[0, "text"] = "no comment"
NEW = table_of([8, 8, 8, 8, 8], seed=1)


def rows_of(subject):
    return [row for row in TABLE.index[TABLE.subject == subject] + 1 if row > 1]


@pytest.fixture(scope="module")
def fitted():
    return explore(TABLE, num_topics=3, group_column="desk", refits=1, progress=False)


def same_tables(first, second):
    for name in ("documents", "topics", "groups", "families", "passages"):
        pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name), check_dtype=False)


@pytest.fixture
def mixed(fitted):
    """The topic with most subjects."""
    return int(TABLE.subject.groupby(fitted.main_topic.to_numpy()).nunique().idxmax())


def test_a_split_parts_subjects_and_leaves_all_else(fitted, mixed):
    found = copy(fitted)
    inside = (found.main_topic == mixed).fillna(False).to_numpy(bool)
    parts = TABLE.subject[inside].nunique()
    assert parts > 1 and found.suggestions.query("action == 'split'").topics.iloc[0] == [mixed]
    found.split(mixed, into=parts)
    own, others = [mixed, *range(3, 2 + parts)], [topic for topic in range(3) if topic != mixed]
    assert (pd.crosstab(found.main_topic[inside].to_numpy(), TABLE.subject[inside]) > 0).sum().eq(1).all()
    assert set(found.main_topic[inside]) == set(own)
    np.testing.assert_allclose(found.shares[own].sum(axis=1), fitted.shares[mixed], atol=1e-6)
    assert found.mentions[own].any(axis=1).equals(fitted.mentions[mixed])
    assert found.main_topic[~inside].equals(fitted.main_topic[~inside])
    assert found.shares[others].equals(fitted.shares[others])
    assert [found.names[topic] for topic in others] == [fitted.names[topic] for topic in others]
    for topic in own:
        words = [*THEMES, PARKING][
            TABLE.subject[(found.main_topic == topic).fillna(False).to_numpy(bool)].iloc[0]
        ]
        assert set(" ".join(found.top_words[topic][:3]).split()) <= set(words)
        assert found.names[topic].lower().replace(",", " ").split()[0] in words
    assert found.topics.set_index("topic").stability[own].isna().all()
    assert "we split 1 topic." in method_paragraph(found.tables)
    same_tables(found.undo(), fitted)


def test_a_split_of_a_merge_around_examples(fitted):
    found = copy(fitted).merge(0, 1, 2).split(0, around=rows_of(3)[:2])
    assert found.main_topic.index[(found.main_topic == 3).fillna(False)].tolist() == rows_of(3)
    with pytest.raises(InputError, match="split as one"):
        found.unmerge(0)


@pytest.mark.parametrize(
    "given",
    [
        {"rows": rows_of(4)[:3]},
        {"keywords": ["garag*", "valet"]},
        {"description": "Where is the ramp to the garages?"},
    ],
    ids=str,
)
def test_an_added_topic_takes_its_subject_alone_also_in_new_rows(fitted, given):
    found = copy(fitted).add_topic("Parking", **given)
    taken = (found.main_topic == 3).fillna(False).to_numpy(bool)
    assert found.main_topic.index[taken].tolist() == rows_of(4)
    assert found.documents[~taken][fitted.documents.columns].equals(fitted.documents[~taken])
    assert found.names == fitted.names | {3: "Parking"}
    assert set(" ".join(found.top_words[3][:3]).split()) <= set(PARKING)
    assert (apply(found, NEW, progress=False).table.main_name == "Parking").tolist() == (
        NEW.subject == 4
    ).tolist()


def test_answers_hold_and_are_not_asked_again(fitted):
    found = copy(fitted).add_topic("Parking", rows=rows_of(4)[:3])
    best = found.candidates("Parking", 4)
    assert set(best.row) <= set(rows_of(4)[3:])
    found.refine("Parking", yes=[rows_of(0)[0]], no=best[:1])
    assert found.main_topic[rows_of(0)[0]] == 3 != found.main_topic[best.row[0]]
    assert best.row[0] not in set(found.candidates(3, 50).row)


def test_a_move_changes_those_rows_alone(fitted):
    first, second = rows_of(0)[:2]
    topic = (fitted.main_topic[first] + 1) % 3
    found = copy(fitted).move([first], topic).move([(second, 1)], None)
    assert found.documents.drop([first - 1, second - 1]).equals(
        fitted.documents.drop([first - 1, second - 1])
    )
    assert (
        found.mentions.loc[first].tolist()
        == (found.shares.loc[first] == 1).tolist()
        == list(np.arange(3) == topic)
    )
    assert pd.isna(found.main_topic[second]) and not found.mentions.loc[second].any()
    np.testing.assert_allclose(found.shares.sum(axis=1), 1, atol=1e-5)
    assert found.names == fitted.names


def test_one_passage_of_a_text_moves():
    found = open_run(FIXTURES / "format-3-9820385/coded")
    row = int(found.passages.query("passage == 2").row.iloc[0])
    before = found.passages.query("row == @row").main_topic.tolist()
    topic = next(topic for topic in found.names if topic not in before)
    passages = found.move([(row, 2)], topic).passages
    assert passages.query("row == @row").main_topic.tolist() == [before[0], topic, *before[2:]]
    assert set(found.mentions.columns[found.mentions.loc[row]]) == {before[0], topic, *before[2:]}
    means = document_proportions(
        passages.row - 1, passages.known_words, passages.filter(regex=r"topic_\d").to_numpy()
    )
    np.testing.assert_allclose(found.documents.filter(regex=r"topic_\d"), means, atol=1e-6)


def test_a_family_of_ones_own(fitted):
    found = copy(fitted).family("Both", [0, 2])
    own = found.families.set_index("name").loc["Both"]
    assert (own.topics, own.mentions) == ("0 2", pytest.approx(fitted.mentions[[0, 2]].any(axis=1).mean()))
    assert (found.topics.family == own.family).tolist() == [True, False, True]
    with pytest.raises(InputError, match="Topic 2 would be in two families, 'Both' and 'Other'"):
        found.family("Other", [1, 2])


def test_the_file_does_what_python_does_and_no_number_reaches_another_topic(fitted, mixed, tmp_path):
    row, edits = rows_of(0)[0], tmp_path / "edits.yaml"
    copy(fitted).save(tmp_path)
    lines = [f"- {{split: {mixed}}}", "- {add: Parking, keywords: [garage]}", f"- {{move: [{row}], to: 4}}"]
    edits.write_text("names: {3: Half}\ngroup: {Mine: [3, 4]}\nshape:\n" + "\n".join(lines))
    found = copy(fitted).split(mixed).add_topic("Parking", keywords="garage").move([row], 4)
    same_tables(rebuild_report(tmp_path), found.rename(3, "Half").family("Mine", [3, 4]))
    assert pd.read_csv(tmp_path / "documents.csv").topic_4[row - 1] == 1
    same_tables(open_run(found.save(tmp_path / "again").saved.folder), found)

    edits.write_text(
        "names: {3: Half}\nshape:\n" + "\n".join([*lines[1:], "- {add: Fruit, keywords: [pear]}"])
    )
    with pytest.raises(InputError, match="3 is not a topic"):
        rebuild_report(tmp_path)
    edits.write_text("shape:\n" + "\n".join(lines[1:]))
    assert rebuild_report(tmp_path).names[4] == "Parking"
    assert pd.read_csv(tmp_path / "documents.csv").filter(regex=r"topic_\d").columns.str[-1].tolist() == list(
        "0124"
    )
    assert found.undo(4).tables.edits.shape[1:] == [] and found.tables.edits.group == {"Mine": [3]}


def test_an_update_keeps_the_shaped_topics_and_numbers_its_own_after_them(fitted, mixed):
    found = copy(fitted).add_topic("Parking", rows=rows_of(4)[:3]).split(mixed)
    table = table_of([20, 20, 15, 10, 6, 30], seed=2)
    later = update(found, table, all_new=True, progress=False)
    old, new = later.documents[: len(TABLE)], later.documents[len(TABLE) :]
    pd.testing.assert_frame_equal(old[found.documents.columns], found.documents, check_dtype=False)
    assert set(new.main_name[new.subject == 4]) == {"Parking"}
    assert (
        later.changes.query("new").topic.tolist() == [5] == new.main_topic[new.subject == 5].unique().tolist()
    )


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda found: found.move([999], 0), "no row 999"),
        (lambda found: found.move([1], 0), "Row 1 is set aside"),
        (lambda found: found.move([(2, 9)], 0), "no passage 9"),
        (lambda found: found.move([2.5], 0), "2.5 is not a `row` number"),
        (lambda found: found.move([2], 7), "7 is not a topic"),
        (lambda found: found.split(0, into=60), "too few for 60 parts"),
        (lambda found: found.split(0, into=1), "two parts or more"),
        (lambda found: found.add_topic("Odd", [rows_of(one)[0] for one in range(4)]), "no more in common"),
        (
            lambda found: found.add_topic("Odd", keywords=["zeppelin"]),
            "No text holds the words of 'zeppelin'",
        ),
        (lambda found: found.add_topic(found.names[1].upper(), keywords=["pear"]), "cannot both be called"),
        (lambda found: found.rename({0: "Same", 2: "Same"}), "cannot both be called"),
        (lambda found: found.refine(0, yes=[2]), "not added by hand"),
        (lambda found: found.undo(), "nothing to undo"),
    ],
)
def test_a_wrong_edit_is_named_and_changes_nothing(fitted, edit, said):
    found = copy(fitted)
    with pytest.raises(InputError, match=said):
        edit(found)
    assert found.tables.edits == fitted.tables.edits


def test_a_run_of_an_older_format_takes_a_move_and_says_why_it_takes_no_split():
    found = open_run(FIXTURES / "format-2-5822107/passages")
    topic = next(topic for topic in found.names if topic != found.main_topic[2])
    assert found.move([2], topic).main_topic[2] == topic
    with pytest.raises(InputError, match="older format"):
        found.split(topic)


def test_two_halves_of_one_subject_are_suggested_for_a_merge_and_unplaced_texts_for_a_topic(fitted):
    found = copy(fitted).add_topic("Fruit", rows=rows_of(0)[:5]).add_topic("More fruit", keywords=["valet"])
    found.move(rows_of(0)[:20], 3).move(rows_of(0)[20:], 4).move(rows_of(4), 0).move(rows_of(3), None)
    hints = found.suggestions.set_index("action")
    assert hints.topics[["merge"]].tolist() == [[3, 4]]
    assert {row for row, _ in hints.rows[["add"]].iloc[0]} <= set(rows_of(3))


@pytest.mark.parametrize(
    ("refits_say", "kept"), [({}, [0, 2, 3]), ({0: "merge"}, [1, 3]), ({0: "family", 2: "split"}, [0, 2, 3])]
)
def test_no_topic_is_told_both_to_merge_and_to_split(fitted, monkeypatch, refits_say, kept):
    found = {"action": ["split", "merge", "split", "add"], "topics": [[0], [0, 2], [2], []]}
    monkeypatch.setattr(shaping, "_suggestions", lambda state: pd.DataFrame(found))
    monkeypatch.setattr(shaping, "remedies", lambda state: refits_say)
    assert shaping.suggestions.__wrapped__(fitted.tables).index.tolist() == kept
