"""Phrases: finding the listed ones in a text, and learning the frequent ones from many."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress, count, islice, pairwise
from math import log

import numpy as np
import pandas as pd

from lightning_topics.text.regexes import UNSPACED_RUN
from lightning_topics.text.words.terms import BREAK

Phrase = tuple[str, ...]

_FEWEST_DOCUMENTS = 5
_LEAST_NPMI = 0.5
_LEAST_PART = 0.4  # of the uses of the phrase's rarer word
_LEAST_FREE = 0.25
_MOST_TERMS = 5
_MOST_PHRASES = 2_000
_ROUNDS = 2
_END = "\n"  # between documents
# The stop words that may link a phrase's two halves.
_LINKS = {
    "en": "of, of the, and, for",
    "es": "de, del, de la, de los, de las, y",
    "ca": "de, del, de la, d, de l",
    "pt": "de, da, do, das, dos, e",
    "fr": "de, du, des, de la, d, de l, à, et",
    "it": "di, del, della, dei, delle, dell, d, e",
    "ro": "de, și",
    "de": "der, des, von, für, und",
    "nl": "van, van de, van het, en",
}
# Those that may end an English phrase.
_PARTICLES = ("up", "down", "out", "off", "in")
JOINING_WORDS = frozenset((*_PARTICLES, *" ".join(_LINKS.values()).replace(",", " ").split()))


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


def links_of(languages: Iterable[str]) -> list[Phrase]:
    """The stop words that may stand inside a phrase, as "of the" does."""
    return sorted(
        {tuple(link.split()) for code in languages if code in _LINKS for link in _LINKS[code].split(", ")}
    )


def learn_phrases(
    documents: Iterable[Sequence[str]],
    is_content: Callable[[str], bool],
    links: list[Phrase],
    particles: bool,
) -> tuple[list[str], list[str]]:
    """The collocations of documents, each given as its terms; and those of their words that are free.

    Two words are a phrase if they stand together in five different documents, with an NPMI of 0.5, and in 40%
    of the uses of the rarer. The second may be a particle ("top up"). Two words with that NPMI may also
    have a link between them ("state of the union"). A phrase can join another word in the same way.

    A word is free if a quarter of its uses lie outside its commonest phrase. "Card" is, and a text with
    "virtual card" must still count it, or the text would lose its tie to all the others about cards.
    """
    # A text that is repeated, as a retweet is, would make a phrase of every two words in it.
    distinct = {hash(tuple(filter(None, terms))): terms for terms in documents}.values()
    if _are_bags(islice(distinct, 1_000)):
        return [], []
    terms = list(chain.from_iterable((*document, _END) for document in distinct))
    book, phrases = PhraseBook(), dict[str, Phrase]()

    def can_join(unit: str) -> bool:
        return unit in phrases or (unit not in (BREAK, _END) and is_content(unit))

    units = terms
    for round_ in range(_ROUNDS):
        # Links come last, so that they join whole names: "secretary of homeland security".
        for found in _collocations(
            units, can_join, _PARTICLES if particles else (), links if round_ == _ROUNDS - 1 else []
        ):
            phrase = tuple(term for unit in found for term in phrases.get(unit, (unit,)))
            if len(phrase) <= _MOST_TERMS:
                phrases[" ".join(phrase)] = phrase
                book.add(phrase, " ".join(phrase))
        units = book.merged(terms)
    # Some pairs were only parts of longer phrases.
    uses = Counter(filter(phrases.__contains__, units))
    kept = {name: times for name, times in uses.most_common(_MOST_PHRASES) if times >= _FEWEST_DOCUMENTS}
    bound = {term: times for name, times in reversed(kept.items()) for term in phrases[name]}
    totals = Counter(filter(bound.__contains__, terms))
    free = [
        term
        for term, times in bound.items()
        if is_content(term) and times <= (1 - _LEAST_FREE) * totals[term]
    ]
    return sorted(kept), sorted(free)


def _are_bags(documents: Iterable[Sequence[str]]) -> bool:
    """Whether the texts are counts written out, in no real order: a word's uses then stand together."""
    terms = repeats = adjacent = 0
    for document in documents:
        words = list(filter(None, document[:1_000]))
        terms, repeats = terms + len(words), repeats + len(words) - len(set(words))
        adjacent += sum(first == second for first, second in pairwise(words))
    return adjacent > max(0.9 * repeats, 0.05 * terms)


def _collocations(
    units: list[str], can_join: Callable[[str], bool], particles: Phrase, links: list[Phrase]
) -> Iterator[Phrase]:
    index: defaultdict[str, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(index.__getitem__, units), np.int32, len(units))
    names, uses = list(index), np.bincount(ids)
    owners = np.cumsum(ids == index.get(_END, -1), dtype=np.int32)
    total = len(ids) - sum(int(uses[index[mark]]) for mark in (BREAK, _END) if mark in index)

    common = zip(names, uses >= _FEWEST_DOCUMENTS, strict=True)
    content = np.array([enough and can_join(name) for name, enough in common], bool)[ids]
    ending = content | np.isin(ids, [index[particle] for particle in particles if particle in index])
    for link in (), *links:
        shape = [content, *(ids == index.get(word, -1) for word in link), content if link else ending]
        span = max(len(ids) - len(shape) + 1, 0)
        starts = np.flatnonzero(np.all([fits[at : at + span] for at, fits in enumerate(shape)], axis=0))
        pairs = ids[starts].astype(np.int64) * len(names) + ids[starts + len(shape) - 1]
        found = pd.Series(owners[starts]).groupby(pairs).agg(["size", "nunique"])
        for pair, together in found.loc[found["nunique"] >= _FEWEST_DOCUMENTS, "size"].items():
            first, last = divmod(pair, len(names))
            npmi = log(together * total / (int(uses[first]) * int(uses[last]))) / log(total / together)
            bound = link or together >= _LEAST_PART * min(uses[first], uses[last])
            if npmi >= _LEAST_NPMI and bound and first != last:
                yield names[first], *link, names[last]
