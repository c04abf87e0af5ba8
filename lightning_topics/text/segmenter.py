"""Words of the scripts that put no space between them."""

import warnings
from functools import cache
from importlib.util import find_spec
from itertools import pairwise

import regex

from lightning_topics.errors import InputError
from lightning_topics.text.regexes import UNSPACED, UNSPACED_RUN

_CHARACTER = regex.compile(r"\X")
_IDEOGRAPHIC = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]")
_GAP = regex.compile(rf"[{UNSPACED}ー] (?=[{UNSPACED}])")
_ENDING = regex.compile(r"\p{Hiragana}{1,2}")
_STRAY_LETTERS = 5  # a name or an emoticon in a text of another script


@cache
def has_segmenter() -> bool:
    return find_spec("icu4py") is not None


def dictionary_words(run: str) -> list[str]:
    """The words of a run of letters, by ICU's dictionaries."""
    if not has_segmenter():
        raise InputError("These texts must be split by the `segmenter` extra: pip install icu4py")
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(run, "und"))  # ICU picks the dictionary by script, not by locale


def character_pairs(run: str) -> list[str]:
    characters = _CHARACTER.findall(run)
    return [first + second for first, second in pairwise(characters)] or characters


def pairs_for_want_of_words(run: str) -> list[str]:
    if len(run) > _STRAY_LETTERS and not has_segmenter():
        warnings.warn(
            "Chinese, Japanese and Thai are split into pairs of characters. For whole words, install the "
            "`segmenter` extra: pip install icu4py",
            stacklevel=1,
        )
    return character_pairs(run)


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
