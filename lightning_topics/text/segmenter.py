"""Words of the scripts that put no space between them."""

from itertools import pairwise

import regex
from icu4py.breakers import WordBreaker

from lightning_topics.text.regexes import UNSPACED, UNSPACED_RUN

_CHARACTER = regex.compile(r"\X")
_IDEOGRAPHIC = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]")
_GAP = regex.compile(rf"[{UNSPACED}ー] (?=[{UNSPACED}])")
_ENDING = regex.compile(r"\p{Hiragana}{1,2}")


def dictionary_words(run: str) -> list[str]:
    """The words of a run of letters, by ICU's dictionaries."""
    return list(WordBreaker(run, "und"))  # ICU picks the dictionary by script, not by locale


def character_pairs(run: str) -> list[str]:
    characters = _CHARACTER.findall(run)
    return [first + second for first, second in pairwise(characters)] or characters


def is_segmented(text: str) -> bool:
    """Whether spaces already part the words: there are some, with runs as short as words between."""
    if not _GAP.search(text):
        return False
    # A Thai word has about twice the code points of a Chinese or Japanese one.
    lengths = [len(run) / (1 if _IDEOGRAPHIC.match(run) else 2) for run in UNSPACED_RUN.findall(text)]
    return bool(lengths) and max(lengths) <= 10 and sum(lengths) <= 4.5 * len(lengths)


def is_japanese_ending(word: str) -> bool:
    """One or two hiragana are a particle, or an inflection that the segmenter has cut off."""
    return bool(_ENDING.fullmatch(word))
