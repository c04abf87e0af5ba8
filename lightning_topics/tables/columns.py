"""Column names, matched as people type them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import pandas as pd

from lightning_topics.errors import InputError

_LISTED = 30
_SHOWN_CHARACTERS = 40


def name_key(name: object) -> str:
    """What is left of a name without its case, spaces and underscores."""
    return "".join(str(name).casefold().replace("_", " ").split())


def find_column(columns: Iterable[Any], name: str) -> Any:
    """The column called `name`: the exact match, or else the one that differs only in case and spaces."""
    columns = list(columns)
    found = [column for column in columns if column == name]
    found = found or [column for column in columns if name_key(column) == name_key(name)]
    if len(found) > 1:
        raise InputError(f"Several columns are called {name!r}: {listing(found)}. Rename all but one.")
    if not found:
        raise InputError(
            f"There is no column {name!r}. The columns are {listing(columns)}. "
            "Name one of them or, if these are data, add a header row."
        )
    return found[0]


def some_columns(chunks: Iterable[pd.DataFrame], names: Sequence[str]) -> pd.DataFrame:
    """The named columns of a table that comes in chunks. In JSON Lines, a column can first appear late."""
    keys, parts, seen = set(map(name_key, names)), [], dict[Any, None]()
    for chunk in chunks:
        seen |= dict.fromkeys(chunk.columns)
        parts.append(chunk.loc[:, [name_key(column) in keys for column in chunk.columns]])
    found = [find_column(seen, name) for name in names]
    return pd.concat(parts, ignore_index=True)[list(dict.fromkeys(found))]


def refuse_repeats(columns: Iterable[str]) -> None:
    """Raise if two columns have one name."""
    repeated = [name for name, times in Counter(columns).items() if times > 1]
    if repeated:
        raise InputError(f"The header repeats {listing(repeated)}. Give each column its own name.")


def told_apart(columns: Sequence[Any], wanted: Sequence[str]) -> list[Any]:
    """Columns of one name are numbered, as Labels_1 and Labels_2. To ask for the bare name is a mistake."""
    times, names, taken = Counter(columns), [], set(map(name_key, columns))
    for name in columns:
        if times[name] > 1:
            name = next(own for number in count(1) if name_key(own := f"{name}_{number}") not in taken)
            taken.add(name_key(name))
        names.append(name)
    for name in times:
        if times[name] > 1 and names_found([name], wanted or ["text"]):
            apart = [new for old, new in zip(columns, names, strict=True) if old == name]
            raise InputError(f"The header repeats {listing([name])}. Name those columns as {listing(apart)}.")
    return names


def listing(values: Iterable[object]) -> str:
    """Values for a message, cut short so that it never holds a whole document."""
    texts = [str(value) for value in values]
    shown = [
        repr(text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…")
        for text in texts[:_LISTED]
    ]
    return ", ".join(shown) + (f" and {len(texts) - _LISTED} more" if len(texts) > _LISTED else "")


def names_found(cells: Iterable[object], wanted: Sequence[str]) -> int:
    keys = set(map(name_key, cells))
    return sum(name_key(name) in keys for name in wanted)


def free_name(name: str, taken: Iterable[object]) -> str:
    """For a column that we add to a user's own."""
    taken = list(taken)
    return free_name(f"source_{name}", taken) if names_found(taken, [name]) else name
