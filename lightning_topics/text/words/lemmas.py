"""Lemmas, which need the `lemmas` extra."""

from collections.abc import Sequence
from functools import cache

from lightning_topics.errors import InputError

_OTHER_CODES = {"no": "nb", "hr": "hbs"}  # as simplemma calls these languages


def with_lemmas(languages: Sequence[str]) -> tuple[str, ...]:
    """Those of the languages that have lemmas."""
    return tuple(filter(_has_lemmas, dict.fromkeys(_OTHER_CODES.get(code, code) for code in languages)))


def lemma(word: str, languages: Sequence[str]) -> str:
    """By the first of the languages that knows the word."""
    from simplemma import lemmatize

    return lemmatize(word, lang=with_lemmas(languages)).lower()


@cache
def _has_lemmas(code: str) -> bool:
    try:
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
    except ImportError:
        raise InputError("lemmatize=True needs the `lemmas` extra: pip install simplemma") from None
    return code in SUPPORTED_LANGUAGES
