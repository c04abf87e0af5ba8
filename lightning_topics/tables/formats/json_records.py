"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.tables.columns import names_found
from lightning_topics.tables.formats import slack
from lightning_topics.tables.lengths import MAX_CHARACTERS, bounded_lines
from lightning_topics.tables.opening import open_text
from lightning_topics.tables.options import Request
from lightning_topics.tables.parts import Part, read_parts
from lightning_topics.tables.records import Record, record_chunks

MAX_JSON_CHARACTERS = 500_000_000
# Facebook and Instagram write each byte of UTF-8 as a character: "Ã©" for "é".
_GARBLED = re.compile(r"[\xc2-\xf4][\x80-\xbf]")
_GARBLED_ESCAPES = re.compile(r"\\u00[c-f].\\u00[89ab]", re.IGNORECASE)
_DEEPEST = 4  # objects around an array


def read_lines(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    def records() -> Iterator[Record]:
        for number, line in enumerate(bounded_lines(path, request.encoding), start=1):
            if not line.strip():
                continue
            try:
                record = _parsed(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise InputError(f"Line {number} of {path} is not a JSON object. Write one on each line.")
            yield record

    return record_chunks(records())


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    """An array, an object around arrays, one of pandas's layouts, or lines."""
    with open_text(path, request.encoding) as file:
        lines = filter(None, map(str.strip, iter(partial(file.readline, MAX_CHARACTERS + 2), "")))
        if sum(line[0] + line[-1] == "{}" for line in islice(lines, 2)) == 2:
            return read_lines(path, request)
    with open_text(path, request.encoding) as file:
        text = file.read(MAX_JSON_CHARACTERS + 1)
    if len(text) > MAX_JSON_CHARACTERS:
        raise InputError(
            f"{path} is past the limit of {MAX_JSON_CHARACTERS:,} characters for a JSON file, which is read "
            "whole. Save it as JSON Lines (.jsonl)."
        )
    try:
        content = _parsed(text) if text.strip() else []
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Export it again.") from None
    if isinstance(content, dict):
        content = _table_in(content, request)
    if isinstance(content, list):
        return record_chunks(_records(content, request))
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold an array with an object for each document.")
    arrays, parts = dict(_arrays(content)), {}
    # Bare values, such as a list of tags, are the texts only where there are no records.
    of_records = {name: items for name, items in arrays.items() if isinstance(items[0], dict)}
    for name, items in (of_records or arrays).items():
        records = _records(items, request)
        columns = list(dict.fromkeys(key for record in records for key in record))
        size = sum(len(value) for record in records for value in record.values() if isinstance(value, str))
        parts[name] = Part(columns, size, partial(record_chunks, records))
    return read_parts(parts, "array", path, request) if parts else record_chunks([content])


def _parsed(text: str) -> Any:
    garbled = _GARBLED_ESCAPES.search(text) or (not text.isascii() and _GARBLED.search(text))
    return _restored(json.loads(text)) if garbled else json.loads(text)


def _restored(value: Any) -> Any:
    if isinstance(value, str) and _GARBLED.search(value):
        import ftfy

        return ftfy.fix_encoding(value)
    if isinstance(value, dict):
        return {key: _restored(inner) for key, inner in value.items()}
    return list(map(_restored, value)) if isinstance(value, list) else value


def _table_in(content: Record, request: Request) -> Any:
    """The records of an object that is a table, by columns or by rows, or is one record. Others stay."""
    values = list(content.values())
    named = names_found(content, [request.text_name])
    if content.keys() - {"index"} == {"columns", "data"}:
        with suppress(TypeError, ValueError):
            return [dict(zip(map(str, content["columns"]), row, strict=True)) for row in content["data"]]
    if values and all(isinstance(value, dict) for value in values):
        if named or all(key.isdigit() for key in values[0]):
            rows = dict.fromkeys(row for column in values for row in column)
            return [{name: column.get(row) for name, column in content.items()} for row in rows]
        if len(values) > 1 and set(values[0]).intersection(*values):
            return values
    aligned = values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values)
    if aligned and (named or not any(isinstance(item, dict) for value in values for item in value[:1])):
        return [dict(zip(content, row, strict=True)) for row in zip(*values, strict=True)]
    own = [value for key, value in content.items() if names_found([key], [request.text_name])]
    return [content] if own and isinstance(own[0], str) else content


def _arrays(content: Record, around: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    for key, value in content.items():
        if isinstance(value, list) and value:
            yield ".".join([*around, key]), value
        elif isinstance(value, dict) and len(around) < _DEEPEST:
            yield from _arrays(value, (*around, key))


def _records(items: list[Any], request: Request) -> list[Record]:
    records = [item if isinstance(item, dict) else {request.text_name: item} for item in items]
    for record in records:
        # Telegram cuts a text into pieces at each link or bold word.
        if "text_entities" in record and isinstance(record.get("text"), list):
            record["text"] = "".join(
                part["text"] if isinstance(part, dict) else part for part in record["text"]
            )
    kept = [record for record in records if not _is_notice(record)]
    if len(kept) < len(records):
        request.notify(
            Note(f"Left out a chat's own notices, such as who joined: {len(records) - len(kept):,}.")
        )
    return kept


def _is_notice(record: Record) -> bool:
    """Each chat is known by the fields of its messages."""
    kind = record.get("type")
    if kind == "message" and "ts" in record:
        return slack.is_notice(record)
    if "isPinned" in record and "timestampEdited" in record:  # Discord
        return kind not in ("Default", "Reply")
    if "sender_name" in record and "timestamp_ms" in record:  # Messenger and Instagram
        return kind in ("Subscribe", "Unsubscribe", "Call") or "call_duration" in record
    return kind == "service" and "action" in record  # Telegram
