"""The limit on a document's length, and reading in pieces whose size does not depend on it."""

from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.opening import open_text

MAX_CHARACTERS = 50_000_000
CHUNK_ROWS = 5_000
CHUNK_CHARACTERS = 10_000_000

T = TypeVar("T")


def too_long(where: str) -> InputError:
    return InputError(
        f"{where} is past the limit of {MAX_CHARACTERS:,} characters for a document. "
        "Split it into several, one a row."
    )


def bounded_lines(path: Path, encoding: str, newline: str | None = None) -> Generator[str, None, None]:
    """A file's lines. One past the limit is refused before the rest of it is read."""
    with open_text(path, encoding, newline) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_CHARACTERS + 2), ""), start=1):
            if len(line) > MAX_CHARACTERS and len(line.rstrip("\r\n")) > MAX_CHARACTERS:
                raise too_long(f"Line {number} of {path}")
            yield line


def bounded_text(path: Path, encoding: str) -> str:
    with open_text(path, encoding) as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise too_long(str(path))
    return text


def _characters(value: Any) -> int:
    """Of a string, or of the strings among a row's cells."""
    if isinstance(value, str):
        return len(value)
    cells = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return sum(len(cell) for cell in cells if isinstance(cell, str))


def batched(items: Iterable[T]) -> Iterator[list[T]]:
    """Lists of 5,000 texts or rows, or of fewer where they are long."""
    batch, total = list[T](), 0
    for item in items:
        batch.append(item)
        total += _characters(item)
        if len(batch) == CHUNK_ROWS or total >= CHUNK_CHARACTERS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def in_chunks(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (table.iloc[start : start + CHUNK_ROWS] for start in range(0, len(table), CHUNK_ROWS))


def row_chunks(rows: Iterable[list[Any]], names: list[str]) -> Iterator[pd.DataFrame]:
    return (pd.DataFrame(batch, columns=names, dtype=object) for batch in batched(rows))


def without_first(rows: int, chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for chunk in chunks:
        if rows < len(chunk):
            yield chunk.iloc[rows:]
        rows = max(rows - len(chunk), 0)
