import numpy as np
import pandas as pd

from lightning_topics.analysis.names.typical import quotes

FILLER = "And then some other things were said at very great length about nothing much. " * 3
TEXTS = [
    FILLER + "The farm lost all of its wheat in the spring. " + FILLER,
    "Wheat is what any farm around here would grow. https://example.org/1",
    "My father sold the farm when I was only ten.",
    "My father sold the farm when I was only six.",
    "farm " * 100,
]


def quoted(authors):
    passages = pd.DataFrame({"row": range(5), "text": TEXTS, "known_words": 5})
    return dict(
        quotes(
            passages,
            np.ones(5),
            ["farm", "wheat"],
            np.array(list(authors)),
            lambda some: some["text"].tolist(),
        )
    )


def test_quotes_are_short_sentences_of_different_authors_and_no_near_copies():
    found = quoted("aabcd")
    assert list(found) == [0, 2, 4]
    assert found[0] == "The farm lost all of its wheat in the spring."
    assert found[4].endswith("farm…") and len(found[4]) <= 201


def test_a_lone_author_is_quoted_twice_and_without_links():
    assert list(quoted("aaaaa").values())[1] == "Wheat is what any farm around here would grow."
