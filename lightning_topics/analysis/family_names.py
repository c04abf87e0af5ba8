"""Names for families of topics."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

_NAME_WORDS = 3
_CANDIDATES = 200
# What is left of a topic's claim on the name once its best word is in it.
_NAMED = 0.4


def family_names(
    topic_word: ArrayLike, sizes: ArrayLike, family: ArrayLike, vocabulary: Sequence[str]
) -> dict[int, str]:
    """Each family's name, such as "tax, income, credit". No two are alike. See `family_words`."""
    names: dict[int, str] = {}
    for number, words in family_words(topic_word, sizes, family, vocabulary, _NAME_WORDS).items():
        names[number] = ", ".join(words) or f"family {number}"
    return names


def family_words(
    topic_word: ArrayLike, sizes: ArrayLike, family: ArrayLike, vocabulary: Sequence[str], n: int = 10
) -> dict[int, list[str]]:
    """For each family up to n words or phrases that its topics share and others lack. None serves twice.

    Args:
        topic_word: (topics, words) probabilities.
        sizes: (topics,) the topics' shares of the corpus.
        family: (topics,) each topic's family number.
        vocabulary: one word or phrase a column.
        n: the most words for one family.
    """
    topic_word, family = np.asarray(topic_word, float), np.asarray(family)
    sizes = np.asarray(sizes, float) + 1e-9
    numbers = [int(number) for number in np.unique(family)]
    uses = np.array([np.average(topic_word[family == own], 0, sizes[family == own]) for own in numbers])
    # The part of a word's use that would be this family's, were all families of one size.
    exclusive = uses / np.maximum(uses.sum(0), 1e-300)
    owner = exclusive.argmax(0)
    result = {}
    for place, number in enumerate(numbers):
        members = family == number
        # The root favours a word that many topics use over one that a single topic uses much. The power
        # puts "veterans" before "title", and still "card" before "disposable".
        evidence = np.sqrt(topic_word[members]) * exclusive[place] ** 1.4 * (owner == place)
        result[number] = _covering(evidence, sizes[members], vocabulary, n)
    return result


def _covering(evidence: np.ndarray, claims: np.ndarray, vocabulary: Sequence[str], n: int) -> list[str]:
    """Words in turn, each the best for the topics that the earlier ones describe least."""
    candidates = np.argsort(-(claims @ evidence), kind="stable")[:_CANDIDATES]
    evidence = evidence[:, candidates]
    described = evidence / np.maximum(evidence.max(1, keepdims=True), 1e-300)
    free = np.ones(len(candidates), bool)
    words: list[str] = []
    while len(words) < n and (scores := claims @ evidence * free).max() > 0:
        best = scores.argmax()
        words.append(vocabulary[candidates[best]])
        free &= [not repeats(vocabulary[candidate], words[-1]) for candidate in candidates]
        claims = claims * (1 - (1 - _NAMED) * described[:, best])
    return words


@lru_cache(2**16)  # each edit names the families again, from mostly the same words
def repeats(first: str, second: str) -> bool:
    """Whether two entries have a word in common, or two forms of one, as in "tax" and "income taxes"."""
    ones, others = (re.split("[ /-]", entry) for entry in (first, second))
    return any(_same_stem(one, other) for one in ones for other in others)


def _same_stem(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    stem = short[: max(len(short) - 1, 4)]
    return short == long or (len(stem) >= 3 and long.startswith(stem) and len(long) - len(stem) <= 4)
