"""Where a sentence's clauses end. Stored models depend on it, so a change needs new tokenizer rules."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from lightning_topics.text.regexes import SPLIT_LINK

# "And" and "but". The list is model-written, and a language that it lacks is cut at punctuation alone.
_CONJUNCTIONS = {
    "af": "en maar",
    "ar": "لكن ولكن",
    "bg": "и но",
    "ca": "i però",
    "cs": "a ale",
    "da": "og men",
    "de": "und aber",
    "el": "και αλλά",
    "en": "and but",
    "es": "y pero",
    "et": "ja aga",
    "fa": "و اما ولی",
    "fi": "ja mutta",
    "fr": "et mais",
    "he": "אבל",
    "hi": "और लेकिन",
    "hr": "i ali",
    "hu": "és de",
    "id": "dan tetapi tapi",
    "it": "e ed ma",
    "ko": "그리고 하지만",
    "lt": "ir bet",
    "lv": "un bet",
    "ms": "dan tetapi",
    "nl": "en maar",
    "no": "og men",
    "pl": "i ale",
    "pt": "e mas",
    "ro": "și şi dar",
    "ru": "и но",
    "sk": "a ale",
    "sl": "in ampak",
    "sv": "och men",
    "tr": "ve ama",
    "uk": "і та але",
    "vi": "và nhưng",
}
# A link, a tag or an entity is never cut, and a mark before a digit belongs to a number or a time.
_LINK, _MARKUP = r"\b(?:https?: ?//|www\.)\S*[^\s,;:]", r"</?\p{L}[^<>]{0,200}+>|&#?\w{1,8};"
_WHOLE = f"(?:{SPLIT_LINK.pattern}|{_LINK}|{_MARKUP})(*SKIP)(*FAIL)"
_MARK = r"(?:[,;،؛](?!\d)|:(?=\s)|[，、；：–—]|(?<!\.)\.{2,}+|--|\s-++\s)\s*+\K(?=\S)"
_LETTER = regex.compile(r"\p{L}")


class Clauses:
    """Cuts after a comma, a semicolon, a colon or a dash, and before "and" and "but".

    Args:
        languages: those of the texts, the commonest first. "I" joins clauses in Polish, so only the first
            one's single letters count.
        phrases: these are never cut, as a codebook's "health and safety" must not be.
    """

    def __init__(self, languages: Sequence[str], phrases: Sequence[str] = ()) -> None:
        words = {
            word
            for code in languages
            for word in _CONJUNCTIONS.get(code, "").split()
            if len(word) > 1 or code == languages[0]
        }
        joint = "|".join(["&", *sorted(words)])
        kept = [
            rf"\b{regex.escape(one)}\b(*SKIP)(*FAIL)" for one in phrases if words & {*one.lower().split()}
        ]
        self._cut = regex.compile(
            "|".join([*kept, _WHOLE, _MARK, rf"\s\K(?=(?:{joint})\s)"]), regex.IGNORECASE
        )
        self._opening = regex.compile(rf"\W*+(?:(?:{joint})\s+)?", regex.IGNORECASE)

    def __call__(self, sentence: str) -> list[str]:
        """Joined, they are the sentence."""
        cuts = sorted({0, len(sentence), *(found.start() for found in self._cut.finditer(sentence))})
        return [sentence[start:end] for start, end in pairwise(cuts)]

    def bare(self, clause: str) -> str:
        """Without what joins it to its neighbours, or an encoder would group all that begin with "but"."""
        return clause[self._opening.match(clause).end() :].rstrip(" \t\r\n,;:.!-–—،؛，、；：。！")


def with_letters(parts: list[str]) -> list[str]:
    """The parts of a text, where one without a letter has joined its neighbour."""
    starts = [at for at, part in enumerate(parts) if _LETTER.search(part)]
    return ["".join(parts[start:end]) for start, end in pairwise([0, *starts[1:], len(parts)])]
