"""Any source of documents as a table, whole or in chunks."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from lightning_topics.errors import InputError
from lightning_topics.tables.choices import with_choices
from lightning_topics.tables.columns import find_column, listing, names_found, told_apart
from lightning_topics.tables.files import read_file
from lightning_topics.tables.folders import Paths, read_folder, source_files
from lightning_topics.tables.formats import slack
from lightning_topics.tables.formats.arrow import frames
from lightning_topics.tables.lengths import (
    CHUNK_ROWS,
    MAX_CHARACTERS,
    batched,
    in_chunks,
    too_long,
    without_first,
)
from lightning_topics.tables.opening import PACKED
from lightning_topics.tables.options import Notify, Request
from lightning_topics.tables.records import with_nested_fields
from lightning_topics.tables.text_column import choose_text_column
from lightning_topics.tables.token_lists import is_token_list, joined, marked_text


def open_texts(
    source: Any,
    text_column: str | Sequence[str] | None = None,
    *,
    columns: Sequence[str] = (),
    notify: Notify = warnings.warn,
    leave_out: Paths = (),
    **options: Any,
) -> tuple[list[str], Iterator[pd.DataFrame]]:
    """The names of the columns that hold the texts, and the rows in order, a few thousand at a time.

    Args:
        source: a file in a format of `tables.files`; a folder of tables or of documents; a table of pandas,
            polars, Arrow or `datasets`; or strings.
        text_column: one name or several. With none, it is `text`, or the one that plainly holds the texts.
        columns: other names that must exist. A dotted name adds a column for that nested field.
        notify: gets a sentence about each thing that was chosen or skipped.
        leave_out: files and folders inside a folder that are not part of it.
        options: those of `FileOptions`.
    """
    names = [text_column] if isinstance(text_column, str) else list(text_column or ())
    request = Request(text=names, columns=columns, notify=notify, **options)
    chunks = _checked(_chunks(source, request, leave_out), names, columns)
    first = next(chunks)
    chunks = chain([first], chunks)
    if not names:
        names = [choose_text_column(first, request)]
        chunks = _checked(chunks, names, ())
    return [find_column(first.columns, n) if names_found(first.columns, [n]) else n for n in names], chunks


def read_texts(source: Any, text_column: Any = None, **options: Any) -> tuple[list[str], pd.DataFrame]:
    """As `open_texts`, with the whole table, whose rows are numbered from 0."""
    names, chunks = open_texts(source, text_column, **options)
    return names, _whole(chunks)


def read_chunks(
    source: Any, *, columns: Sequence[str] = (), leave_out: Paths = (), **options: Any
) -> Iterator[pd.DataFrame]:
    """As `open_texts`, for a table that need not hold texts. The first of `columns` names bare strings."""
    request = Request(text=columns[:1], columns=columns[1:], **options)
    return _checked(_chunks(source, request, leave_out), request.text, request.columns)


def read_table(source: Any, **options: Any) -> pd.DataFrame:
    """The whole of `read_chunks`, with rows numbered from 0."""
    return _whole(read_chunks(source, **options))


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
            raise InputError(
                f"Column {values.name!r} must hold one string a document, or a list of its words; not "
                "sentences in a list, records or bytes."
            )
        return "" if pd.isna(value) else str(value)

    return [value if type(value) is str else string(value) for value in values.tolist()]


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def is_table(source: object) -> bool:
    """Whether it has named columns, as a table of pandas, polars, Arrow or `datasets` has."""
    return any(hasattr(type(source), name) for name in ("columns", "column_names", "read_next_batch"))


def unpacked_size(path: Path) -> int:
    """About how many bytes there are to read in a file or a folder."""
    files = filter(Path.exists, source_files(path))
    return sum(file.stat().st_size * (4 if file.suffix.lower() in PACKED else 1) for file in files)


def _chunks(source: Any, request: Request, leave_out: Paths) -> Iterator[pd.DataFrame]:
    if not is_path(source):
        chunks = without_first(request.skip_rows, _in_memory(source, request))
    elif not (path := Path(source).expanduser()).exists():
        raise FileNotFoundError(f"There is no file or folder {path}. Check the path and the working folder.")
    elif slack.is_export(path):
        chunks = without_first(request.skip_rows, slack.read(path, request))
    else:
        chunks = read_folder(path, request, leave_out) if path.is_dir() else read_file(path, request)
    if (first := next(chunks, None)) is None:
        where = source if is_path(source) else "The source"
        raise InputError(f"{where} holds no documents. Give a source with at least one row of text.")
    yield first
    yield from chunks


def _in_memory(source: Any, request: Request) -> Iterator[pd.DataFrame]:
    # Libraries are known by their methods, which spares importing them.
    if isinstance(source, pd.DataFrame):
        if source.columns.has_duplicates:
            source = source.set_axis(told_apart(list(source.columns), request.wanted), axis=1)
        return in_chunks(source)
    if hasattr(source, "column_names") and hasattr(source, "iter"):
        return (pd.DataFrame(batch, dtype=object) for batch in source.with_format(None).iter(CHUNK_ROWS))
    if is_table(source) and not isinstance(source, dict):
        table = source.collect() if hasattr(source, "collect") else source
        table = table.to_arrow() if hasattr(table, "to_arrow") else table
        if hasattr(table, "__arrow_c_stream__"):
            return frames(pa.RecordBatchReader.from_stream(table))
    elif isinstance(source, Iterable) and not isinstance(source, dict | bytes):
        texts = source.to_pylist() if isinstance(source, pa.Array | pa.ChunkedArray) else source
        return (pd.DataFrame({request.text_name: pd.Series(part, dtype=object)}) for part in batched(texts))
    raise InputError(
        f"A {type(source).__name__} is not a source of documents. Give a path, a DataFrame, a list of "
        "strings, or one split of a Dataset."
    )


def _checked(
    chunks: Iterator[pd.DataFrame], text: Sequence[str], others: Sequence[str]
) -> Iterator[pd.DataFrame]:
    for chunk in with_choices(with_nested_fields(chunks, [*text, *others]), others):
        for name in text[:1]:  # in JSON Lines, another column can first appear late
            find_column(chunk.columns, name)
        yield chunk
    for name in [*text, *others]:
        find_column(chunk.columns, name)


def _whole(chunks: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(list(chunks), ignore_index=True)
