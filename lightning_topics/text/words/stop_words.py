"""Stop words by language, and noticing those of another language."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import listing
from lightning_topics.text.rules import AUTO

Languages = str | Sequence[str] | None

_TOO_MANY = 0.2
_TOO_MANY_IN_A_TOPIC = 0.4
_FEWEST_DIFFERENT = 4


def is_automatic(language: Languages) -> bool:
    return _codes(language) == [AUTO]


def as_languages(language: Languages) -> list[str]:
    """Checked ISO 639-1 codes, from one, several, or a string such as "en,de". "auto" starts as English."""
    codes = ["en"] if is_automatic(language) else _codes(language)
    if unknown := [code for code in codes if code not in _lists()]:
        raise InputError(
            f"There are no stop words for language={listing(unknown)}. "
            f"Use None, or one of {', '.join(sorted(_lists()))}."
        )
    return codes


def stop_words_of(language: str) -> frozenset[str]:
    """The function words of a language, given by its ISO 639-1 code."""
    return _lists()["en" if language == AUTO else language]


def known_languages() -> list[str]:
    return list(_lists())


def foreign_language(top_words: Sequence[str], language: Languages) -> str | None:
    """The code of a language, other than the stated ones, whose function words lead one topic."""
    code, part = _likeliest(top_words, language)
    return code if part >= _TOO_MANY_IN_A_TOPIC else None


def function_word_advice(leading_words: Sequence[str], language: Languages) -> str | None:
    """A message if a fifth of the topics' leading words are stop words of one language."""
    code, part = _likeliest(leading_words, language)
    if part < _TOO_MANY:
        return None
    return (
        f"{part:.0%} of the topics' leading words are function words (stop words) of the language "
        f"{code!r}. If the texts are in that language, run again with `language` set to {code}."
    )


def _likeliest(words: Sequence[str], language: Languages) -> tuple[str | None, float]:
    """The other language whose list holds the most of `words`, and the part that it holds."""
    # A word on a stated list is there because the user kept it.
    stated = frozenset[str]().union(*map(stop_words_of, as_languages(language)))
    found: list[tuple[str | None, float]] = [(None, 0.0)]
    for code, stop in _lists().items():
        # A phrase of function words, such as "de la", counts like one of them.
        matches = [word for word in words if word not in stated and stop.issuperset(word.split())]
        # A few words match by chance: "dog" is Danish.
        if code not in as_languages(language) and len(set(matches)) >= _FEWEST_DIFFERENT:
            found.append((code, len(matches) / len(words)))
    return max(found, key=lambda pair: pair[1])


def _codes(language: Languages) -> list[str]:
    given = [language] if isinstance(language, str) else language or []
    return list(dict.fromkeys(" ".join(map(str, given)).lower().replace(",", " ").split()))


@cache
def _lists() -> dict[str, frozenset[str]]:
    """Each list of the file starts with its code in brackets. Where two tie, the earlier is advised."""
    blocks = (files("lightning_topics.text.words") / "function_words.txt").read_text("utf-8").split("\n[")[1:]
    return {block[:2]: frozenset(block[3:].split()) for block in blocks}
