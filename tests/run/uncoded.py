"""A run without codes, fitted once for the tests that give it some."""

import copy
from functools import cache

from lightning_topics import explore
from tests.analysis.posts import posts

TABLE = posts(400).drop(columns="author")


def uncoded():
    return copy.copy(_fitted())


@cache
def _fitted():
    return explore(TABLE, group_column="party", num_topics=4, refits=0, passage_words=0, progress=False)
