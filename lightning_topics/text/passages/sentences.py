"""Where a text's sentences end. Stored models depend on it, so a change needs new tokenizer rules."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

import regex
from icu4py.breakers import SentenceBreaker

# ICU ends a sentence at every line break. These only wrap one: after a hyphen, or between a full line and
# a small letter.
_WRAP = regex.compile(r"\r?\n(?:(?<=\p{L}[-\xad]\r?\n)|(?<=[^\n]{29}[\p{L}\d,] ?\r?\n)(?=[ \t]*\p{Ll}))")
# Nor does ICU end one before a small letter, and many people type no capitals.
_SMALL_START = regex.compile(r"\. +\K(?<=\p{L}{2}\p{Ll}\. +)(?<!\b(?:etc|approx|incl|viz|bzw|usw)\. +)\p{Ll}")
_MAY_END = re.compile(r"[^\w ,'()/:;-]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def sentence_ends_of(texts: Sequence[str]) -> list[list[int]]:
    """For each text, the position after each sentence and the space that follows it. The last is its length.

    A line break ends a sentence too. ICU knows the scripts without spaces, and abbreviations such as "Mr.".
    Starting it costs more than a short text does, so the texts share a start.
    """
    ends = [[len(text)] for text in texts]
    open_ = [row for row, text in enumerate(texts) if _MAY_END.search(text.rstrip()[:-1])]
    if not open_:
        return ends
    # The mark parts paragraphs, which no rule of ICU's reaches across.
    joined = "".join(as_icu_expects(texts[row]) + "\u2029" for row in open_)
    # By the pieces' lengths, since ICU's own positions count an emoji twice.
    found = list(accumulate(map(len, SentenceBreaker(joined, "en@ss=standard"))))
    for row, (start, stop) in zip(
        open_, pairwise(accumulate((len(texts[row]) + 1 for row in open_), initial=0)), strict=True
    ):
        inner = found[bisect_right(found, start) : bisect_right(found, stop - 2)]
        ends[row][:0] = [end - start for end in inner]
    return ends


def as_icu_expects(text: str) -> str:
    """A text of the same length."""
    if "\n" in text:
        text = _WRAP.sub(lambda wrap: " " * len(wrap[0]), text)
    return _SMALL_START.sub("A", text if text.isascii() else _SURROGATE.sub("_", text))
