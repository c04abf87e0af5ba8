"""The progress bar of a long step, on a terminal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

T = TypeVar("T")


@contextmanager
def bar(
    description: str, total: float | None = None, shown: bool = True
) -> Iterator[Callable[[float], None]]:
    """Gives a function that advances it. It leaves no trace, and writes nothing to a log."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not (shown and console.is_terminal)) as progress:
        yield partial(progress.advance, progress.add_task(description, total=total))


def tracked(items: Sequence[T], description: str, shown: bool = True) -> Iterable[T]:
    with bar(description, len(items), shown) as advance:
        for item in items:
            yield item
            advance(1)
