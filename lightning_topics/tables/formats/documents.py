"""Plain text, Word, PDF, HTML and subtitles. A file is one text, unless the files are transcripts."""

import logging
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.tables.columns import names_found
from lightning_topics.tables.formats import subtitles
from lightning_topics.tables.formats.transcripts import transcript_in, turn_chunks
from lightning_topics.tables.formats.turns import Transcript, Turn
from lightning_topics.tables.formats.web_page import shown_text
from lightning_topics.tables.lengths import MAX_CHARACTERS, bounded_text, row_chunks, too_long
from lightning_topics.tables.opening import check_archive, format_suffix, open_bytes
from lightning_topics.tables.options import Request

PLAIN = (".txt", ".md")
_LIBRARIES = {".docx": "docx", ".pdf": "pypdf"}
FORMATTED = (*_LIBRARIES, ".html", ".htm")

_NAMED = 10  # files, in a notice
_SAMPLED = 20  # files, which show whether a folder holds transcripts


class _UnreadableError(Exception):
    """Says in a few words why a file gives no text."""


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    return read_all([path], path.parent, request)


def read_all(files: Sequence[Path], home: Path, request: Request) -> Iterator[pd.DataFrame]:
    """A row a file, with its `folder` if some lie in subfolders. One that cannot be read has no text.

    Where most of the files are transcripts, each turn is a row.
    """
    kinds = sorted({file.suffix.lower() for file in files} & _LIBRARIES.keys())
    if lacking := [kind for kind in kinds if not find_spec(_LIBRARIES[kind])]:
        raise InputError(
            f"Reading {' and '.join(lacking)} files needs the `documents` extra: "
            'pip install "lightning-topics[documents]"'
        )
    nested = any(file.parent != home for file in files) or bool(names_found(["folder"], request.columns))

    about, failed = ["file", *["folder"] * nested], dict[Path, str]()

    def content(file: Path) -> tuple[str, Transcript | None]:
        """The text, and the turns if it is in subtitles."""
        try:
            text = _text(file, request.encoding)
            if not (subtitles.has_cues(text) or file.suffix.lower() in subtitles.SUFFIXES):
                return text, None
            if cues := subtitles.transcript(text):
                return "\n".join(turn.text for turn in cues.turns), cues
            raise _UnreadableError("no cues, or a damaged one")
        except _UnreadableError as error:
            failed[file] = f"{file.relative_to(home).as_posix()} ({error})"
            return "", None

    sample = {file: content(file) for file in files[:: -(-len(files) // _SAMPLED)]}
    found = [cues or transcript_in(text) for text, cues in sample.values() if text]

    def contents() -> Iterator[tuple[list[str], str, Transcript | None]]:
        for file in files:
            name = file.relative_to(home).as_posix()
            yield [name, *[name.rpartition("/")[0]] * nested], *(sample.pop(file, None) or content(file))
        if failed:
            named = ", ".join(failed[file] for file in sorted(failed)[:_NAMED])
            named += f" and {len(failed) - _NAMED:,} more" * (len(failed) > _NAMED)
            said = f"{len(failed):,} of the {len(files):,} files gave no text"
            if len(failed) == len(files):
                raise InputError(f"{said}: {named}.")
            request.notify(Note(f"{said}.", f"They are {named}."))

    if (talks := list(filter(None, found))) and 2 * len(talks) >= len(found):
        turns = (
            (cells, cues or transcript_in(text) or Transcript([Turn("", "", text)]))
            for cells, text, cues in contents()
        )
        return turn_chunks(turns, about, talks, request)
    return row_chunks(
        ([*cells, text] for cells, text, _ in contents()), [*about, request.text_beside(*about)]
    )


def _text(path: Path, encoding: str) -> str:
    try:
        check_archive(path)
        kind = format_suffix(path)
    except InputError as error:
        raise _UnreadableError("unpacks past the limit" if "limit" in str(error) else "damaged") from None
    if kind in PLAIN + subtitles.SUFFIXES:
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

    # `paragraphs` would pass over tables, text boxes, content controls and tracked insertions.
    body = docx.Document(str(path)).element.body
    paragraphs: dict[object, str] = {}
    for run in body.xpath(".//w:p//w:r[not(ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"):
        own = next(run.iterancestors("{*}p"))  # a text box has paragraphs inside another's run
        paragraphs[own] = paragraphs.get(own, "") + run.text
    return "\n\n".join(filter(None, paragraphs.values()))


def _pdf(path: Path) -> str:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs each flaw that it works around
    with path.open("rb") as file:
        reader = pypdf.PdfReader(file)
        if reader.is_encrypted and not reader.decrypt(""):
            raise _UnreadableError("encrypted")
        return "\n".join(page.extract_text() for page in reader.pages)


def _html(path: Path, encoding: str) -> str:
    # Browsers read a label such as gb2312 or latin1 as the wider encoding that pages really use.
    from w3lib.encoding import html_body_declared_encoding, html_to_unicode

    with open_bytes(path) as file:
        content = file.read(MAX_CHARACTERS + 1)
    if len(content) > MAX_CHARACTERS:
        raise too_long(str(path))
    declared = html_body_declared_encoding(content)
    return shown_text(html_to_unicode(None, content)[1] if declared else bounded_text(path, encoding))
