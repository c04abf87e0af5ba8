"""A codebook as people keep it: YAML, or a table of names and keywords."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.exploration.typed_yaml import read_yaml
from lightning_topics.tables.columns import listing, name_key
from lightning_topics.tables.readers import read_table

_BETWEEN_KEYWORDS = re.compile(r"[,;|\n]")
_LONGEST_KEYWORD = 4  # words
# The headings of each column, the likeliest first.
_NAMES = ("name", "category", "topic", "label", "theme", "entry", "code")
_KEYWORDS = ("keyword", "seedword", "word", "term", "phrase", "description", "definition")


def read_codebook(source: Any) -> dict[str, list[str]]:
    """Each entry's name → its keywords, in the order of the file or mapping."""
    if isinstance(source, Mapping):
        return dict(source)
    path = Path(source).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no codebook {path}. Check the path and the working folder.")
    pairs = _yaml_pairs(path) if path.suffix.lower() in (".yaml", ".yml", ".json") else _table_pairs(path)
    if not pairs:
        raise InputError(f"{path} holds no entries. Write lines such as `Health: [doctor, medicare]`.")
    return pairs


def _yaml_pairs(path: Path) -> dict[str, list[str]]:
    content = read_yaml(path) or {}
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold lines such as `Health: [doctor, medicare]`.")
    entries = {}
    for name, given in content.items():
        if isinstance(given, str):
            given = [] if given in ("~", "null") else _keywords(given)
        if not isinstance(given, list) or not all(isinstance(keyword, str) for keyword in given):
            raise InputError(f"In {path}, {name!r} must have a plain list of keywords, such as [tax, levy].")
        entries[name] = given
    return entries


def _table_pairs(path: Path) -> dict[str, list[str]]:
    """A name's keywords stand in one cell, or one a row in rows that repeat the name or leave it blank."""
    rows = _two_columns(path)
    listed = {name for name, cell in rows if len(_keywords(cell)) > 1}
    entries, last = dict[str, list[str]](), ""
    for name, cell in filter(any, rows):
        if not (name or last):
            raise InputError(f"In {path}, the keywords {listing([cell])} have no name.")
        keywords = _keywords(cell)
        if name in entries and name in listed:
            raise InputError(f"In {path}, {name!r} is given twice. Keep one, with all of its keywords.")
        last = name or last
        entries.setdefault(last, []).extend(keywords)
    return entries


def _two_columns(path: Path) -> list[list[str]]:
    """Each row's name and keywords. A table without keywords has names alone, which embeddings can use."""
    table = read_table(path).apply(lambda column: column.map(_tidy))
    headings = {name_key(heading).removesuffix("s"): heading for heading in table}
    name, keywords = (next(filter(None, map(headings.get, own)), None) for own in (_NAMES, _KEYWORDS))
    others = [heading for heading in table if heading not in (name, keywords) and table[heading].any()]
    if name and keywords:
        return table[[name, keywords]].to_numpy().tolist()
    if name and not others:
        return [[own, ""] for own in table[name]]
    if (name or keywords) and len(others) == 1:
        return table[[name or others[0], keywords or others[0]]].to_numpy().tolist()
    if len(others) == 2 and len(_keywords(str(others[1]))) > 1:  # no heading holds a list: this is an entry
        return [list(map(_tidy, others)), *table[others].to_numpy().tolist()]
    raise InputError(
        f"{path} needs two columns headed `name` and `keywords`, but its first row is "
        f"{listing(table.columns)}. Put all of a name's keywords in one cell, with commas between them."
    )


def _tidy(cell: object) -> str:
    return "" if pd.isna(cell) else re.sub(r"[^\S\n]+", " ", str(cell)).strip()


def _keywords(cell: str) -> list[str]:
    """A sentence stays whole, commas and all."""
    parts = [part.strip() for part in _BETWEEN_KEYWORDS.split(cell) if part.strip()]
    long = sum(len(part.split()) > _LONGEST_KEYWORD for part in parts)
    return [cell.strip()] if long and 2 * long >= len(parts) else parts
