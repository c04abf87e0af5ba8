"""A document that comes as a list of tokens travels as a string, like any other, with each token marked."""

from collections.abc import Iterable, Sequence
from typing import TypeGuard

import numpy as np

from lightning_topics.errors import InputError

_MARK = "\x1f"  # ASCII's unit separator
_MOST_SPACES = 4  # in a token, on average


def is_token_list(value: object) -> TypeGuard[Sequence[str]]:
    """Whether a cell is a list of words. Some may be phrases, but sentences are not tokens."""
    if not (isinstance(value, list | tuple | np.ndarray) and len(value)):
        return False
    if not all(isinstance(token, str) for token in value):
        return False
    return sum(token.count(" ") for token in value) <= _MOST_SPACES * len(value)


def marked_text(tokens: Iterable[str]) -> str:
    return " ".join(_MARK + token.replace(_MARK, " ") for token in tokens if token.strip())


def tokens_in(text: str) -> list[str] | None:
    """The tokens of a `marked_text`; None for any other text."""
    return text[1:].removesuffix(" ").split(" " + _MARK) if text.startswith(_MARK) else None


def readable(text: str) -> str:
    """Without the marks, to show to a reader."""
    return text.replace(_MARK, "")


def joined(texts: Iterable[str]) -> str:
    """Texts as the paragraphs of one, or lists of tokens as one list."""
    parts = [text for text in texts if text.strip()]
    marked = [part.startswith(_MARK) for part in parts]
    if any(marked) and not all(marked):
        raise InputError("The text columns must all hold strings, or all hold lists of words.")
    return (" " if any(marked) else "\n\n").join(parts)
