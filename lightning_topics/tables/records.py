"""Records as a table, and their nested fields as columns."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import listing, name_key
from lightning_topics.tables.lengths import batched

Record = dict[str, Any]


def record_chunks(records: Iterable[Record]) -> Iterator[pd.DataFrame]:
    # A key that earlier records had stays a column, even where a whole chunk leaves it out.
    names: dict[str, None] = {}
    for batch in batched(records):
        names.update(dict.fromkeys(key for record in batch for key in record))
        yield pd.DataFrame(batch, columns=list(names), dtype=object)


def with_nested_fields(chunks: Iterable[pd.DataFrame], names: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Adds a column for each of `names`, such as "user.name", that is a field of the records in a column."""
    empty: dict[str, dict[str, None]] = {}  # the fields beside each that no record has had so far
    found = set[str]()
    for chunk in chunks:
        keys = {name_key(column): column for column in chunk.columns}
        for name in names:
            parent, *path = str(name).split(".")
            if not path or name_key(name) in keys or name_key(parent) not in keys:
                continue
            values, beside = chunk[keys[name_key(parent)]].tolist(), empty.setdefault(name, {})
            for key in path:
                records = [value if isinstance(value, dict) else {} for value in values]
                fields = dict.fromkeys(field for record in records for field in record)
                beside.update(fields)
                field = key if key in fields else {name_key(f): f for f in fields}.get(name_key(key))
                values = [record.get(field) for record in records]
            if field is not None:
                found.add(name)
            chunk = chunk.assign(**{name: pd.Series(values, chunk.index, dtype=object)})
        yield chunk
    for name in empty.keys() - found:
        raise InputError(
            f"No record has the field {name!r}. Their fields are {listing(empty[name]) or 'none'}."
        )
