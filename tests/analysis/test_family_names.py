import numpy as np
import pandas as pd

from lightning_topics.analysis.family_names import family_names, family_words


def named(function, topics, family):
    table = pd.DataFrame(topics).fillna(0)
    return function(table.div(table.sum(axis=1), axis=0), np.ones(len(table)), family, list(table))


def test_a_name_begins_with_what_the_topics_share_and_others_lack():
    topics = [
        {"people": 9, "team": 3, "hockey": 5},
        {"people": 9, "team": 3, "baseball": 5},
        {"people": 9, "team": 3, "tennis": 5},
        {"people": 10, "income tax": 4, "taxes": 3, "refund": 2},
        {"people": 10, "income tax": 4, "tax": 3, "audit": 1},
    ]
    words = named(family_words, topics, [4, 4, 4, 7, 7])
    assert words[4][0] == "team" and set(words[4]) == {"team", "hockey", "baseball", "tennis"}
    assert words[7][0] == "income tax" and not {"tax", "taxes"} & set(words[7])


def test_families_with_the_same_words_get_different_names():
    names = named(family_names, [{"tax": 2, "law": 1}] * 3, [0, 1, 2])
    assert len(set(names.values())) == 3 and all(names.values())
