import random
from collections import Counter

import pytest

from lightning_topics.tables.token_lists import marked_text
from lightning_topics.text.words.streams import Stream
from lightning_topics.text.words.tokenizer import Tokenizer

PIECES = [
    "new",
    "York",
    "city",
    "top",
    "up",
    "card",
    "virtual",
    "the",
    "of",
    "and",
    "war",
    "der",
    "und",
    "ist",
    "nicht",
    "U.S.",
    "covid-19",
    "can't",
    "1,000",
    "😀",
    "café",
    "I",
    "ılık",
    "hoà",
    "a@b.org",
    "www.x.com/y",
    "<b>",
    "&amp;",
    "end.Next",
    "New-York",
    "�",
]
GAPS = [" "] * 8 + ["", "  ", "\n\n", "\t", "\xa0", "\u2028", "\x1c", "\x85", ", "]
PHRASES = {"phrases": ["new york", "new york city", "virtual card", "top up"], "free_words": ["card", "city"]}


@pytest.mark.parametrize("rare", ["", "北京大学 学生", "학교에서 집", marked_text(["New", "York", "x y"])])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        PHRASES,
        {"found": ["en", "de"]} | PHRASES,
        {"language": "tr,vi"},
        {"rules": 1},
        {"rules": 3} | PHRASES,
    ],
)
def test_many_texts_give_the_words_that_each_gives_alone(settings, rare):
    rng, tokenizer = random.Random(0), Tokenizer(**settings, stop_words=["the war"])
    texts = [
        "".join(rng.choice(PIECES) + rng.choice(GAPS) for _ in range(rng.randrange(30))) for _ in range(150)
    ]
    texts += ["new", "york", rare, ""]  # no phrase reaches from one text into the next
    assert list(map(Counter, tokenizer.stream(texts).documents())) == [Counter(tokenizer(t)) for t in texts]


@pytest.mark.parametrize("texts", [[], [""], ["", " "]])
def test_texts_without_words(texts):
    assert list(Tokenizer(**PHRASES).stream(texts).documents()) == [[] for _ in texts]


def test_a_term_is_counted_once_for_each_document():
    rng = random.Random(0)
    documents = [rng.choices("abcdefgh", k=rng.randrange(6)) for _ in range(50)]
    stacked = Stream.stacked([Stream.of(documents[:20]), Stream.of([]), Stream.of(documents[20:])])
    assert stacked.spread() == Counter(term for own in documents for term in set(own))
