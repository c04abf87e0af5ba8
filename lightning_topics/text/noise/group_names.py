"""Finding the names of staff and places that tell a text's group, and nothing about its subject."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import regex

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]+")
_NAME = regex.compile(r"(?<=[\p{L},][ '’-]|\b(?:Mrs?|Ms|Dr|St)\. )\p{Lu}\p{Ll}[\p{L}\p{M}]*")  # in a sentence
_FEWEST_TEXTS = 5
_LEAST_PART = 0.02  # of its group's texts. A rarer name leads no topic.
_LEAST_DENSITY = 0.002  # of its texts' words. Nor does one that long speeches mention in passing.
_OWN_PART = 0.8  # of a name's texts are in its group, beyond those that the group's size explains
_BY_CHANCE = 0.001  # a few texts may all be in a large group by luck
# How much more alike a name's texts are than other groups': up to 1.7 for staff, mostly over 2 for a subject.
_MOST_LIKENESS = 2.0


def group_names(
    texts: Sequence[str], groups: Sequence[Hashable], tokenize: Callable[[str], list[str]]
) -> list[str]:
    """In lower case, each word or pair of words that

    - is written as a name, with a capital inside a sentence, and seldom without one;
    - is nearly all in one group, and more than a passing mention there; and
    - has texts that are otherwise much like those of other groups. "Medicare" is a subject, and stays.
    """
    codes = pd.factorize(pd.Series(groups, dtype=object))[0]
    texts, codes = [text for text, code in zip(texts, codes, strict=True) if code >= 0], codes[codes >= 0]
    if len(sizes := np.bincount(codes)) < 2:
        return []
    inside = {word for text in texts for word in _NAME.findall(text)}
    rows, small = defaultdict[str, list[int]](list), Counter[str]()
    for row, text in enumerate(texts):
        words = _WORD.findall(text)
        small.update(set(filter(str.islower, words)))
        pairs = (f"{a} {b}" for a, b in pairwise(words) if a in inside and b in inside and f"{a} {b}" in text)
        for name in inside.intersection(words).union(pairs):
            rows[name].append(row)

    homes, lengths = {}, np.array([text.count(" ") + 1 for text in texts])
    for name, held in rows.items():
        if len(held) >= _FEWEST_TEXTS and small[name.lower()] < len(held) and tokenize(name):
            home = int((counts := np.bincount(codes[held])).argmax())
            chance = sizes[home] / len(texts)
            exclusive = counts[home] / len(held) - chance >= _OWN_PART * (1 - chance)
            dense = sum(texts[row].count(name) for row in held) >= _LEAST_DENSITY * lengths[held].sum()
            frequent = counts[home] >= _LEAST_PART * sizes[home]
            if exclusive and dense and frequent and chance ** counts[home] < _BY_CHANCE:
                homes[name] = home
    if not homes:
        return []

    from sklearn.feature_extraction.text import TfidfVectorizer

    named = {word for name in homes for word in tokenize(name)}
    documents = [[word for word in tokenize(text) if word not in named] for text in texts]
    if not any(documents):
        return []
    vectors = TfidfVectorizer(analyzer=list, binary=True).fit_transform(documents)

    elsewhere = {home: np.ravel(vectors[codes != home].mean(0)) for home in set(homes.values())}

    def has_no_subject(name: str) -> bool:
        """By the mean cosine of two of its texts, against that of one with a text of another group."""
        own = vectors[rows[name]]
        total, size = np.ravel(own.sum(0)), own.shape[0]
        within = (total @ total - own.power(2).sum()) / (size * (size - 1))
        return bool(within <= _MOST_LIKENESS * (total @ elsewhere[homes[name]]) / size)

    found = {name.lower() for name in homes if has_no_subject(name)}
    return sorted(name for name in found if " " not in name or not found.issuperset(name.split()))
