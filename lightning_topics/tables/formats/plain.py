"""A .txt file. It may be an export, a table or a transcript, and otherwise has one document a line."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice, pairwise
from pathlib import Path

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import listing
from lightning_topics.tables.formats import chat, delimited, json_records, mail, references, subtitles
from lightning_topics.tables.formats.transcripts import transcript_in, turn_chunks
from lightning_topics.tables.lengths import MAX_CHARACTERS, bounded_lines, bounded_text, row_chunks
from lightning_topics.tables.options import Request

Reader = Callable[[Path, Request], Iterator[pd.DataFrame]]

_HEAD_LINES = 500
# How a field begins: "%T", "<title>", "AB  ", "Title:", "title =", '"title":'.
_FIELD = re.compile(r"""\s*(%\S|<\w+|[A-Z][A-Z\d]{1,3}(?=[ -])|"?[^\W\d][\w ()/-]{0,24}?"?(?=\s*[:=]))""")
_MARKS = re.compile(r"PMID: \d+.*|\d\d:\d\d[\d:.,]* --> .*|@\w+\{\S+,|<\?xml .*|BEGIN:V\w+|End of Document")
_OF_RECORDS = {"title", "abstract", "subject", "body", "text", "date", "id"}


def export_reader(path: Path, request: Request) -> Reader | None:
    """The reader of the format that the file is in, if it is one that we know."""
    if not (lines := _head(path, request)):
        return None
    if references.parser_for(lines):
        return references.read
    if chat.is_chat(lines):
        return chat.read
    if re.match(r'\[?\s*\{\s*"[^"]+"\s*:', "".join(lines[:3])):
        return json_records.read
    if mail.is_mailbox(lines):
        return mail.read
    if request.separator is None and _begins_as_transcript(path, request):
        return None
    return delimited.read if delimited.is_table(path, request) else None


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    whole = _begins_as_transcript(path, request) and path.stat().st_size <= MAX_CHARACTERS
    if whole and (found := transcript_in(bounded_text(path, request.encoding))):
        return turn_chunks([([path.name], found)], ["file"], [found], request)
    if fields := _record_fields(_head(path, request)):
        raise InputError(
            f"{path} seems to hold records in a format that is not known, with lines that begin "
            f"{listing(fields)}. Export them as CSV, RIS or JSON. If each line is a text, put the lines in "
            "one column of a CSV file."
        )
    return row_chunks(
        ([line] for line in _documents(bounded_lines(path, request.encoding))), [request.text_name]
    )


def _begins_as_transcript(path: Path, request: Request) -> bool:
    with closing(bounded_lines(path, request.encoding)) as lines:
        start = "".join(line[:1_000].rstrip("\n") + "\n" for line in islice(lines, _HEAD_LINES))
    return subtitles.has_cues(start) or bool(transcript_in(start))


def _head(path: Path, request: Request) -> list[str]:
    with closing(bounded_lines(path, request.encoding)) as lines:
        return [line[:1_000].rstrip("\n") for line in islice(filter(str.strip, lines), _HEAD_LINES)]


def _record_fields(lines: list[str]) -> list[str]:
    """The beginnings that give records away. They come round in one order, unlike a talk's speakers."""
    if marks := [line for line in lines if _MARKS.fullmatch(line.strip())]:
        return marks[:1]
    keys = [found[1].strip('" ') for line in lines if (found := _FIELD.match(line))]
    if max(Counter(keys).values(), default=0) > 0.7 * len(lines):  # as where each line is a whole e-mail
        return []
    keys = [key for key, following in pairwise([*keys, None]) if key != following]
    times = Counter(keys)
    keys = [key for key in keys if times[key] >= 3]
    steps = Counter(pairwise(keys))
    fields = [key for (key, _), count in steps.items() if count >= 0.8 * (times[key] - 1) and count > 1]
    named = len(fields) == 2 and any(field.lower() in _OF_RECORDS for field in fields)
    return fields[:5] if len(keys) >= len(lines) / 10 and (len(fields) > 2 or named) else []


def _documents(lines: Iterable[str]) -> Iterator[str]:
    """A blank line between documents is an empty document, so that row n is line n."""
    blanks = 0
    for line in lines:
        if line.strip():
            yield from [""] * blanks + [line.rstrip("\n")]
        blanks = 0 if line.strip() else blanks + 1
