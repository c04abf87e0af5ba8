"""Opening a text file that may be compressed."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

from lightning_topics.errors import InputError

SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")


def format_suffix(path: Path) -> str:
    """The ending that tells the format of what the file holds: ".csv" for posts.csv.gz."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with _explained(path), zipfile.ZipFile(path) as archive:
            return PurePath(_only_member(archive)).suffix.lower()
    return PurePath(path.stem).suffix.lower() if suffix in SUFFIXES else suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        with path.open("rb") as plain:
            yield plain
        return
    with _explained(path):
        if suffix == ".zip":
            with zipfile.ZipFile(path) as archive, archive.open(_only_member(archive)) as member:
                yield member
        else:
            import pyarrow as pa

            openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
            with openers[suffix](path) if suffix in openers else pa.input_stream(path, "zstd") as file:
                yield file


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None) -> Iterator[IO[str]]:
    with open_bytes(path) as file, io.TextIOWrapper(file, encoding, newline=newline) as text:
        yield text


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} cannot be unpacked ({error}). Fetch it again, or unpack it first."
        ) from None


def _only_member(archive: zipfile.ZipFile) -> str:
    # macOS adds hidden files to the archives that it makes.
    names = [name for name in archive.namelist() if name[-1] != "/" and PurePath(name).name[0] != "."]
    if len(names) != 1:
        raise InputError(
            f"{archive.filename} holds {len(names):,} files, not one. Unpack it, and name the folder."
        )
    return names[0]
