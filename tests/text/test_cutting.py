import random

import pytest

from lightning_topics.text.options import TextOptions
from lightning_topics.text.prepared import Prepared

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
