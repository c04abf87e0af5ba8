"""Choosing the words that describe a topic."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

import numpy as np

from lightning_topics.text.rules import RULES
from lightning_topics.text.words.phrases import JOINING_WORDS


def leading_words(
    scores: np.ndarray, vocabulary: Sequence[str], n: int = 10, rules: int = RULES
) -> list[str]:
    """One topic's best words. What was stored with `rules` before version 4 keeps the words that it gave."""
    ranked = (vocabulary[word] for word in np.argsort(-scores, kind="stable"))
    return distinct_words(ranked, n) if rules > 3 else list(islice(ranked, n))


def distinct_words(ranked: Iterable[str], n: int = 10) -> list[str]:
    """The first n of a topic's words and phrases, best first, of which no two have a word in common.

    A word gives its place to the best phrase among the first n that holds it. So "crooked, crooked hillary,
    crooked hillary clinton, hillary, emails" becomes "crooked hillary, emails". Without phrases, nothing
    changes.
    """
    ranked = iter(ranked)
    first, chosen, said = list(islice(ranked, n)), list[str](), set[str]()
    for entry in chain(first, ranked):
        if len(chosen) == n:
            break
        fuller = [phrase for phrase in first if " " in phrase and entry in _content(phrase)]
        if best := next((one for one in (*fuller, entry) if said.isdisjoint(_content(one))), None):
            chosen.append(best)
            said |= _content(best)
    return chosen


def _content(entry: str) -> set[str]:
    """Its words, but for those that only join a phrase, such as "of" and "up"."""
    return set(entry.split()) - JOINING_WORDS or {entry}
