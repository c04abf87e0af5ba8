import re

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from lightning_topics.run.naming import names_of_families, topic_names

from lightning_topics.analysis.names.labels import Labels, label_run
from lightning_topics.run.edits import Edits, Suggestion


def labelled(texts, words, families=(), **more):
    """`texts` and `words` have an item for each topic."""
    scores = pd.DataFrame(words).fillna(0)
    shares = np.repeat(np.eye(len(texts)), [len(own) for own in texts], axis=0)
    flat = [text for own in texts for text in own]
    return label_run(flat, shares, scores.to_numpy(), families, list(scores), **more)


def five(text):
    return [f"{text} ({number})" for number in range(5)]


TEXTS = [
    five("Now Wall Street pays no tax. Taxes!") + five("tax on Wall Street"),
    five("Yes, health care is a right, and tax pays for it") + five("(applause) health care"),
]
WORDS = [{"tax": 9, "taxes": 3, "wall": 5, "street": 5}, {"care": 5, "health": 5, "tax": 4, "right": 2}]


def test_a_name_prefers_phrases_as_they_are_spelled_and_leaves_a_shared_word_to_its_owner():
    labels = labelled(TEXTS, WORDS, [0, 0])
    assert labels.topics == ["Wall Street, tax", "Health care, right"]
    assert {"wall street", "health care"} <= set(labels.families[0].lower().split(", "))


def test_copies_of_one_text_make_no_phrase():
    texts = [["wheat farm"] * 50 + ["farm", "wheat"]]
    assert labelled(texts, [{"wheat": 2, "farm": 1}]).topics == ["Wheat, farm"]


def test_words_that_meet_by_chance_make_no_phrase_and_initials_keep_their_spelling():
    rng = np.random.default_rng(0)
    texts = [[" ".join(rng.choice(["U.S.", "farm", "wheat", "barn", "hay"], 4)) for _ in range(200)]]
    words = {"u.s.": 5, "farm": 4, "wheat": 3, "barn": 2, "hay": 2}
    assert labelled(texts, [words]).topics == ["U.S., farm, wheat"]


def test_an_update_keeps_old_names_and_takes_none_of_their_terms():
    labels = labelled(TEXTS, WORDS, [0, 1], kept=Labels(["Health care"], ["Old"]))
    assert (labels.topics[0], labels.families[0]) == ("Health care", "Old")
    assert "health care" not in labels.topics[1].lower()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10_000))
def test_no_name_repeats_a_word_or_another_name(seed):
    rng = np.random.default_rng(seed)
    vocabulary = ["post", "office", "post office", "post-war", "war", "学校", "law"]
    texts = [[" ".join(rng.choice([*vocabulary, "of"], 6)) for _ in range(30)] for _ in range(6)]
    words = [dict(zip(vocabulary, rng.normal(size=7), strict=True)) for _ in range(6)]
    for names in labelled(texts, words, [0, 0, 1, 1, 2, 2]):
        assert len(set(names)) == len(names)
        for name in names:
            parts = re.findall(r"\w+", name.lower())
            assert 0 < len(parts) == len(set(parts))


def test_a_persons_name_wins_and_outlasts_a_merge():
    suggested = {topic: Suggestion("A model's") for topic in (0, 2)}
    edits = Edits({1: "Mine"}, [[0, 1], [3, 4]], suggested=suggested)
    names = topic_names(edits, [], list("abcdef"), {0: [], 3: ["tax", "taxes", "duty"]})
    assert names == {0: "Mine", 2: "A model's", 3: "tax, duty", 5: "f"}


def test_a_family_that_lost_a_topic_does_not_keep_a_name_that_may_speak_of_it():
    names = names_of_families(Edits(hide=[0]), [0, 0, 1], ["Junk, tax", "Sea"], {0: ["tax"], 1: ["ship"]})
    assert names == {0: "tax", 1: "Sea"}
