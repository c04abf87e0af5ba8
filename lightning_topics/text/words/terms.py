"""From a text to all of its terms, before any is dropped. Stored models depend on it, from version 2 on."""

import html
import re
import sys
import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import cache
from itertools import chain

import regex

from lightning_topics.text.memo import Memo
from lightning_topics.text.regexes import ADDRESS, DOMAIN_ENDINGS, SPLIT_LINK, TAG, UNSPACED_RUN
from lightning_topics.text.segmenter import character_pairs, dictionary_words, is_segmented
from lightning_topics.text.words.stop_words import stop_words_of
from lightning_topics.text.words.streams import Stream

BREAK = ""  # stands for punctuation among the terms; no phrase reaches across it

_PART = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*"
EMOJI = regex.compile(r"\p{Regional_Indicator}{2}|(?![©®™])\p{Extended_Pictographic}(?:\u200d.)*")
_TERM = regex.compile(
    rf"""(
        (?<![\d/])\d\d?/\d\d?(?![/\w])                              # 9/11, but no part of a date
      | (?<![\w.])\.net\b
      | {_PART}(?:(?:[-.&\u200c\u200d]|_+|(?<=\d),(?=\d{{3}}\b)){_PART})*  # covid-19, node.js, r&d, 1,000
        (?:(?<=\p{{L}})(?:\+\+\d*|[+#])(?!\w))?                     # c++, c#
      | {EMOJI.pattern}
    )(?:(?<=\.\p{{L}})\.)?                                          # the last dot of u.s. ends no sentence
    | [^'’#]""",
    regex.VERBOSE,
)
_SENTENCES_RUN_TOGETHER = re.compile(r"\.(?<=[^\W\d_A-Z]{2}\.)(?=[A-ZÀ-Þ][^\W\d_A-Z]|[AI]\b)")
# Vowel marks and stretching of Arabic and Hebrew, Russian stress, skin tones, and what cannot be seen.
_OPTIONAL = regex.compile(
    r"[\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    r"\u00ad\u200e\u200f\u2060\ufe0e\ufe0f\ufeff\U0001f3fb-\U0001f3ff]|\u0301(?<=\p{Cyrillic}.)"
)
_ENDINGS = "|".join(ending[1:] for ending in DOMAIN_ENDINGS)
_NOISE = (
    TAG,
    (("://", "www."), regex.compile(rf"{SPLIT_LINK.pattern}|(?:https?://|ftp://|\bwww\.)[!-~]*")),
    ADDRESS,
    # A name with one dot and no path, such as asp.net or healthcare.gov, is a term.
    (
        DOMAIN_ENDINGS,
        regex.compile(
            rf"\b(?:[a-z0-9-]{{1,30}}\.){{1,4}}(?:{_ENDINGS})/[!-~]*"
            rf"|\b(?:[a-z0-9-]{{1,30}}\.){{2,4}}(?:{_ENDINGS})\b"
        ),
    ),
)
_LINK_CUE = re.compile(rf"\.(?:{_ENDINGS}|(?<=www\.))")
_NEGATION = re.compile(r"[a-z]{1,7}n['’]t\b")


class Terms:
    """Splits a text into lower-case terms, numbers and emoji, with `BREAK` for punctuation.

    Args:
        segmenter: split scripts without spaces by dictionary, and not into pairs of characters.
        spared: addresses and links that are not removed.
    """

    def __init__(self, segmenter: bool, spared: Collection[str] = ()) -> None:
        self._segment = dictionary_words if segmenter else character_pairs
        self._spared = frozenset(map(self.normalise, spared))
        self._segmenting = Memo(self._segmented_terms)

    def __call__(self, text: str) -> list[str]:
        return self.split(self._without_noise(text))

    def split(self, text: str) -> list[str]:
        """The terms of a normalised text."""
        terms = _AS_SPACED if text.isascii() or is_segmented(text) else self._segmenting
        return list(chain.from_iterable(map(terms.__getitem__, text.replace("\n\n", " . ").split())))

    def stream(self, texts: Iterable[str]) -> Stream:
        """The terms of many texts, which is several times as quick as one by one."""
        texts = list(map(self._without_noise, texts))
        pieces = Stream.at_spaces(text.replace("\n\n", " . ") for text in texts)
        # Whether such a script is parted already depends on the whole text.
        if any(UNSPACED_RUN.search(piece) for piece in pieces.names if not piece.isascii()):
            return Stream.of(map(self.split, texts))
        return pieces.replaced(_AS_SPACED.__getitem__)

    def _without_noise(self, text: str) -> str:
        text = self.normalise(_SENTENCES_RUN_TOGETHER.sub(_parted, html.unescape(text)))
        cued = "<" in text or "@" in text or "://" in text or _LINK_CUE.search(text)  # most texts have none
        for cues, pattern in _NOISE if cued else ():
            if any(map(text.__contains__, cues)):
                text = pattern.sub(self._unless_spared if self._spared else " . ", text)
        return text

    @staticmethod
    def normalise(text: str) -> str:
        if not text.isascii():
            # NFKC would make a word of "™". Python lowers İ to i and a dot, which no other spelling has.
            text = unicodedata.normalize("NFKC", text.replace("™", " ")).replace("İ", "i")
            text = _OPTIONAL.sub("", text).replace("\u2010", "-").replace("\u200b", " ")
            # NFKC also takes the Thai and Lao vowel "am" apart, and the segmenter then misses the word.
            text = text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
        return text.lower()

    @staticmethod
    @cache
    def stop_list(language: str) -> frozenset[str]:
        return frozenset(map(Terms.normalise, stop_words_of(language)))

    def _unless_spared(self, found: regex.Match) -> str:
        return found[0] if found[0] in self._spared else " . "

    def _segmented_terms(self, piece: str) -> tuple[str, ...]:
        return _terms(piece, self._segment)


def _parted(dot: re.Match[str]) -> str:
    """A space after a full stop that lacks one, unless it is in a link or an address."""
    before = dot.string[max(dot.start() - 200, 0) : dot.start()].rsplit(None, 1)[-1]
    around = before + dot.string[dot.start() : dot.start() + 60].split(None, 1)[0]
    return "." if any(cue in around for cue in ("@", "://", "www.", *DOMAIN_ENDINGS)) else ". "


def _terms(piece: str, segment: Callable[[str], list[str]] = lambda run: [run]) -> tuple[str, ...]:
    """Those of a piece of text between spaces. Interned strings make later look-ups quicker."""
    if (parts := piece.split()) != [piece]:  # it is empty, or has a space that ASCII lacks
        return tuple(term for part in parts for term in _terms(part, segment))
    if "'" in piece or "’" in piece:
        piece = _NEGATION.sub("not", piece)
    if piece.isascii():
        return tuple(map(sys.intern, [piece] if piece.isalnum() else _TERM.findall(piece)))
    terms: list[str] = []
    for place, part in enumerate(UNSPACED_RUN.split(piece)):
        terms += segment(part) if place % 2 else _TERM.findall(part)
    return tuple(map(sys.intern, terms))


_AS_SPACED = Memo(_terms)  # shared, since a fit makes several tokenizers for the same texts
