"""Answers that say nothing, such as "nothing really" and "no comment"."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import regex

from lightning_topics.text.noise.debris import mended
from lightning_topics.text.rules import RULES

_LONGEST = 100  # characters
_SIGNS = regex.compile(r"[\p{L}\p{N}\p{Extended_Pictographic}\p{Regional_Indicator}]")
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}])\p{M}+|['’`´]")
_UNSPACED_OR_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]|[\p{L}\p{M}\p{N}]+")
_KEYS_HIT = re.compile(r"x{2,}|(?:asdf?|sdf)[asdfghjkl]*|qwer[tyuiop]*")


def non_answers(texts: Sequence[str], rules: int = RULES) -> np.ndarray:
    """(texts,) which hold no answer: only punctuation, or a stock phrase with words that add nothing.

    "Nothing comes to mind, sorry" is one, and "nothing works" is not. A blank text is not counted as one.
    A stored run gives the version of the `rules` that it was made with.
    """
    short = {text for text in texts if len(text) <= _LONGEST and text.strip()}
    found = {text for text in short if _says_nothing(text, rules)}
    return np.fromiter((len(text) <= _LONGEST and text in found for text in texts), bool, len(texts))


def _says_nothing(text: str, rules: int) -> bool:
    if not _SIGNS.search(text := mended(text)):
        return True
    words = _words(text)
    if len(words) == 1 and _KEYS_HIT.fullmatch(words[0]):
        return True
    phrases, openers = _phrases(rules)
    return bool(words) and any(_is_made_of(words, phrases[code]) for code in openers.get(words[0], ()))


def _is_made_of(words: tuple[str, ...], phrases: dict[tuple[str, ...], bool]) -> bool:
    """Whether the words are a run of the phrases, one of which is a refusal."""
    refused = {0: False}  # by each place that some run reaches
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1) if start in refused else ():
            if (refusal := phrases.get(words[start:end])) is not None:
                refused[end] = refused.get(end, False) or refused[start] or refusal
    return refused.get(len(words), False)


def _words(text: str) -> tuple[str, ...]:
    """Without case, accents and apostrophes, and with "nooo" as "no"."""
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())))
    return tuple(_UNSPACED_OR_WORD.findall(re.sub(r"([a-wyz])\1{2,}", r"\1", plain)))


@cache
def _phrases(rules: int) -> tuple[dict[str, dict[tuple[str, ...], bool]], dict[str, set[str]]]:
    """By language, each phrase and whether it is a refusal; and the languages by a phrase's first word."""
    phrases, openers = dict[str, dict[tuple[str, ...], bool]](), dict[str, set[str]]()
    names = ["non_answers.txt"] + ["non_answers_3.txt"] * (rules < 4)
    lists = ((files("lightning_topics.text.noise") / name).read_text("utf-8") for name in names)
    for block in (block for text in lists for block in text.split("\n[")[1:]):
        refusals, _, fillers = block[3:].partition("\n+")
        own = phrases.setdefault(block[:2], {})
        for refusal, listed in (False, fillers), (True, refusals):
            for entry in listed.split(","):
                own |= {words: refusal or own.get(words, False) for words in map(_words, _spelled_out(entry))}
        for phrase in filter(None, phrases[block[:2]]):
            openers.setdefault(phrase[0], set()).add(block[:2])
    return phrases, openers


def _spelled_out(entry: str) -> list[str]:
    """Each way to choose from an entry such as "no (comment|idea)"."""
    if not (choice := re.search(r"\(([^()]*)\)", entry)):
        return [entry]
    before, after = entry[: choice.start()], entry[choice.end() :]
    return [phrase for one in choice[1].split("|") for phrase in _spelled_out(before + one + after)]
