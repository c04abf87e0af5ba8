import re

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from lightning_topics.analysis.names.labels import label_run
from lightning_topics.analysis.names.opinions import takes_sides


def labelled(texts, words, **more):
    """`texts` and `words` have an item for each topic."""
    scores = pd.DataFrame(words).fillna(0)
    shares = np.repeat(np.eye(len(texts)), [len(own) for own in texts], axis=0)
    flat = [text for own in texts for text in own]
    return label_run(flat, shares, scores.to_numpy(), list(scores), **more)


def five(text):
    return [f"{text} ({number})" for number in range(5)]


TEXTS = [
    five("Now Wall Street pays no tax. Taxes!") + five("tax on Wall Street"),
    five("Yes, health care is a right, and tax pays for it") + five("(applause) health care"),
]
WORDS = [{"tax": 9, "taxes": 3, "wall": 5, "street": 5}, {"care": 5, "health": 5, "tax": 4, "right": 2}]


def test_a_name_prefers_phrases_as_they_are_spelled_and_leaves_a_shared_word_to_its_owner():
    assert labelled(TEXTS, WORDS) == ["Wall Street, tax", "Health care, right"]


def test_copies_of_one_text_make_no_phrase():
    texts = [["wheat farm"] * 50 + ["farm", "wheat"]]
    assert labelled(texts, [{"wheat": 2, "farm": 1}]) == ["Wheat, farm"]


def test_words_that_meet_by_chance_make_no_phrase_and_initials_keep_their_spelling():
    rng = np.random.default_rng(0)
    texts = [[" ".join(rng.choice(["U.S.", "farm", "wheat", "barn", "hay"], 4)) for _ in range(200)]]
    words = {"u.s.": 5, "farm": 4, "wheat": 3, "barn": 2, "hay": 2}
    assert labelled(texts, [words]) == ["U.S., farm, wheat"]


def test_an_update_keeps_old_names_and_takes_none_of_their_terms():
    old, new = labelled(TEXTS, WORDS, kept=["Health care"])
    assert old == "Health care" and "health care" not in new.lower()


def test_a_name_rests_neither_on_a_rare_phrase_nor_on_a_word_that_leans_on_the_next():
    texts = [
        f"Next {noun}, the president, {number}" for number in range(30) for noun in ("week", "door", "year")
    ]
    words = {"next": 6, "president": 3, "polling": 1.5, "place": 1.5, "week": 0, "door": 0, "year": 0}
    (name,) = labelled([texts + five("a polling place")[:3]], [words])
    assert name.startswith("President") and "polling" not in name


def test_a_name_takes_no_side_unless_the_topic_is_about_the_verdict():
    texts = [five("friendly staff") + five("rude staff"), five("so great") + five("great!")]
    assert labelled(texts, [{"friendly": 9, "staff": 5, "rude": 4}, {"great": 1}]) == ["Staff", "Great"]
    assert takes_sides("Great location") and not takes_sides("Great Britain")


def test_with_tone_a_name_takes_no_side_in_any_language():
    texts = [f"Zimmer, {word}, {number}" for word in ("winzig", "riesig") for number in range(20)]
    words, sides = {"zimmer": 5, "winzig": 4, "riesig": 3}, np.repeat([-1, 1], 20)
    assert labelled([texts], [words]) == ["Zimmer, winzig, riesig"]
    assert labelled([texts], [words], sides=sides) == ["Zimmer"]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10_000))
def test_no_name_repeats_a_word_or_another_name(seed):
    rng = np.random.default_rng(seed)
    vocabulary = ["post", "office", "post office", "post-war", "war", "学校", "law"]
    texts = [[" ".join(rng.choice([*vocabulary, "of"], 6)) for _ in range(30)] for _ in range(6)]
    words = [dict(zip(vocabulary, rng.normal(size=7), strict=True)) for _ in range(6)]
    names = labelled(texts, words)
    assert len(set(names)) == len(names)
    for name in names:
        parts = re.findall(r"\w+", name.lower())
        assert 0 < len(parts) == len(set(parts))
