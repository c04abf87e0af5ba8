import pytest

from lightning_topics.text.repeats import duplicate_keys, placeholders
from tests.corpora import planted_texts


def test_duplicates_have_the_same_words_in_the_same_order():
    same = ["Stop the eviction!", "RT @a: stop the  eviction https://t.co/1", "@b Stop, the EVICTION"]
    other = ["stop eviction", "the eviction stop", "stop the eviction 2", "we can't", "we won't", "we can"]
    assert len(set(duplicate_keys(same))) == 1
    assert len(set(duplicate_keys([same[0], *other]))) == 7
    assert duplicate_keys(["", "@a https://t.co/1"]) == ["", ""]


@pytest.mark.parametrize(
    ("text", "rows", "length", "found"),
    [
        ("[deleted by user]", 5, 8, True),
        ("No comment.", 5, 8, True),
        ("N/A", 5, 8, True),
        ("No comment", 4, 8, False),
        ("price", 30, 8, False),
        ("the apple is dear", 30, 8, False),
        ("Sent from my iPhone", 30, 8, True),
        ("Transcript pending", 5, 50, True),
    ],
)
def test_placeholders(text, rows, length, found):
    chosen, note = placeholders([text] * (rows - 1) + [text.upper(), "", *planted_texts(100, length)])
    assert chosen.tolist() == [found] * rows + [False] * 101
    assert (note is not None and text in note) == found
