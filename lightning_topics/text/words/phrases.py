"""Phrases: finding the listed ones in a text, and learning the frequent ones from many."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, count, pairwise, repeat
from math import log

import numpy as np
import pandas as pd

from lightning_topics.text.regexes import UNSPACED_RUN
from lightning_topics.text.words.streams import Stream
from lightning_topics.text.words.terms import BREAK

Phrase = tuple[str, ...]

_FEWEST_DOCUMENTS = 5
_LEAST_NPMI = 0.5
_LEAST_PART = 0.4  # of the uses of the phrase's rarer word
_LEAST_FREE = 0.25
_MOST_TERMS = 5
_MOST_PHRASES = 2_000
_ROUNDS = 2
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
        starts = compress(count(), map(self._longest.__contains__, pairwise(keys)))
        for start, end, name in self._matches(keys, zip(starts, repeat(len(keys)))):
            merged += *terms[done:start], name
            done = end
        return merged + terms[done:]

    def merged_in(self, stream: Stream) -> Stream:
        """As `merged`, for each document."""
        if not self._names:
            return stream
        index, size = {name: number for number, name in enumerate(stream.names)}, len(stream.names)
        openings = [index[a] * size + index[b] for a, b in self._longest if a in index and b in index]
        pairs = pd.Series(stream.ids[:-1].astype(np.int64) * size + stream.ids[1:])
        starts = np.flatnonzero(pairs.isin(openings))
        limits = stream.edges[np.searchsorted(stream.edges, starts, "right")]
        if not (
            found := list(self._matches(stream.terms(), zip(starts.tolist(), limits.tolist(), strict=True)))
        ):
            return stream
        firsts, ends, names = map(list, zip(*found, strict=True))
        ids, depth = stream.ids.copy(), np.zeros(len(stream.ids) + 1, np.int8)
        ids[firsts] = [index.setdefault(name, len(index)) for name in names]
        depth[np.add(firsts, 1)], depth[ends] = 1, -1  # the name stands for the terms after the first
        return Stream(list(index), ids, stream.edges).only(depth[:-1].cumsum(dtype=np.int8) == 0)

    def _matches(self, keys: list[str], places: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int, str]]:
        """Each phrase's start, end and name, given where one may start and where that document ends."""
        done = 0
        for start, limit in places:
            if start < done:
                continue
            for end in range(min(start + self._longest[keys[start], keys[start + 1]], limit), start + 1, -1):
                if name := self._names.get(tuple(keys[start:end])):
                    yield start, (done := end), name
                    break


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
    terms: Stream,
    is_content: Callable[[str], bool],
    links: list[Phrase],
    particles: bool,
) -> tuple[list[str], list[str]]:
    """The collocations of some documents; and those of their words that are free.

    Two words are a phrase if they stand together in five different documents, with an NPMI of 0.5, and in 40%
    of the uses of the rarer. The second may be a particle ("top up"). Two words with that NPMI may also
    have a link between them ("state of the union"). A phrase can join another word in the same way.

    A word is free if a quarter of its uses lie outside its commonest phrase. "Card" is, and a text with
    "virtual card" must still count it, or the text would lose its tie to all the others about cards.
    """
    terms, distinct = _without_repeats(terms)
    if _are_bags(distinct):
        return [], []
    book, phrases = PhraseBook(), dict[str, Phrase]()

    def can_join(unit: str) -> bool:
        return unit in phrases or (unit != BREAK and is_content(unit))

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
        units = book.merged_in(terms)
    # Some pairs were only parts of longer phrases.
    uses = Counter(units.among(phrases.__contains__).terms())
    kept = {name: times for name, times in uses.most_common(_MOST_PHRASES) if times >= _FEWEST_DOCUMENTS}
    bound = {term: times for name, times in reversed(kept.items()) for term in phrases[name]}
    totals = dict(zip(terms.names, np.bincount(terms.ids, minlength=len(terms.names)).tolist(), strict=True))
    free = [
        term
        for term, times in bound.items()
        if is_content(term) and times <= (1 - _LEAST_FREE) * totals[term]
    ]
    return sorted(kept), sorted(free)


def _without_repeats(terms: Stream) -> tuple[Stream, list[list[int]]]:
    """The last of the documents with the same words; and the opening words of the first thousand of those.

    A text that is repeated, as a retweet is, would make a phrase of every two words in it.
    """
    words = terms.among(bool)
    spans = list(pairwise(words.edges.tolist()))
    rows = list({words.ids[start:end].tobytes(): row for row, (start, end) in enumerate(spans)}.values())
    openings = [words.ids[slice(*spans[row])][:1_000].tolist() for row in rows[:1_000]]
    return terms.rows(rows), openings


def _are_bags(documents: Iterable[list[int]]) -> bool:
    """Whether the texts are counts written out, in no real order: a word's uses then stand together."""
    terms = repeats = adjacent = 0
    for words in documents:
        terms, repeats = terms + len(words), repeats + len(words) - len(set(words))
        adjacent += sum(first == second for first, second in pairwise(words))
    return adjacent > max(0.9 * repeats, 0.05 * terms)


def _collocations(
    units: Stream, can_join: Callable[[str], bool], particles: Phrase, links: list[Phrase]
) -> Iterator[Phrase]:
    """One round of `learn_phrases`. A unit is a term, or a phrase of the round before."""
    names, ids, owners = units.names, units.ids, units.owners()
    index, uses = dict(zip(names, count())), np.bincount(ids, minlength=len(names))
    total = len(ids) - (int(uses[index[BREAK]]) if BREAK in index else 0)

    common = zip(names, uses >= _FEWEST_DOCUMENTS, strict=True)
    content = np.array([enough and can_join(name) for name, enough in common], bool)[ids]
    ending = content | np.isin(ids, [index[particle] for particle in particles if particle in index])
    for link in (), *links:
        shape = [content, *(ids == index.get(word, -1) for word in link), content if link else ending]
        span = max(len(ids) - len(shape) + 1, 0)
        starts = np.flatnonzero(np.all([fits[at : at + span] for at, fits in enumerate(shape)], axis=0))
        starts = starts[owners[starts] == owners[starts + len(shape) - 1]]
        pairs = ids[starts].astype(np.int64) * len(names) + ids[starts + len(shape) - 1]
        found = pd.Series(owners[starts]).groupby(pairs).agg(["size", "nunique"])
        for pair, together in found.loc[found["nunique"] >= _FEWEST_DOCUMENTS, "size"].items():
            first, last = divmod(pair, len(names))
            npmi = log(together * total / (int(uses[first]) * int(uses[last]))) / log(total / together)
            bound = link or together >= _LEAST_PART * min(uses[first], uses[last])
            if npmi >= _LEAST_NPMI and bound and first != last:
                yield names[first], *link, names[last]
