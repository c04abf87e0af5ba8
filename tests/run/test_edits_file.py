from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lightning_topics.run.edits import Edits, Suggestion
from lightning_topics.run.edits_file import edits_template, read_edits, write_edits, write_suggestions
from lightning_topics.run.steps import Add, Move, Place, Split
from tests.report.planted import posts, run_of

RUN = run_of(posts())


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "edits.yaml").write_text(text, "utf-8", newline="")
        return read_edits(tmp_path / "edits.yaml", RUN)

    return read


def test_the_template_changes_nothing_until_a_line_is_uncommented(read):
    template = edits_template(dict(enumerate(["ab", "cd", "ef", "gh"])), {0: "a, c"}, {2: 'Old: "#1"'})
    assert read(template) == Edits()
    assert read(template.replace("# 1: c, d", "1: No").replace("# 3: g, h", "3: 2020")).names == {
        1: "No",
        3: "2020",
    }


def test_an_offered_name_and_a_familys_are_taken_by_removing_a_mark(read):
    template = edits_template({0: ["a"], 2: ["new york"]}, {0: "a, c"}, {2: 'Old: "#1"'})
    edits = read(template.replace("# 2:", "2:").replace("# 0: a, c", "0: Tax, and spend"))
    assert (edits.names, edits.families) == ({2: 'Old: "#1"'}, {0: "Tax, and spend"})


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("#MAGA rallies", "#MAGA rallies"),
        ("Attacks and #Crooked", "Attacks and #Crooked"),
        ("Issue #1   # my note", "Issue #1"),
        ("C# and F#", "C# and F#"),
        ("!Important news", "!Important news"),
        ("&c and more", "&c and more"),
        ("@mentions", "@mentions"),
        ("'#a: b'  # note", "#a: b"),
    ],
)
def test_a_name_is_read_whole(read, typed, name):
    assert read(f"names: #mine\r\n  1: {typed}\r\n  2: b\r\nhide: [0] #junk").names == {1: name, 2: "b"}


def test_a_file_from_windows_with_one_flat_merge(read):
    edits = read("\ufeffmerge: [2, topic_0]\r\nhide: [1]\r\n")
    assert edits.merge == [[2, 0]]
    assert edits.hide == [1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hide: [4]", "numbered 0 to 3"),
        ("families: {2: a}", "not a family. They are numbered 0 to 1"),
        ("names: {1: a, topic_1: b}", "named twice"),
        ("names:\n  1: [Other]", "quotes"),
        ("names: {1: a #b}", "line 1"),
        ("hide: 1", "must be lists"),
        ("rename: {0: a}", "only entries"),
        ("names:\n  0: a\n  0: b", "given twice"),
        ("names:\n  0: a: b", "line 2"),
        ("merge: [[0, 1], [1, 2]]", "merged twice"),
        ("merge: [[0]]", "two topics or more"),
        ("merge: [[0, 1]]\nhide: [1]", "merged into another"),
        ("model_written: {names: {0: a}}", "not as `name` wrote it"),
        ("hide: [0, 1, 2, 3]", "every topic"),
    ],
)
def test_a_mistake_is_named(read, text, cause):
    with pytest.raises(ValueError, match=rf"edits\.yaml.*{cause}"):
        read(text)


NAMES = st.text(min_size=1).map(lambda name: " ".join(name.split())).filter(bool)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(NAMES)
def test_any_name_is_read_as_it_was_written(tmp_path_factory, name):
    path, suggested = tmp_path_factory.getbasetemp() / "any.yaml", {1: Suggestion(name, name, name)}
    rows = Place(2), Place(3, 10)
    steps = [
        Add(name, rows, (name,), name, new=(4,)),
        Split((0, 1), 3, (rows, rows), (5, 6)),
        Move(rows, None),
    ]
    edits = Edits({1: name}, [[0, 1]], [3], {0: name}, steps, {name: [2]}, suggested, suggested)
    write_edits(path, edits)
    assert read_edits(path, RUN) == edits


@pytest.mark.parametrize("text", ["names:\n  0: Mine  # keep this", '{"names": {"0": "Mine"}}'])
def test_suggestions_are_added_beside_what_a_person_typed(tmp_path, read, text):
    edits = read(text)
    for name in ("First", "Second"):
        edits = replace(edits, suggested={1: Suggestion(name)})
        write_suggestions(tmp_path / "edits.yaml", edits, RUN)
        assert read_edits(tmp_path / "edits.yaml", RUN) == edits
    assert ("keep this" in (tmp_path / "edits.yaml").read_text()) == ("keep this" in text)
