"""Bibliographic records: RIS, PubMed's format, and Web of Science's plain text."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import rispy

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import name_key
from lightning_topics.tables.lengths import bounded_lines
from lightning_topics.tables.options import Request
from lightning_topics.tables.records import Record, record_chunks

# Columns that get a word for a name, from the first of these tags that a record has. Others keep their tag.
_WORDS = {
    "title": ("TI", "T1"),
    "abstract": ("AB", "N2"),
    "authors": ("AU", "A1"),
    "journal": ("JT", "JO", "JF", "T2", "SO"),
}
_DATES = ("PY", "Y1", "DA", "DP")
_PROSE = {"TI", "T1", "AB", "N2", "JT", "SO", "T2", "DE", "ID", "FX", "WC", "SC"}  # wrapped, and not lists


class _PubMedParser(rispy.RisParser):
    """rispy has none. The format is RIS with tags of up to four letters."""

    START_TAG = "PMID"

    def parse_line(self, line: str) -> tuple[str | None, str]:
        tagged = line[4:5] == "-" and line[0] != " "
        return (line[:4].strip(), line[5:].strip()) if tagged else (None, line.strip())


_STARTS = {
    rispy.RisParser: re.compile(r"TY  -"),
    _PubMedParser: re.compile(r"PMID- "),
    rispy.WokParser: re.compile(r"PT [A-Z]\s*$"),
}


def parser_for(lines: list[str]) -> type[rispy.RisParser] | None:
    """By a file's first lines, of which a few may name the database."""
    return next((kind for line in lines[:10] for kind, start in _STARTS.items() if start.match(line)), None)


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    def records() -> Iterator[Record]:
        kind, held = None, list[str]()
        for line in bounded_lines(path, request.encoding):
            line = line.lstrip("\ufeff")  # where exports were joined into one file
            kind = kind or parser_for([line])
            if kind and line.strip():
                if held and _STARTS[kind].match(line):
                    yield _record(kind, held, request)
                    held = []
                held.append(line)
        if not kind:
            raise InputError(f"{path} holds no RIS, PubMed or Web of Science record. Export it again.")
        yield _record(kind, held, request)

    return record_chunks(records())


def _record(kind: type[rispy.RisParser], lines: list[str], request: Request) -> Record:
    # By default rispy keeps only the first of a repeated tag, and drops a record that has no end.
    split = kind().parse_line
    tags = {tag: tag for line in lines if (tag := split(line)[0])}
    parser = kind(mapping=tags, list_tags=list(tags), delimiter_tags_mapping={})
    fields = {
        tag: values if isinstance(values, str) else (" " if tag in _PROSE else "; ").join(values)
        for tag, values in parser.parse_lines(iter([*lines, "ER  -"]))[0].items()
    }
    record = {}
    for word, own in _WORDS.items():
        record[word] = fields.pop(next(filter(fields.__contains__, own), ""), "")
        record |= {tag: record[word] for tag in own if tag.lower() in map(name_key, request.wanted)}
    year = re.search(r"\b\d{4}\b", " ".join(fields.get(tag, "") for tag in _DATES))
    return record | {"year": year[0] if year else ""} | fields
