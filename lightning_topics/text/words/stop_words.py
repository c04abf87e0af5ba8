"""Stop words by language."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import listing
from lightning_topics.text.rules import AUTO

Languages = str | Sequence[str] | None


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
    """Another language whose function words lead a topic. Only runs of the earlier rules report it."""
    stated = frozenset[str]().union(*map(stop_words_of, as_languages(language)))
    words = [word for word in top_words if word not in stated]
    held = {code: sum(stop.issuperset(word.split()) for word in words) for code, stop in _lists().items()}
    code = max((code for code in held if code not in as_languages(language)), key=held.__getitem__)
    return code if held[code] >= max(4, 0.4 * len(top_words)) else None  # a few match by chance


def _codes(language: Languages) -> list[str]:
    given = [language] if isinstance(language, str) else language or []
    return list(dict.fromkeys(" ".join(map(str, given)).lower().replace(",", " ").split()))


@cache
def _lists() -> dict[str, frozenset[str]]:
    """Each list of the file starts with its code in brackets. Where two tie, the earlier is chosen."""
    blocks = (files("lightning_topics.text.words") / "function_words.txt").read_text("utf-8").split("\n[")[1:]
    return {block[:2]: frozenset(block[3:].split()) for block in blocks}
