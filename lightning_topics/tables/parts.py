"""A file with several tables in it: a workbook's sheets, or the arrays of a JSON file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.tables.columns import free_name, listing, name_key, names_found
from lightning_topics.tables.options import Request


class Part(NamedTuple):
    columns: list[str]
    size: int  # characters of text
    chunks: Callable[[], Iterator[pd.DataFrame]]
    hidden: bool = False


def read_parts(parts: dict[str, Part], kind: str, path: Path, request: Request) -> Iterator[pd.DataFrame]:
    """The rows of the likeliest part, and of all with its columns. A column named `kind` tells them apart."""
    if request.sheet is not None:
        asked = [name for name in parts if name_key(name) == name_key(request.sheet)]
        if not asked:
            raise InputError(f"{path} has no {kind} {request.sheet!r} with data, only {listing(parts)}.")
        parts = {asked[0]: parts[asked[0]]}
    if not parts:
        return

    alike: dict[tuple[bool, frozenset[str]], list[str]] = {}
    for name, part in parts.items():
        alike.setdefault((part.hidden, frozenset(map(name_key, part.columns))), []).append(name)

    def merit(names: list[str]) -> tuple[bool, int, int, int]:
        first = parts[names[0]]
        return (
            not first.hidden,
            names_found(first.columns, request.text or ["text"]),
            names_found(first.columns, request.columns),
            sum(parts[name].size for name in names),
        )

    read = max(alike.values(), key=merit)
    main = parts[read[0]]
    spelling = {name_key(column): column for column in main.columns}
    label = free_name(kind, main.columns)
    if len(read) > 1:
        request.notify(Note(f"Read the {kind}s {listing(read)} as one table, with a column {label!r}."))
    if others := [name for name in parts if name not in read]:
        why = "hidden, or other columns" if any(parts[name].hidden for name in others) else "other columns"
        request.notify(
            Note(f"Not read in {path.name} ({why}): {listing(others)}.", f"`sheet` picks one {kind}.")
        )
    for name in read:
        for chunk in parts[name].chunks():
            if parts[name] is not main:
                chunk = chunk.rename(columns=lambda column: spelling[name_key(column)])
            labelled = len(read) > 1 or names_found([label], request.columns)
            yield chunk.assign(**{label: name}) if labelled else chunk
