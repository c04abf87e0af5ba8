"""Any source of documents as a table, whole or in chunks."""

import codecs
import os
import re
import struct
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables import compressed
from lightning_topics.tables.columns import find_column, listing, name_key
from lightning_topics.tables.delimited import (
    Row,
    delimited_rows,
    header_and_body,
    is_table,
    survey_header_rows,
)
from lightning_topics.tables.lengths import (
    CHUNK_ROWS,
    MAX_CHARACTERS,
    batched,
    bounded_lines,
    bounded_text,
    too_long,
)
from lightning_topics.tables.records import file_records, line_records, record_chunks, with_nested_fields
from lightning_topics.tables.token_lists import is_token_list, joined, marked_text
from lightning_topics.tables.workbook import workbook_rows

Notify = Callable[[str], object]

_DELIMITED = (".csv", ".tsv")
_JSON_LINES = (".jsonl", ".ndjson")
_EXCEL = (".xlsx", ".xls", ".ods")
_PLAIN = (".txt", ".md")
_TABLES = (*_DELIMITED, ".parquet", ".json", *_JSON_LINES, *_EXCEL, ".dta")
# Hidden files, and what Spark, Windows and an open workbook leave in a folder.
_UNSEEN = re.compile(r"\..*|~\$.*|_SUCCESS|__MACOSX|Thumbs\.db|desktop\.ini")
_ABOUT = re.compile(r"readme|licen[cs]e", re.IGNORECASE)


def read_table(source: Any, **options: Any) -> pd.DataFrame:
    """The whole of `source`, with rows numbered from 0. The options are those of `read_chunks`."""
    return pd.concat(list(read_chunks(source, **options)), ignore_index=True)


def read_chunks(
    source: Any,
    *,
    encoding: str = "utf-8",
    separator: str | None = None,
    columns: Sequence[str] = (),
    skip_rows: int = 0,
    notify: Notify = warnings.warn,
) -> Iterator[pd.DataFrame]:
    """The rows of `source`, in order, a few thousand at a time.

    Args:
        source: a CSV, TSV, Parquet, JSON, JSON Lines, Excel or Stata file; a text file with one document a
            line; a folder of tables, or with one document a file; a DataFrame; a `datasets` Dataset; or
            strings. A file of text may be compressed. The cells of CSV, TSV and Excel files stay strings.
        encoding: of text files.
        separator: of a CSV or TSV file; found from its first rows when None.
        columns: names that must exist. The first also names the text of a source that has no columns. A
            dotted name adds a column for that nested field.
        skip_rows: rows under the header that are not data. With 0, those of known survey tools are skipped.
        notify: gets a sentence about each kind of thing that was skipped.
    """
    if skip_rows < 0:
        raise InputError(f"skip_rows={skip_rows} must be 0 or more.")
    reader, rows = _Reader(encoding, separator, columns, skip_rows, notify), 0
    for chunk in with_nested_fields(reader.chunks(source), columns):
        for name in columns[:1]:  # in JSON Lines, another column can first appear late
            find_column(chunk.columns, name)
        rows += len(chunk)
        yield chunk
    if not rows:
        where = source if is_path(source) else "The source"
        raise InputError(f"{where} holds no documents. Give a source with at least one row of text.")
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
            raise InputError(
                f"Column {values.name!r} must hold one string a document, or a list of its words; not "
                "sentences in a list, records or bytes."
            )
        return "" if pd.isna(value) else str(value)

    return [value if type(value) is str else string(value) for value in values.tolist()]


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def unpacked_size(path: Path) -> int:
    """About how many bytes there are to read in a file or a folder."""
    files = (
        [file for file in _visible_files(path) if _named_suffix(file) in _PLAIN + _TABLES]
        if path.is_dir()
        else [path]
    )
    sizes = ((file.stat().st_size, file.suffix.lower()) for file in files if file.exists())
    return sum(size * (4 if suffix in compressed.SUFFIXES else 1) for size, suffix in sizes)


@dataclass(frozen=True)
class _Reader:
    """The options of `read_chunks`, and a way to read each kind of source with them."""

    encoding: str
    separator: str | None
    columns: Sequence[str]
    skip_rows: int
    notify: Notify

    @property
    def codec(self) -> str:
        try:
            return "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        except LookupError:
            raise InputError(f"encoding={self.encoding!r} is unknown. Try utf-8, cp1252 or utf-16.") from None

    @property
    def text_name(self) -> str:
        return self.columns[0] if self.columns else "text"

    def chunks(self, source: Any) -> Iterator[pd.DataFrame]:
        if not is_path(source):
            return _after(self.skip_rows, self.in_memory(source))
        path = Path(source).expanduser()
        if not path.exists():
            raise FileNotFoundError(
                f"There is no file or folder {path}. Check the path and the working folder."
            )
        return self.folder(path) if path.is_dir() else self.file(path)

    def in_memory(self, source: Any) -> Iterator[pd.DataFrame]:
        if isinstance(source, pd.DataFrame):
            return (source.iloc[start : start + CHUNK_ROWS] for start in range(0, len(source), CHUNK_ROWS))
        if hasattr(source, "column_names") and hasattr(source, "iter"):  # spares importing `datasets`
            return map(pd.DataFrame, source.with_format(None).iter(CHUNK_ROWS))
        if isinstance(source, Iterable) and not isinstance(source, dict | bytes):
            return (pd.DataFrame({self.text_name: pd.Series(part, dtype=object)}) for part in batched(source))
        raise InputError(
            f"A {type(source).__name__} is not a source of documents. Give a path, a DataFrame, a list of "
            "strings, or one split of a Dataset."
        )

    def file(self, path: Path) -> Iterator[pd.DataFrame]:
        suffix = compressed.format_suffix(path)
        if suffix in (".parquet", *_EXCEL) and suffix != path.suffix.lower():
            raise InputError(f"{path} holds a {suffix} file, which is compressed already. Unpack it first.")
        with self.decoding(path):
            if suffix in _DELIMITED or (suffix in _PLAIN and self.is_table(path)):
                yield from self.under_header(delimited_rows(path, self.codec, self.separator, self.columns))
            elif suffix in _EXCEL:
                yield from self.under_header(workbook_rows(path, self.columns))
            else:
                yield from _after(self.skip_rows, self.without_header(path, suffix))

    def without_header(self, path: Path, suffix: str) -> Iterator[pd.DataFrame]:
        if suffix == ".parquet":
            import pyarrow.parquet as pq

            with pq.ParquetFile(path) as table:
                yield from (batch.to_pandas() for batch in table.iter_batches(CHUNK_ROWS))
        elif suffix in _JSON_LINES:
            yield from record_chunks(line_records(path, self.codec))
        elif suffix == ".json":
            yield from record_chunks(file_records(path, self.codec, self.text_name))
        elif suffix == ".dta":
            yield from self.in_memory(_stata_table(path))
        elif suffix in _PLAIN:
            yield from self.in_memory(_without_trailing_blanks(bounded_lines(path, self.codec)))
        else:
            raise InputError(
                f"The name of {path} does not tell its format. It must end in one of "
                f"{', '.join(_TABLES + _PLAIN)}, before any of {', '.join(compressed.SUFFIXES)}."
            )

    def under_header(self, rows: Iterable[Row]) -> Iterator[pd.DataFrame]:
        names, body = header_and_body(rows, self.columns)
        for (
            name
        ) in self.columns:  # before the body is read: a wrong name explains more than a ragged row does
            find_column(names, name)
        head = list(islice(body, 2))
        skipped = self.skip_rows or survey_header_rows(names, head)
        if skipped and not self.skip_rows:
            self.notify(f"Skipped a survey export's extra header rows: {skipped} under the column names.")
        body = islice(chain(head, body), skipped, None)
        return (pd.DataFrame(batch, columns=names, dtype=object) for batch in batched(body))

    def folder(self, path: Path) -> Iterator[pd.DataFrame]:
        files = _visible_files(path)
        documents = [file for file in files if _named_suffix(file) in _PLAIN]
        tables = [file for file in files if _named_suffix(file) in _TABLES]
        proper = [file for file in documents if not _ABOUT.fullmatch(file.stem)]
        if proper and self.is_table(proper[0]):
            tables, documents = tables + proper, []
        elif tables and (not proper or sum(file.parent == path for file in tables) > len(proper)):
            documents = []
        kinds = Counter(
            file.suffix.lower() or "other" for file in sorted(set(files) - set(documents or tables))
        )
        skipped = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
        if not (documents or tables):
            raise InputError(
                f"{path} holds no documents: no table, and no {' or '.join(_PLAIN)} file."
                + f" Save its files ({skipped}) as plain text." * bool(kinds)
            )
        if kinds:
            read = f"{' and '.join(_PLAIN)} files are read as documents" if documents else "tables are read"
            self.notify(f"Skipped these files in {path.name or path}: {skipped}. Only its {read}.")
        if not documents:
            return self.batches(sorted(tables, key=_natural_order))
        rows = ([file.relative_to(path).as_posix(), self.document(file)] for file in documents)
        return (
            pd.DataFrame(batch, columns=["file", self.text_name], dtype=object) for batch in batched(rows)
        )

    def batches(self, files: list[Path]) -> Iterator[pd.DataFrame]:
        """Several tables as one. A column keeps its first spelling, and is blank where a table lacks it."""
        names: dict[str, Any] = {}
        reader = replace(self, notify=cache(self.notify))  # each notice once
        for file in files:
            try:
                for chunk in reader.file(file):
                    if "." not in self.text_name:
                        for name in self.columns[:1]:
                            find_column(chunk.columns, name)
                    earlier = {name_key(name): name for name in names if name not in chunk.columns}
                    chunk = chunk.rename(columns=lambda name: earlier.get(name_key(name), name))  # noqa: B023
                    names |= dict.fromkeys(chunk.columns)
                    yield chunk.reindex(columns=list(names))
            except ValueError as error:
                raise InputError(f"In {file}: {error}") from None

    def is_table(self, path: Path) -> bool:
        with self.decoding(path):
            return self.separator is not None or is_table(path, self.codec, self.columns)

    def document(self, path: Path) -> str:
        with self.decoding(path):
            return bounded_text(path, self.codec)

    @contextmanager
    def decoding(self, path: Path) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            raise InputError(
                f"{path} is not {self.encoding} text ({getattr(error, 'reason', error)}). Save it as UTF-8, "
                "or set `encoding`, for example to cp1252 (Excel on Windows) or utf-16."
            ) from None


def _visible_files(folder: Path) -> list[Path]:
    """Those of a folder and its subfolders, in a fixed order."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(map(_UNSEEN.fullmatch, path.relative_to(folder).parts))
    )


def _named_suffix(path: Path) -> str:
    return (Path(path.stem) if path.suffix.lower() in compressed.SUFFIXES else path).suffix.lower()


def _natural_order(path: Path) -> list[Any]:
    """Puts part-2 before part-10, and "export" before "export (1)"."""
    parts = re.split(r"(\d+)", path.as_posix().removesuffix("".join(path.suffixes[-1:])))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _after(skipped: int, chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for chunk in chunks:
        if skipped < len(chunk):
            yield chunk.iloc[skipped:]
        skipped = max(skipped - len(chunk), 0)


def _stata_table(path: Path) -> pd.DataFrame:
    try:
        with compressed.open_bytes(path) as file:
            return pd.read_stata(file)
    except (ValueError, struct.error) as error:
        raise InputError(f"{path} cannot be read as a Stata file ({str(error).strip()[:200]}).") from None


def _without_trailing_blanks(lines: Iterable[str]) -> Iterator[str]:
    """A blank line between documents is an empty document, so that row n is line n."""
    blanks = 0
    for line in lines:
        if line.strip():
            yield from [""] * blanks + [line.rstrip("\n")]
        blanks = 0 if line.strip() else blanks + 1
