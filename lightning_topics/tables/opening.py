"""Opening a file that may be compressed, and naming it when a library cannot read it."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

import pyarrow as pa

from lightning_topics.errors import InputError

PACKED = (".gz", ".bz2", ".xz", ".zst", ".zip")
# An archive may pass one of these, but not both. Real text packs to a tenth of its size or so.
MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO = 250_000_000, 100

_OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(path, "zstd"),
}


@contextmanager
def read_as(path: Path, kind: str, advice: str = "Save or fetch it again.") -> Iterator[None]:
    """Around a library's work on a user's file. They raise errors of every type for a damaged one."""
    try:
        yield
    except (InputError, MemoryError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path} cannot be read as {kind} ({cause}). {advice}") from None


def format_suffix(path: Path) -> str:
    """The ending that tells the format of what the file holds: ".csv" for posts.csv.gz."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with read_as(path, "an archive"), zipfile.ZipFile(path) as archive:
            return PurePath(_only_member(archive)).suffix.lower()
    return named_suffix(path)


def named_suffix(path: Path) -> str:
    """The same, from the name alone."""
    return (Path(path.stem) if path.suffix.lower() in PACKED else path).suffix.lower()


def check_archive(path: Path) -> None:
    """Refuse a damaged archive, or one that unpacks past the limit. Workbooks and .docx are archives too."""
    limit, size = max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * path.stat().st_size), 0
    with read_as(path, "an archive"):
        if path.suffix.lower() in _OPENERS:  # these do not state their size
            with open_bytes(path) as file:
                while size <= limit and (block := file.read(2**24)):
                    size += len(block)
        elif zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
                if size <= limit and path.suffix.lower() == ".zip" and (damaged := archive.testzip()):
                    raise zipfile.BadZipFile(f"{damaged} is damaged")
    if size > limit:
        raise InputError(
            f"{path} unpacks past the limit, which is {MAX_UNPACKED_BYTES // 10**6} MB or "
            f"{MAX_UNPACKED_RATIO} times its size, whichever is more. If you trust it, unpack it first."
        )


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive, archive.open(_only_member(archive)) as member:
            yield member
    else:
        with _OPENERS.get(path.suffix.lower(), lambda path: path.open("rb"))(path) as file:
            yield file


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None) -> Iterator[IO[str]]:
    """A byte-order mark states the encoding, as in the UTF-16 exports of Qualtrics and Web of Science."""
    with open_bytes(path) as file:
        start = file.read(4)
    if start.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and start != codecs.BOM_UTF32_LE:
        encoding = "utf-16"
    try:
        with open_bytes(path) as file, io.TextIOWrapper(file, encoding, newline=newline) as text:
            yield text
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding.removesuffix('-sig')} text ({getattr(error, 'reason', error)}). "
            "Save it as UTF-8, or set `encoding`, for example to cp1252 (Excel on Windows)."
        ) from None


def _only_member(archive: zipfile.ZipFile) -> str:
    # macOS adds hidden files to the archives that it makes.
    names = [name for name in archive.namelist() if name[-1] != "/" and PurePath(name).name[0] != "."]
    if len(names) != 1:
        raise InputError(
            f"{archive.filename} holds {len(names):,} files, not one. Unpack it, and name the folder."
        )
    return names[0]
