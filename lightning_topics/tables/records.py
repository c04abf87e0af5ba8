"""JSON records as a table, and their nested fields as columns."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import listing, name_key
from lightning_topics.tables.compressed import open_text
from lightning_topics.tables.lengths import batched, bounded_lines

MAX_JSON_CHARACTERS = 500_000_000

Record = dict[str, Any]


def line_records(path: Path, encoding: str) -> Iterator[Record]:
    """Those of a JSON Lines file."""
    for number, line in enumerate(bounded_lines(path, encoding), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (json.JSONDecodeError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"Line {number} of {path} is not a JSON object. Write one on each line.")
        yield record


def file_records(path: Path, encoding: str, text_name: str) -> Iterable[Record]:
    """Those of a .json file: an array, an object around one array, pandas's columns, or lines."""
    with open_text(path, encoding) as file:
        head = [line.strip() for line in islice(iter(lambda: file.readline(2**20), ""), 2)]
    if len(head) == 2 and all(line.startswith("{") and line.endswith("}") for line in head):
        return line_records(path, encoding)
    with open_text(path, encoding) as file:
        text = file.read(MAX_JSON_CHARACTERS + 1)
    if len(text) > MAX_JSON_CHARACTERS:
        raise InputError(
            f"{path} is past the limit of {MAX_JSON_CHARACTERS:,} characters for a JSON file, which is read "
            "whole. Save it as JSON Lines (.jsonl)."
        )
    try:
        content = json.loads(text) if text.strip() else []
    except (json.JSONDecodeError, RecursionError) as error:
        if "Extra data" in str(error):
            return line_records(path, encoding)
        raise InputError(f"{path} is not valid JSON ({error}). Export it again.") from None
    if isinstance(content, dict):
        content = _unwrapped(content, text_name)
    if not isinstance(content, list):
        raise InputError(f"{path} must hold an array with an object for each document.")
    return [item if isinstance(item, dict) else {text_name: item} for item in content]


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


def _unwrapped(content: Record, text_name: str) -> Any:
    own = [value for key, value in content.items() if name_key(key) == name_key(text_name)]
    if own and all(isinstance(value, dict) for value in content.values()):
        rows = dict.fromkeys(row for column in content.values() for row in column)
        return [{name: column.get(row) for name, column in content.items()} for row in rows]
    if own and all(isinstance(value, list) and len(value) == len(own[0]) for value in content.values()):
        return [dict(zip(content, row, strict=True)) for row in zip(*content.values(), strict=True)]
    if own:
        return [content]
    arrays = [
        value
        for value in content.values()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    ]
    if len(arrays) == 1:
        return arrays[0]
    if content and all(isinstance(value, dict) and text_name in value for value in content.values()):
        return list(content.values())
    return [content]  # the message about the missing column then lists its keys
