import pytest

from lightning_topics.text.repeats import duplicate_keys, placeholders, short_keys, worth_learning
from tests.corpora import planted_texts


def test_duplicates_have_the_same_words_in_the_same_order():
    same = ["Stop the eviction!", "RT @a: stop the  eviction https://t.co/1", "@b Stop, the EVICTION"]
    other = ["stop eviction", "the eviction stop", "stop the eviction 2", "we can't", "we won't", "we can"]
    assert len(set(duplicate_keys(same))) == 1
    assert len(set(duplicate_keys([same[0], *other]))) == 7
    assert duplicate_keys(["", "@a https://t.co/1"]) == ["", ""]


def test_long_texts_that_differ_late_are_no_duplicates():
    long = planted_texts(2, 800)
    keys = short_keys([long[0], long[0].upper().replace(" ", "  "), long[0] + " more", long[1]])
    assert [keys.index(key) for key in keys] == [0, 0, 2, 3]


@pytest.mark.parametrize(
    ("text", "rows", "found"),
    [
        ("[deleted by user]", 5, True),
        ("<Media omitted>", 5, True),
        ("[deleted by user]", 4, False),
        ("price", 30, False),
        ("RT @a: Vote early, vote often", 60, False),
        ("[Breaking] storm ahead [video]", 30, False),
    ],
)
def test_placeholders(text, rows, found):
    chosen = placeholders([text] * (rows - 1) + [text.upper(), "", *planted_texts(100, 50)])
    assert chosen.tolist() == [found] * rows + [False] * 101


def test_a_text_is_learned_once_unless_its_words_would_be_lost():
    others = planted_texts(100)
    keys = duplicate_keys([*others, *[others[0]] * 100, *["Too expensive!"] * 100])
    chosen = worth_learning(keys, {"too"})
    assert (chosen[:100].all(), chosen[100:200].sum(), chosen[200:].sum()) == (True, 0, 20)
