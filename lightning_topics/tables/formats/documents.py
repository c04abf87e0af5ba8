"""Files that are one text each: plain text, Word, PDF and HTML."""

import logging
import re
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import names_found
from lightning_topics.tables.lengths import MAX_CHARACTERS, bounded_text, row_chunks, too_long
from lightning_topics.tables.opening import check_archive, named_suffix, open_bytes
from lightning_topics.tables.options import Request

PLAIN = (".txt", ".md")
_LIBRARIES = {".docx": "docx", ".pdf": "pypdf", ".html": "lxml", ".htm": "lxml"}
FORMATTED = tuple(_LIBRARIES)

_NAMED = 10  # files, in a notice
_NOT_CONTENT = ("head", "script", "style", "noscript", "template", "nav", "footer", "svg")
_BLOCKS = "p|div|br|li|dt|dd|tr|td|th|h1|h2|h3|h4|h5|h6|section|article|header|blockquote|pre|caption"


class _UnreadableError(Exception):
    """Says in a few words why a file gives no text."""


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    return read_all([path], path.parent, request)


def read_all(files: Sequence[Path], home: Path, request: Request) -> Iterator[pd.DataFrame]:
    """A row a file, with its `folder` if some lie in subfolders. One that cannot be read has no text."""
    kinds = sorted({named_suffix(file) for file in files} & _LIBRARIES.keys())
    if lacking := [kind for kind in kinds if not find_spec(_LIBRARIES[kind])]:
        raise InputError(
            f"Reading {' and '.join(lacking)} files needs the `documents` extra: "
            'pip install "lightning-topics[documents]"'
        )
    nested = any(file.parent != home for file in files) or bool(names_found(["folder"], request.columns))

    def rows() -> Iterator[list[str]]:
        failed = []
        for file in files:
            name = file.relative_to(home).as_posix()
            try:
                text = _text(file, request.encoding)
            except _UnreadableError as error:
                text = ""
                failed.append(f"{name} ({error})")
            yield [name, *[name.rpartition("/")[0]] * nested, text]
        if failed:
            named = ", ".join(failed[:_NAMED]) + f" and {len(failed) - _NAMED:,} more" * (
                len(failed) > _NAMED
            )
            said = f"{len(failed):,} of the {len(files):,} files gave no text: {named}."
            if len(failed) == len(files):
                raise InputError(said)
            request.notify(said)

    return row_chunks(rows(), ["file", *["folder"] * nested, request.text_name])


def _text(path: Path, encoding: str) -> str:
    kind = named_suffix(path)
    try:
        check_archive(path)
    except InputError as error:
        raise _UnreadableError("unpacks past the limit" if "limit" in str(error) else "damaged") from None
    if kind in PLAIN:
        try:
            return bounded_text(path, encoding)
        except InputError:
            with open_bytes(path) as file:
                if b"\0" in file.read(4096):  # no setting of `encoding` would mend it
                    raise _UnreadableError("not text") from None
            raise
    try:
        text = _word(path) if kind == ".docx" else _pdf(path) if kind == ".pdf" else _html(path, encoding)
    except (_UnreadableError, InputError):
        raise
    except Exception:  # the libraries raise errors of every type for a damaged file
        raise _UnreadableError("damaged, or encrypted") from None
    if len(text) > MAX_CHARACTERS:
        raise too_long(str(path))
    if not text.strip():
        raise _UnreadableError("scanned, or empty")
    return text


def _word(path: Path) -> str:
    import docx

    # `paragraphs` and their `text` would pass over tables, content controls and tracked insertions.
    paragraphs = docx.Document(str(path)).element.body.xpath(".//w:p[not(ancestor::w:p)]")
    runs = ".//w:r[not(ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"
    return "\n\n".join(filter(None, ("".join(run.text for run in part.xpath(runs)) for part in paragraphs)))


def _pdf(path: Path) -> str:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs each flaw that it works around
    with path.open("rb") as file:
        reader = pypdf.PdfReader(file)
        if reader.is_encrypted and not reader.decrypt(""):
            raise _UnreadableError("encrypted")
        return "\n".join(page.extract_text() for page in reader.pages)


def _html(path: Path, encoding: str) -> str:
    from lxml import etree, html

    with open_bytes(path) as file:
        content = file.read(MAX_CHARACTERS + 1)
    if len(content) > MAX_CHARACTERS:
        raise too_long(str(path))
    declared = re.search(rb"(?:charset|encoding)\s*=", content[:4096], re.IGNORECASE)
    page = html.document_fromstring(content if declared else bounded_text(path, encoding))
    etree.strip_elements(page, *_NOT_CONTENT, with_tail=False)
    for block in page.iter(*_BLOCKS.split("|")):  # marked apart, as a line break in the source is a space
        block.text, block.tail = f"\u2029{block.text or ''}", f"\u2029{block.tail or ''}"
    parts = (" ".join(part.split()) for part in page.text_content().split("\u2029"))
    return "\n\n".join(filter(None, parts))
