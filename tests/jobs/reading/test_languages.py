import pytest

from lightning_topics import explore
from lightning_topics.jobs.reading.languages import languages_of
from tests.analysis.posts import posts

ENGLISH = [f"The {text[:30]} was not what we had hoped for" for text in posts(90).text]
GERMAN = [
    f"Ich bin mit der {thing} nicht zufrieden, und sie ist zu teuer" for thing in ("Bahn", "Bank", "Post")
]
SPANISH = [
    f"No estoy de acuerdo con el precio de la {thing} que me dieron" for thing in ("luz", "casa", "ropa")
]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (ENGLISH + GERMAN[:2], {"en"}),
        (GERMAN * 10, {"en", "de"}),
        (ENGLISH + GERMAN * 10 + SPANISH * 5, {"en", "de", "es"}),
        (["", "42"], {"en"}),
    ],
)
def test_a_language_needs_a_good_part_of_the_texts(texts, expected):
    assert set(languages_of(texts)) == expected


def test_its_function_words_are_dropped_unless_the_user_chose():
    texts = ENGLISH + [f"{text} {number}" for number, text in enumerate(GERMAN * 10)]
    words = [
        explore(texts, num_topics=4, refits=0, phrases=False, progress=False, **chosen).run.words.vocabulary
        for chosen in ({}, {"language": "en"})
    ]
    assert ["nicht" in own for own in words] == [False, True]
    assert "teuer" in words[0]
