"""Which reader a file gets. A new format is a module in formats/, and a line here."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.formats import (
    arrow,
    delimited,
    documents,
    json_records,
    labelled,
    mail,
    plain,
    references,
    subtitles,
    workbook,
)
from lightning_topics.tables.lengths import without_first
from lightning_topics.tables.opening import PACKED, check_archive, format_suffix
from lightning_topics.tables.options import Request
from lightning_topics.tables.unknown import refusal

TABLES: dict[str, plain.Reader] = {
    **dict.fromkeys((".csv", ".tsv"), delimited.read),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), workbook.read),
    ".parquet": arrow.read_parquet,
    ".feather": arrow.read_feather,
    ".json": json_records.read,
    **dict.fromkeys((".jsonl", ".ndjson"), json_records.read_lines),
    **dict.fromkeys((".dta", ".sav", ".zsav"), labelled.read),
    **dict.fromkeys((".ris", ".nbib", ".ciw"), references.read),
    **dict.fromkeys(mail.SUFFIXES, mail.read),
}
_READERS = {
    **TABLES,
    **dict.fromkeys(documents.PLAIN, plain.read),
    **dict.fromkeys(documents.FORMATTED + subtitles.SUFFIXES, documents.read),
}
_NEVER_PACKED = (workbook.read, arrow.read_parquet, arrow.read_feather)
_WITH_HEADER = (delimited.read, workbook.read)  # which skip rows under it themselves


def read_file(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    suffix = format_suffix(path)
    if suffix not in _READERS:
        check_archive(path)
        raise refusal(path, suffix, request)
    reader = _READERS[suffix]
    if (reader in _NEVER_PACKED or suffix in documents.FORMATTED) and path.suffix.lower() in PACKED:
        raise InputError(
            f"{path} holds a {suffix} file, which cannot be read from an archive. Unpack it first."
        )
    check_archive(path)
    if reader is plain.read:
        reader = plain.export_reader(path, request) or reader
    return without_first(0 if reader in _WITH_HEADER else request.skip_rows, reader(path, request))


def cell_rows(path: Path, headings: Sequence[str] = ()) -> list[list[str]]:
    """Of a delimited file, or of a workbook's first sheet with a table, with no regard to a header.

    Rows may have any length. `headings` are likely ones, which help to find the separator.
    """
    check_archive(path)
    if TABLES.get(format_suffix(path)) is not workbook.read:
        return [cells for _, cells in delimited.rows(path, Request(columns=headings))]
    sheets = [rows for _, rows, hidden in workbook.sheets(path) if not hidden]
    return max(sheets, key=lambda rows: len(rows[0]) > 1, default=[])
