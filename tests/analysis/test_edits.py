import pytest

from lightning_topics.analysis.edits import Edits, edits_template, read_edits


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "edits.yaml").write_text(text, "utf-8", newline="")
        return read_edits(tmp_path / "edits.yaml", 4)

    return read


def test_the_template_changes_nothing_until_a_line_is_uncommented(read):
    template = edits_template(["a b", "c d", "e f", "g h"])
    assert read(template) == Edits()
    assert read(template.replace("# 1: c d", "1: No").replace("# 3: g h", "3: 2020")).names == {
        1: "No",
        3: "2020",
    }


def test_a_file_from_windows_with_one_flat_merge(read):
    edits = read("\ufeffmerge: [2, topic_0]\r\nhide: [1]\r\n")
    assert edits.members(4) == {1: [1], 2: [2, 0], 3: [3]}
    assert edits.hide == [1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hide: [4]", "numbered 0 to 3"),
        ("hide: 1", "must be lists"),
        ("rename: {0: a}", "only entries"),
        ("names:\n  0: a\n  0: b", "given twice"),
        ("names:\n  0: a: b", "line 2"),
        ("merge: [[0, 1], [1, 2]]", "merged twice"),
        ("merge: [[0]]", "two topics or more"),
        ("merge: [[0, 1]]\nnames: {1: a}", "merged into another"),
        ("hide: [0, 1, 2, 3]", "every topic"),
    ],
)
def test_a_mistake_is_named(read, text, cause):
    with pytest.raises(ValueError, match=rf"edits\.yaml.*{cause}"):
        read(text)
