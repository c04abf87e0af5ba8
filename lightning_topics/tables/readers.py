"""Any source of documents as a table, whole or in chunks."""

import codecs
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.tables.columns import find_column, listing
from lightning_topics.tables.delimited import Row, delimited_rows, header_and_body
from lightning_topics.tables.lengths import (
    CHUNK_ROWS,
    MAX_CHARACTERS,
    batched,
    bounded_lines,
    bounded_text,
    too_long,
)
from lightning_topics.tables.token_lists import is_token_list, joined, marked_text
from lightning_topics.tables.workbook import workbook_rows

_DELIMITED = (".csv", ".tsv")
_JSON_LINES = (".jsonl", ".ndjson")
_EXCEL = (".xlsx", ".xls", ".ods")
_PLAIN = (".txt", ".md")


def read_table(
    source: Any, *, encoding: str = "utf-8", separator: str | None = None, columns: Sequence[str] = ()
) -> pd.DataFrame:
    """The whole of `source`, with rows numbered from 0. The arguments are those of `read_chunks`."""
    chunks = list(read_chunks(source, encoding=encoding, separator=separator, columns=columns))
    return pd.concat(chunks, ignore_index=True)


def read_chunks(
    source: Any, *, encoding: str = "utf-8", separator: str | None = None, columns: Sequence[str] = ()
) -> Iterator[pd.DataFrame]:
    """The rows of `source`, in order, a few thousand at a time.

    Args:
        source: a CSV, TSV, Parquet, JSON Lines or Excel file; a text file with one document a line; a
            folder with one document a file; a DataFrame; a `datasets` Dataset; or strings. The cells
            of CSV, TSV and Excel files stay strings.
        encoding: of text files.
        separator: of a CSV or TSV file; found from its first rows when None.
        columns: names that must exist. The first also names the text of a source that has no columns.
    """
    rows = 0
    try:
        for chunk in _chunks(source, _reading_codec(encoding), separator, columns):
            for name in columns[:1]:  # in JSON Lines, another column can first appear late
                find_column(chunk.columns, name)
            rows += len(chunk)
            yield chunk
    except UnicodeError as error:
        raise ValueError(
            f"{source} is not {encoding} text ({getattr(error, 'reason', error)}). Save it as UTF-8, or set "
            "`encoding`, for example to cp1252 (Excel on Windows) or utf-16."
        ) from None
    if not rows:
        where = source if is_path(source) else "The source"
        raise ValueError(f"{where} holds no documents. Give a source with at least one row of text.")
    for name in columns:
        find_column(chunk.columns, name)


def texts_of(table: pd.DataFrame, column: str | Sequence[str]) -> list[str]:
    """One string a row. A missing value is an empty document. Several columns are joined as paragraphs."""
    names = [column] if isinstance(column, str) else column
    columns = [_strings(table[name]) for name in dict.fromkeys(find_column(table.columns, n) for n in names)]
    texts = columns[0] if len(columns) == 1 else list(map(joined, zip(*columns, strict=True)))
    if len(longest := max(texts, key=len, default="")) > MAX_CHARACTERS:
        raise too_long(f"The text that begins {listing([longest[:100]])}")
    return texts


def _strings(values: pd.Series) -> list[str]:
    def string(value: object) -> str:
        if is_token_list(value):
            return marked_text(value)
        if isinstance(value, list | tuple | np.ndarray) and not len(value):
            return ""
        if pd.api.types.is_list_like(value) or isinstance(value, bytes):
            raise ValueError(
                f"Column {values.name!r} must hold one string a document, or a list of its words; not "
                "sentences in a list, records or bytes."
            )
        return "" if pd.isna(value) else str(value)

    return [value if type(value) is str else string(value) for value in values.tolist()]


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def text_files(folder: Path) -> list[Path]:
    """The documents of a folder and its subfolders, in a fixed order, without hidden files."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _PLAIN
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def _reading_codec(encoding: str) -> str:
    try:
        return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is unknown. Try utf-8, cp1252 or utf-16.") from None


def _chunks(
    source: Any, encoding: str, separator: str | None, columns: Sequence[str]
) -> Iterator[pd.DataFrame]:
    text_name = columns[0] if columns else "text"
    if is_path(source):
        yield from _path_chunks(Path(source).expanduser(), encoding, separator, columns, text_name)
    elif isinstance(source, pd.DataFrame):
        yield from (source.iloc[start : start + CHUNK_ROWS] for start in range(0, len(source), CHUNK_ROWS))
    elif hasattr(source, "column_names") and hasattr(source, "iter"):  # spares importing `datasets`
        yield from map(pd.DataFrame, source.with_format(None).iter(CHUNK_ROWS))
    elif isinstance(source, Iterable) and not isinstance(source, dict | bytes):
        yield from _text_chunks(source, text_name)
    else:
        raise ValueError(
            f"A {type(source).__name__} is not a source of documents. Give a path, a DataFrame, a list of "
            "strings, or one split of a Dataset."
        )


def _path_chunks(
    path: Path, encoding: str, separator: str | None, columns: Sequence[str], text_name: str
) -> Iterator[pd.DataFrame]:
    suffix = path.suffix.lower()
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {path}. Check the path and the working folder.")
    if path.is_dir():
        files = text_files(path)
        if not files:
            raise ValueError(
                f"{path} holds no documents: no {' or '.join(_PLAIN)} file. Name a table instead."
            )
        rows = ([file.relative_to(path).as_posix(), bounded_text(file, encoding)] for file in files)
        yield from (pd.DataFrame(batch, columns=["file", text_name], dtype=object) for batch in batched(rows))
    elif suffix in _DELIMITED or (suffix in _PLAIN and separator is not None):
        yield from _row_chunks(delimited_rows(path, encoding, separator, columns), columns)
    elif suffix in _EXCEL:
        yield from _row_chunks(workbook_rows(path, columns), columns)
    elif suffix == ".parquet":
        import pyarrow.parquet as pq

        with pq.ParquetFile(path) as table:
            yield from (batch.to_pandas() for batch in table.iter_batches(CHUNK_ROWS))
    elif suffix in _JSON_LINES:
        yield from _json_chunks(path, encoding)
    elif suffix in _PLAIN:
        yield from _text_chunks(_without_trailing_blanks(bounded_lines(path, encoding)), text_name)
    else:
        known = ", ".join((*_DELIMITED, ".parquet", *_JSON_LINES, *_EXCEL, *_PLAIN))
        raise ValueError(f"The name of {path} does not tell its format. It must end in one of {known}.")


def _without_trailing_blanks(lines: Iterable[str]) -> Iterator[str]:
    """A blank line between documents is an empty document, so that row n is line n."""
    blanks = 0
    for line in lines:
        if line.strip():
            yield from [""] * blanks + [line.rstrip("\n")]
        blanks = 0 if line.strip() else blanks + 1


def _text_chunks(texts: Iterable[object], name: str) -> Iterator[pd.DataFrame]:
    return (pd.DataFrame({name: pd.Series(batch, dtype=object)}) for batch in batched(texts))


def _row_chunks(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[pd.DataFrame]:
    names, body = header_and_body(rows, columns)
    for name in columns:  # before the body is read: a wrong name explains more than a ragged row does
        find_column(names, name)
    return (pd.DataFrame(batch, columns=names, dtype=object) for batch in batched(body))


def _json_chunks(path: Path, encoding: str) -> Iterator[pd.DataFrame]:
    def records() -> Iterator[dict[str, Any]]:
        for number, line in enumerate(bounded_lines(path, encoding), start=1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (json.JSONDecodeError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise ValueError(f"Line {number} of {path} is not a JSON object. Write one on each line.")
            yield record

    # A key that earlier records had stays a column, even where a whole chunk leaves it out.
    names: dict[str, None] = {}
    for batch in batched(records()):
        names.update(dict.fromkeys(key for record in batch for key in record))
        yield pd.DataFrame(batch, columns=list(names), dtype=object)
