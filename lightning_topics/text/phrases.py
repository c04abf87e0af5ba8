"""Phrases: finding the listed ones in a text, and learning the frequent ones from many."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, count, pairwise
from math import log

import numpy as np
import pandas as pd

from lightning_topics.text.patterns import UNSPACED_RUN
from lightning_topics.text.terms import BREAK

Phrase = tuple[str, ...]

_FEWEST_DOCUMENTS = 5
_LEAST_NPMI = 0.5
_LEAST_NPMI_LINKED = 0.45
_LEAST_PART = 0.4  # of the uses of the phrase's rarer word
_MOST_TERMS = 5
_MOST_PHRASES = 2_000
_ROUNDS = 2
_END = "\n"  # between documents
# The stop words that may end a phrase, and those that may link its two halves.
_PARTICLES = frozenset(("up", "down", "out", "off", "in", "on", "over"))
_LINKS = frozenset(
    ("of", "and", "for", "on", "de", "del", "des", "du", "d", "et", "y", "da", "do", "das", "dos", "di", "e")
) | {"dei", "della", "der", "und", "von", "für", "van", "en", "af", "av", "och", "og", "и", "i", "та", "ve"}


class PhraseBook:
    """Sequences of terms, each with the name that it gets as one word."""

    def __init__(self) -> None:
        self._names: dict[Phrase, str] = {}
        self._longest: dict[Phrase, int] = {}  # by the first two terms

    def __len__(self) -> int:
        return len(self._names)

    def add(self, terms: Sequence[str], name: str) -> None:
        for phrase in tuple(terms), tuple(filter(None, terms)):  # "St. Louis" is also written "St Louis"
            if len(phrase) > 1:
                self._names.setdefault(phrase, name)
                self._longest[phrase[:2]] = max(len(phrase), self._longest.get(phrase[:2], 0))

    def name(self, terms: Sequence[str]) -> str | None:
        return self._names.get(tuple(terms))

    def unhyphenated(self, term: str) -> str | None:
        return self.name(term.split("-")) if "-" in term else None

    def merged(self, terms: list[str], keys: list[str] | None = None) -> list[str]:
        """`terms` with the phrases joined: the leftmost first, and there the longest. `keys` are matched."""
        if not self._names:
            return terms
        keys, merged, done = keys or terms, list[str](), 0
        for start in compress(count(), map(self._longest.__contains__, pairwise(keys))):
            if start < done:
                continue
            for end in range(
                min(start + self._longest[keys[start], keys[start + 1]], len(keys)), start + 1, -1
            ):
                if name := self._names.get(tuple(keys[start:end])):
                    merged += terms[done:start]
                    merged.append(name)
                    done = end
                    break
        return merged + terms[done:] if done else terms


def phrase_name(terms: Sequence[str]) -> str:
    """The terms with spaces between them, except in scripts that have none."""
    words = list(filter(None, terms))
    return ("" if all(map(UNSPACED_RUN.match, words)) else " ").join(words)


def learn_phrases(
    documents: Iterable[Sequence[str]], is_content: Callable[[str], bool], is_stop: Callable[[str], bool]
) -> list[str]:
    """The collocations of documents, each given as its terms, in alphabetical order.

    Two words are a phrase if they stand together in five different documents, with an NPMI of 0.5, and in 40%
    of the uses of the rarer. The second may be a particle ("top up"). With an NPMI of 0.45, two words may
    have a link between them ("state of the union"). A phrase can join another word in the same way.
    """
    # A text that is repeated, as a retweet is, would make a phrase of every two words in it.
    distinct = {hash(tuple(filter(None, terms))): terms for terms in documents}.values()
    terms = [term for document in distinct for term in (*document, _END)]
    book, phrases = PhraseBook(), dict[str, Phrase]()

    def can_join(unit: str) -> bool:
        return unit in phrases or (unit not in (BREAK, _END) and is_content(unit))

    units = terms
    for round_ in range(_ROUNDS):
        # Links come last, so that they join whole names: "secretary of homeland security".
        for found in _collocations(units, can_join, is_stop, linked=round_ == _ROUNDS - 1):
            phrase = tuple(term for unit in found for term in phrases.get(unit, (unit,)))
            if len(phrase) <= _MOST_TERMS:
                phrases[" ".join(phrase)] = phrase
                book.add(phrase, " ".join(phrase))
        units = book.merged(terms)
    # Some pairs were only parts of longer phrases.
    uses = Counter(filter(phrases.__contains__, units))
    return sorted(name for name, times in uses.most_common(_MOST_PHRASES) if times >= _FEWEST_DOCUMENTS)


def _collocations(
    units: list[str], can_join: Callable[[str], bool], is_stop: Callable[[str], bool], linked: bool
) -> Iterator[Phrase]:
    index: defaultdict[str, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(index.__getitem__, units), np.int32, len(units))
    names, uses = list(index), np.bincount(ids)
    owners = np.cumsum(ids == index.get(_END, -1), dtype=np.int32)
    total = len(ids) - sum(int(uses[index[mark]]) for mark in (BREAK, _END) if mark in index)

    def where(test: Callable[[str], bool]) -> np.ndarray:
        """(units,) whether each passes, for those that are common enough to matter."""
        passed = [times >= _FEWEST_DOCUMENTS and test(name) for name, times in zip(names, uses, strict=True)]
        return np.array(passed, bool)[ids]

    content, stop = where(can_join), where(is_stop)
    shapes = [(content, content | (stop & where(_PARTICLES.__contains__)))]
    if linked:
        link = stop & where(_LINKS.__contains__)
        shapes += [(content, link, content), (content, link, stop | link, content)]
    for shape in shapes:
        span = max(len(ids) - len(shape) + 1, 0)
        starts = np.flatnonzero(np.all([fits[at : at + span] for at, fits in enumerate(shape)], axis=0))
        grams = pd.DataFrame({at: ids[starts + at] for at in range(len(shape))})
        found = grams.assign(owner=owners[starts]).groupby(list(grams))["owner"].agg(["size", "nunique"])
        for gram, together in found.loc[found["nunique"] >= _FEWEST_DOCUMENTS, "size"].items():
            first, last = int(uses[gram[0]]), int(uses[gram[-1]])
            npmi = log(together * total / (first * last)) / log(total / together)
            if len(shape) > 2:
                strong = npmi >= _LEAST_NPMI_LINKED
            else:
                strong = npmi >= _LEAST_NPMI and together >= _LEAST_PART * min(first, last)
            if strong and gram[0] != gram[-1]:
                yield tuple(names[unit] for unit in gram)
