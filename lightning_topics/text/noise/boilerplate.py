"""Cutting known boilerplate from a text. Stored models depend on it, from version 3 of the rules on."""

import re
import string
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import regex
from icu4py.breakers import SentenceBreaker

from lightning_topics.text.memo import Memo
from lightning_topics.text.noise.debris import digest
from lightning_topics.text.passages.sentences import as_icu_expects
from lightning_topics.text.regexes import UNSPACED_RUN
from lightning_topics.text.segmenter import dictionary_words

# Addresses, links, numbers and the words of dates may always vary, so no template holds one.
VARYING = regex.compile(
    r"(?:\b[\w.+-]{1,64})?@[\w.-]+|(?:\bhttps?://|\bwww\.)[!-~]*|[A-Za-z]{0,20}\d[A-Za-z\d]*"
)
_CALENDAR = """
am pm utc gmt mon monday tue tues tueday tuesday wed wednes wedday wednesday thu thurs thuday thursday fri
friday sat satur satday saturday sun sunday jan january feb february mar march apr april may jun june jul july
aug august sep sept september oct october nov november dec december"""
_DATE_WORDS = frozenset([*string.ascii_lowercase, *_CALENDAR.split()])
_PUNCTUATION = string.punctuation.replace("@", "")
_ONLY_LETTERS = bytes(ord(chr(code).lower()) if bytes([code]).isalpha() else 32 for code in range(256))
_DASH = re.compile(r" (?<=[.!?] )(?=[-–—]+ )")  # before a signature, where ICU reads on
_PARAGRAPHS = re.compile(r"(\n\r?\n)")
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_FEWEST_RUN_ON = 4  # words of a template that is also cut from the start or end of a longer sentence

Cuts = list[tuple[int, list[str]]]  # each template's number, and the pieces of text that it took


class Word(NamedTuple):
    digest: int
    text: str  # in lower case
    capital: bool


class Template(NamedTuple):
    """The sentences that hold all of some words, in any order, and only a few more."""

    words: Sequence[int]  # their digests, the rarest first
    names: int  # the most further words with a capital
    others: int  # the most further words of any kind, beyond those

    def fits(self, words: Iterable[Word], shouted: bool = False) -> bool:
        capitals = {word.digest: word.capital and not shouted for word in words}
        if any(capitals.pop(word, None) is None for word in self.words):
            return False
        return len(capitals) - min(sum(capitals.values()), self.names) <= self.others


def sentences_of(text: str) -> list[str]:
    """As `sentence_ends_of`, but also cut after "Mr.", since ICU starts far sooner without its titles."""
    ends = accumulate(map(len, SentenceBreaker(_DASH.sub("\n", as_icu_expects(text)), "en")), initial=0)
    return [text[start:end] for start, end in pairwise(ends)]


def words_of(piece: str) -> tuple[Word, ...]:
    """The words that cannot vary freely, of a piece of text without spaces."""
    found = [piece.strip(_PUNCTUATION)]
    if not (piece.isascii() and found[0].isalpha()):
        parts = UNSPACED_RUN.split(VARYING.sub(" ", unicodedata.normalize("NFKC", piece)))
        found = [
            word
            for place, part in enumerate(parts)
            for word in (dictionary_words if place % 2 else _LETTERS.findall)(part)
        ]
    lowered = [(word.lower(), word[0].isupper()) for word in found]
    return tuple([Word(digest(word), word, capital) for word, capital in lowered if word not in _DATE_WORDS])


class Boilerplate:
    """Judges each sentence by itself, so that a text and its sentences are cleaned alike."""

    def __init__(self, templates: Sequence[Template]) -> None:
        self._templates, self._by_cue = templates, dict[int, list[int]]()
        for number, template in enumerate(templates):
            self._by_cue.setdefault(template.words[0], []).append(number)
        self._words = Memo(words_of)

    def __bool__(self) -> bool:
        return bool(self._templates)

    def without(self, text: str) -> str:
        """The text less its boilerplate."""
        if not self._templates:
            return text
        return "".join(rest for rest, _ in self._parts(text))

    def found(self, text: str) -> Iterator[tuple[int, str]]:
        """The number of each template that was cut, and its words there, with … for all that may vary."""
        for _, cuts in self._parts(text):
            for number, pieces in cuts:
                fixed = set(self._templates[number].words)
                shown = (
                    piece if fixed.issuperset(word.digest for word in self._words[piece]) else "…"
                    for piece in pieces
                )
                yield number, regex.sub(r"…(?:\W*…)+", "…", VARYING.sub("…", " ".join(shown)))

    def _parts(self, text: str) -> Iterator[tuple[str, Cuts]]:
        for paragraph in _PARAGRAPHS.split(text):
            if self.possible(paragraph):
                yield from map(self._cut, sentences_of(paragraph))
            else:
                yield paragraph, []

    def possible(self, text: str) -> list[int]:
        """The templates whose words are all in the text. Most texts end here, so ASCII takes a short cut."""
        if text.isascii():
            held = set(map(zlib.crc32, text.encode().translate(_ONLY_LETTERS).split()))
        else:
            held = {
                word.digest for word in chain.from_iterable(map(self._words.__getitem__, set(text.split())))
            }
        cued = (number for cue in held & self._by_cue.keys() for number in self._by_cue[cue])
        return sorted(number for number in cued if held.issuperset(self._templates[number].words))

    def _cut(self, sentence: str) -> tuple[str, Cuts]:
        """What is left of a sentence, and what was cut."""
        if not (numbers := self.possible(sentence)):
            return sentence, []
        pieces, cuts = sentence.split(), Cuts()
        words = list(map(self._words.__getitem__, pieces))
        for number in numbers:
            if self._templates[number].fits(chain.from_iterable(words), sentence.isupper()):
                return "", [(number, pieces)]
        # An export that drops line breaks runs a footer into the text.
        for number in numbers:
            if size := _opening(self._templates[number], reversed(words)):
                cuts.append((number, pieces[-size:]))
                del pieces[-size:], words[-size:]
            elif size := _opening(self._templates[number], words):
                cuts.append((number, pieces[:size]))
                del pieces[:size], words[:size]
        return " ".join(pieces) + sentence[len(sentence.rstrip()) :] if cuts else sentence, cuts


def _opening(template: Template, pieces: Iterable[tuple[Word, ...]]) -> int:
    """How many of the first pieces spell a template, with nothing but names between. 0 if they do not."""
    fixed, names = set(template.words), template.names
    missing = set(fixed)
    for size, words in enumerate(pieces if len(fixed) >= _FEWEST_RUN_ON else (), 1):
        for word in words:
            missing.discard(word.digest)
            if word.digest not in fixed and ((names := names - 1) < 0 or not word.capital):
                return 0
        if not missing:
            return size
    return 0
