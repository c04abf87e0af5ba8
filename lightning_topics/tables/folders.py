"""A folder of documents, one a file, or of tables that are read as one."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.tables.columns import find_column, listing, name_key
from lightning_topics.tables.files import TABLES, read_file
from lightning_topics.tables.formats import documents, mail, plain, subtitles
from lightning_topics.tables.opening import named_suffix
from lightning_topics.tables.options import Request
from lightning_topics.tables.unknown import advice_on

Paths = Collection[str | os.PathLike[str]]

# Hidden files, and what Spark, Windows and an open workbook leave in a folder.
_UNSEEN = re.compile(r"\..*|~\$.*|_SUCCESS|__MACOSX|Thumbs\.db|desktop\.ini")
_ABOUT = re.compile(r"readme|licen[cs]e", re.IGNORECASE)
# The header of tagged rows, and of a sample to code.
_OUR_HEADER = re.compile(rb"known_words[,;]topic_0[,;]|^(?:\xef\xbb\xbf)?row[,;]text[,;]code\s*$")
_DOCUMENTS = documents.PLAIN + documents.FORMATTED + subtitles.SUFFIXES
_FEWEST_FORMATTED = 5  # fewer, beside a table, are its questionnaire or its codebook


def source_files(path: Path, leave_out: Paths = ()) -> list[Path]:
    """The file itself, or those of a folder that are in a known format and could be read."""
    if not path.is_dir():
        return [path]
    return [file for file in _listed(path, leave_out)[0] if named_suffix(file) in (*TABLES, *_DOCUMENTS)]


def read_folder(path: Path, request: Request, leave_out: Paths) -> Iterator[pd.DataFrame]:
    files, ours = _listed(path, leave_out)
    if ours:
        request.notify(
            Note(
                f"Left out earlier results: {listing(own.relative_to(path) for own in ours)}.", kind="detail"
            )
        )
    texts = [file for file in files if named_suffix(file) in _DOCUMENTS]
    tables = [file for file in files if named_suffix(file) in TABLES]
    proper = [file for file in texts if not _ABOUT.fullmatch(file.stem)]
    typed = [file for file in proper if named_suffix(file) in documents.PLAIN]
    if typed and _are_exports(typed, request):
        tables, proper = tables + typed, []
    elif not typed and len(proper) < _FEWEST_FORMATTED:
        proper = []
    mails = {file for file in tables if named_suffix(file) in mail.SUFFIXES}
    if tables and (not proper or sum(file.parent == path or file in mails for file in tables) > len(proper)):
        texts = []
    if by_mail := 2 * len(mails) > len(tables):  # the others are saved attachments
        tables = sorted(mails)
    kinds = Counter(file.suffix.lower() or "other" for file in sorted(set(files) - set(texts or tables)))
    skipped = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    if not (texts or tables):
        advice = [f" It has {skipped}. For each file: {advice_on(kind)}" for kind, _ in kinds.most_common(1)]
        raise InputError(
            f"{path} holds no documents: no table, and no {', '.join(_DOCUMENTS)} file." + "".join(advice)
        )
    if kinds:
        read = "documents" if texts else "mails" if by_mail else "tables"
        request.notify(
            Note(f"Skipped these files in {path.resolve().name}: {skipped}. Only its {read} are read.")
        )
    if texts:
        return documents.read_all(texts, path, request)
    if by_mail:
        return mail.read_all(tables, path, request)
    return _as_one(sorted(tables, key=_natural_order), request)


def _are_exports(files: list[Path], request: Request) -> bool:
    """By the first and the last, since one document may look like a table."""
    with suppress(Exception):  # a file that cannot be opened is named when it is read
        return all(plain.export_reader(file, request) for file in (files[0], files[-1]))
    return False


def _listed(folder: Path, leave_out: Paths) -> tuple[list[Path], list[Path]]:
    """The files in and below a folder, in a fixed order; and the runs and tagged files among them."""
    home = folder.resolve()
    banned = {Path(path).expanduser().resolve() for path in leave_out}
    files, ours = list[Path](), list[Path]()
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        if here != folder and "run.zip" in names:
            ours.append(here)
            folders.clear()
            continue
        for found in folders, names:
            found[:] = [
                name
                for name in found
                if not _UNSEEN.fullmatch(name) and home / here.relative_to(folder) / name not in banned
            ]
        for path in filter(Path.is_file, map(here.joinpath, names)):
            (ours if _is_ours(path) else files).append(path)
    return sorted(files), sorted(ours)


def _is_ours(path: Path) -> bool:
    if path.suffix.lower() not in (".csv", ".txt"):
        return False
    with path.open("rb") as file:
        return bool(_OUR_HEADER.search(file.readline(2**20)))


def _as_one(files: list[Path], request: Request) -> Iterator[pd.DataFrame]:
    """A column keeps its first spelling, and is blank where a table lacks it."""
    names: dict[Any, None] = {}
    request = replace(request, notify=cache(request.notify))  # each notice once
    for file in files:
        try:
            for chunk in read_file(file, request):
                for name in request.text[:1]:
                    if "." not in name:
                        find_column(chunk.columns, name)
                earlier = {name_key(name): name for name in names if name not in chunk.columns}
                chunk = chunk.set_axis([earlier.get(name_key(name), name) for name in chunk.columns], axis=1)
                names |= dict.fromkeys(chunk.columns)
                yield chunk.assign(**{name: None for name in names if name not in chunk})[list(names)]
        except InputError as error:
            raise InputError(str(error) if str(file) in str(error) else f"In {file}: {error}") from None


def _natural_order(path: Path) -> list[Any]:
    """Puts part-2 before part-10, and "export" before "export (1)"."""
    parts = re.split(r"(\d+)", path.as_posix().removesuffix(path.suffix))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
