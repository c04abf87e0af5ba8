"""A codebook as people keep it: YAML, or a table of names and keywords."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from lightning_topics.exploration.typed_yaml import read_yaml
from lightning_topics.tables.columns import listing, name_key
from lightning_topics.tables.readers import read_table

_BETWEEN_KEYWORDS = re.compile(r"[,;|\n]")
_HEADINGS = re.compile(
    r"(name|code|category|topic|entry|label|theme|(key|seed)?word|term|phrase|description|definition)s?"
)


def read_codebook(source: Any) -> dict[str, list[str]]:
    """Each entry's name → its keywords, in the order of the file or mapping."""
    if isinstance(source, Mapping):
        return dict(source)
    path = Path(source).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no codebook {path}. Check the path and the working folder.")
    pairs = _yaml_pairs(path) if path.suffix.lower() in (".yaml", ".yml", ".json") else _table_pairs(path)
    if not pairs:
        raise ValueError(f"{path} holds no entries. Write lines such as `Health: [doctor, medicare]`.")
    return pairs


def _yaml_pairs(path: Path) -> dict[str, list[str]]:
    content = read_yaml(path) or {}
    if not isinstance(content, dict):
        raise ValueError(f"{path} must hold lines such as `Health: [doctor, medicare]`.")
    entries = {}
    for name, given in content.items():
        if isinstance(given, str):
            given = [] if given in ("~", "null") else _keywords(given)
        if not isinstance(given, list) or not all(isinstance(keyword, str) for keyword in given):
            raise ValueError(f"In {path}, {name!r} must have a plain list of keywords, such as [tax, levy].")
        entries[name] = given
    return entries


def _table_pairs(path: Path) -> dict[str, list[str]]:
    """A name's keywords stand in one cell, or one a row in rows that repeat the name or leave it blank."""
    table = read_table(path)
    if table.shape[1] != 2:
        raise ValueError(
            f"{path} must have two columns, a name and its keywords, not {listing(table.columns)}. "
            "Keywords in one cell are separated by commas, so in a CSV file that cell needs quotes."
        )
    rows = [["" if pd.isna(cell) else str(cell).strip() for cell in row] for row in table.to_numpy()]
    if len(_keywords(str(table.columns[1]))) > 1:  # no heading holds a list
        rows.insert(0, [str(cell).strip() for cell in table.columns])
    elif not any(_HEADINGS.fullmatch(name_key(heading)) for heading in table):
        raise ValueError(
            f"The first row of {path} is {listing(table.columns)}, which may be an entry. "
            "Head the two columns `name` and `keywords`."
        )
    listed = {name for name, cell in rows if len(_keywords(cell)) > 1}
    entries, last = dict[str, list[str]](), ""
    for name, cell in filter(any, rows):
        if not (name or last):
            raise ValueError(f"In {path}, the keywords {listing([cell])} have no name.")
        keywords = _keywords(cell)
        if name in entries and name in listed:
            raise ValueError(f"In {path}, {name!r} is given twice. Keep one, with all of its keywords.")
        last = name or last
        entries.setdefault(last, []).extend(keywords)
    return entries


def _keywords(cell: str) -> list[str]:
    return [keyword.strip() for keyword in _BETWEEN_KEYWORDS.split(cell) if keyword.strip()]
