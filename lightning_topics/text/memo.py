"""Remembering what has been worked out for a word."""

from collections.abc import Callable
from typing import TypeVar

_REMEMBERED = 200_000
_LONGEST_REMEMBERED = 40

T = TypeVar("T")


class Memo(dict[str, T]):
    """A function's results for short strings. Looking one up costs far less than any call."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self.function = function

    def __reduce__(self) -> tuple[type, tuple[Callable[[str], T]]]:
        """Another process gets it empty."""
        return Memo, (self.function,)

    def __missing__(self, key: str) -> T:
        value = self.function(key)
        if len(self) >= _REMEMBERED:
            self.clear()
        if len(key) <= _LONGEST_REMEMBERED:
            self[key] = value
        return value
