import random

from lightning_topics.text.options import TextOptions
from tests.corpora import planted_texts

STAFF = {"north": ["Ann Ito", "Bo Kerr"], "south": ["Dev Lund"], "west": ["Fay Moro"]}
TOWNS = {"north": "New Arden", "south": "Bexley", "west": "Corvo"}


def answers():
    rng = random.Random(0)
    groups = rng.choices(list(STAFF), k=240)
    texts = [
        f"We told {rng.choice(STAFF[group])} at {TOWNS[group]} and Acme of our new {body}."
        for group, body in zip(groups, planted_texts(240, length=7), strict=True)
    ]
    return [*texts, *["We lost our Medicare cover and our pension."] * 20], [*groups, *["west"] * 20]


def test_names_that_only_tell_the_group_are_left_out_but_not_its_own_subject():
    texts, groups = answers()
    tokenizer = TextOptions(keep_words=["Corvo"]).learner.denoising_tokenizer(texts, groups=groups)
    text = "Ann's new Acme Medicare plan, by Dev Lund of New Arden, bexley and Corvo"
    assert tokenizer(text) == ["new", "acme", "medicare", "plan", "corvo"]


def test_names_stay_where_they_tell_no_group():
    texts, groups = answers()
    random.Random(0).shuffle(groups)
    for given in groups, [None] * len(texts), ["all"] * len(texts):
        assert TextOptions().learner.denoising_tokenizer(texts, groups=given)("Ann Ito") == ["ann", "ito"]


def test_a_place_that_long_speeches_mention_in_passing_stays():
    groups = ["left", "right"] * 15
    speeches = planted_texts(30, length=1_000)
    texts = [
        f"{text} in Bexley" if own == "left" else text for own, text in zip(groups, speeches, strict=True)
    ]
    assert TextOptions().learner.denoising_tokenizer(texts, groups=groups)("Bexley") == ["bexley"]


def test_a_name_that_is_in_the_largest_group_by_chance_stays():
    texts = [
        f"We told {'Acme' if row < 5 else 'them'} of {text}" for row, text in enumerate(planted_texts(100))
    ]
    tokenizer = TextOptions().learner.denoising_tokenizer(texts, groups=["large"] * 90 + ["small"] * 10)
    assert tokenizer("Acme") == ["acme"]
