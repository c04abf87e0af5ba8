import random

import pytest

from lightning_topics.text.options import TextOptions
from lightning_topics.text.prepared import Prepared
from tests.corpora import planted_texts

FILLERS = [
    "please call me back",
    "my colleague has the same trouble",
    "it started on monday",
    "we tried twice",
]
SUBJECTS = ["Printer is jammed", "Password reset", "Laptop battery", "Mailbox is full"]


@pytest.mark.parametrize(
    ("headings", "whole"),
    [
        (SUBJECTS, True),
        (["Dear team,", "Hello all,", "Good morning!"], False),
        ([f"Case {n}" for n in range(900)], False),
    ],
    ids=["subjects", "greetings", "titles of their own"],
)
def test_texts_stay_whole_under_headings_that_many_share(headings, whole):
    rng = random.Random(0)
    texts = [f"{rng.choice(headings)}\n\n{', and '.join(rng.sample(FILLERS, 3))}." for _ in range(120)]
    assert (len(Prepared.from_texts(texts, TextOptions()).pieces.texts) == len(texts)) == whole


def test_blocks_of_long_texts_count_as_one_block_does(monkeypatch):
    texts = [f"{text}. And {text[::-1]}." for text in planted_texts(40)]
    whole = Prepared.from_texts(texts, TextOptions(min_df=2))
    monkeypatch.setattr("lightning_topics.text.prepared.CHUNK_CHARACTERS", 500)
    parted = Prepared.from_texts(texts, TextOptions(min_df=2))
    assert parted.schema.vocabulary == whole.schema.vocabulary
    assert (parted.rows.counts != whole.rows.counts).nnz == 0
