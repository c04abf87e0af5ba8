"""From a text to its words, in any script."""

import html
import unicodedata
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import regex

from lightning_topics.text.stop_words import stop_words_of

# Scripts that put no space between words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = regex.compile(rf"((?:(?=[\p{{L}}\p{{M}}])[{_UNSPACED}])+)")
_CHARACTER = regex.compile(r"\X")
_WORD = regex.compile(r"(?<![\p{L}\p{M}\p{N}])\p{L}[\p{L}\p{M}\p{N}_\u200c\u200d]*(?<![_\u200c\u200d])")

# Each pattern runs only on texts that hold one of its cues, since a search costs more than `in`.
# Repeats are bounded, so that time stays linear on a long text without spaces.
_NOISE = (
    (("<",), regex.compile(r"</?[a-z][a-z0-9]*(?:\s+[\w-]+=[^<>]{0,300})?\s*/?>")),
    (
        ("://", "www."),
        # Scrapers break links with spaces, after the scheme and then at fixed widths.
        regex.compile(
            r"(?:https?://(?:www\.)?|\bwww\.)\ [\w-]{1,63}\.[!-~]+(?:\ (?=[!-~]{0,80}[/\d])[!-~]+)*"
            r"|(?:https?://|ftp://|\bwww\.)[!-~]*"
        ),
    ),
    (("@",), regex.compile(r"(?:\b[a-z0-9][a-z0-9.+_-]{0,63})?@[a-z0-9_]+(?:[.-][a-z0-9]+)*")),
    (
        (".com", ".org", ".net", ".edu", ".gov", ".ly"),
        regex.compile(r"\b(?:[a-z0-9-]{1,30}\.){1,4}(?:com|org|net|edu|gov|ly)\b(?:/[!-~]*)?"),
    ),
    (("n't", "n’t"), regex.compile(r"\b[a-z]{1,7}n['’]t\b")),
)


class Tokenizer:
    """Splits a text into lower-case words.

    Links, mail addresses, @handles, HTML tags, numbers and stop words are dropped. Scripts without
    spaces, such as Chinese and Japanese, give overlapping pairs of characters.

    Args:
        language: ISO 639-1 code for the stop words and lemmas; None for no stop words.
        stop_words: more words to drop.
        min_length: shorter words are dropped.
        lemmatize: replace each word by its lemma. Needs the `lemmas` extra.
    """

    def __init__(
        self,
        language: str | None = "en",
        stop_words: Sequence[str] = (),
        min_length: int = 2,
        lemmatize: bool = False,
    ) -> None:
        if isinstance(stop_words, str):
            raise ValueError(
                f"stop_words must be a list of words. For a language, set language={stop_words!r}."
            )
        if lemmatize and language is None:
            raise ValueError("lemmatize=True needs a language, such as language='en'.")
        if lemmatize and find_spec("simplemma") is None:
            raise ValueError("lemmatize=True needs the `lemmas` extra: pip install simplemma")
        self.language = language if language is None else language.lower()
        self.stop_words = [str(word) for word in stop_words]
        self.min_length = min_length
        self.lemmatize = lemmatize
        standard = stop_words_of(self.language) if self.language else ()
        self._dropped = frozenset(_normalise(word).strip() for word in (*standard, *self.stop_words))

    def __call__(self, text: str) -> list[str]:
        text = _normalise(html.unescape(text))
        for cues, pattern in _NOISE:
            if any(cue in text for cue in cues):
                text = pattern.sub(" ", text)
        if text.isascii():
            return self._words(text)
        words = []
        for place, part in enumerate(_UNSPACED_RUN.split(text)):
            words += self._pairs(part) if place % 2 else self._words(part)
        return words

    def __eq__(self, other: object) -> bool:
        if type(self) is Tokenizer and type(other) is Tokenizer:
            return self.settings() == other.settings()
        return self is other

    def __hash__(self) -> int:
        return hash(self._dropped)

    def settings(self) -> dict[str, Any]:
        """The arguments that rebuild this tokenizer, as builtins."""
        return {
            "language": self.language,
            "stop_words": list(self.stop_words),
            "min_length": int(self.min_length),
            "lemmatize": bool(self.lemmatize),
        }

    def _words(self, text: str) -> list[str]:
        words = self._kept(_WORD.findall(text))
        if self.lemmatize:
            from simplemma import lemmatize

            words = self._kept([lemmatize(word, lang=str(self.language)).lower() for word in words])
        return words

    def _kept(self, words: list[str]) -> list[str]:
        dropped, shortest = self._dropped, self.min_length
        return [word for word in words if word not in dropped and len(word) >= shortest]

    def _pairs(self, run: str) -> list[str]:
        characters = _CHARACTER.findall(run)
        pairs = [first + second for first, second in pairwise(characters)]
        return [pair for pair in pairs or characters if pair not in self._dropped]


def _normalise(text: str) -> str:
    # Python lowers the Turkish İ to i and a combining dot, which no other spelling of the word has.
    return unicodedata.normalize("NFKC", text).replace("İ", "i").lower()
