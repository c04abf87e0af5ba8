"""Mailboxes (.mbox) and single mails (.eml)."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from email import message_from_bytes, policy
from pathlib import Path
from typing import Any

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.tables.columns import name_key, names_found
from lightning_topics.tables.formats.web_page import shown_text
from lightning_topics.tables.opening import named_suffix, open_bytes
from lightning_topics.tables.options import Request
from lightning_topics.tables.records import Record, record_chunks

SUFFIXES = (".mbox", ".eml")

# The standard library starts a mail at every "From ", and not every program escapes that word in a body.
_BORDER = re.compile(rb"From (?:\S* +\w{3},? .*\d:\d\d.*|-?)\s*$")
_HEADER = re.compile(r"[\w-]+:")
_COLUMNS = ("file", "folder", "message_id", "time", "sender", "sender_name", "to", "subject")


def is_mailbox(lines: list[str]) -> bool:
    """By a file's first lines."""
    return len(lines) > 1 and bool(_BORDER.match(lines[0].encode()) and _HEADER.match(lines[1]))


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    return read_all([path], path.parent, request)


def read_all(files: Sequence[Path], home: Path, request: Request) -> Iterator[pd.DataFrame]:
    """A row a mail, whose text is its body. Any other header that is asked for becomes a column too."""
    nested = any(file.parent != home for file in files) or names_found(["folder"], request.columns)

    def records() -> Iterator[Record]:
        counts = Counter[str]()
        for file in files:
            name = file.relative_to(home).as_posix()
            place = {"file": name} | ({"folder": name.rpartition("/")[0]} if nested else {})
            for content in _mails(file):
                try:
                    record = _record(message_from_bytes(content, policy=policy.default), request)
                except Exception:  # the parser raises errors of every type for a damaged header
                    counts["mails that cannot be read"] += 1
                    continue
                counts["" if record else "automatic replies and notices of delivery"] += 1
                if record:
                    yield place | record
        if not counts.pop("", 0) and "mails that cannot be read" in counts:
            raise InputError(
                f"{files[0]} holds no mail with a header such as From or Subject. Export it again."
            )
        for kind, count in counts.items():
            request.notify(Note(f"Left out {kind}: {count:,}."))

    return record_chunks(records())


def _mails(path: Path) -> Iterator[bytes]:
    single, held = named_suffix(path) == ".eml", list[bytes]()
    with open_bytes(path) as file:
        for line in file:
            line = line.removeprefix(codecs.BOM_UTF8)
            if single or not _BORDER.match(line):
                if held or line.strip():
                    held.append(line if single else re.sub(rb"^>(>*From )", rb"\1", line))
            elif held:
                yield b"".join(held)
                held = []
    if held:
        yield b"".join(held)


def _record(mail: Any, request: Request) -> Record | None:
    """None for what a machine answered."""
    if not any(name in mail for name in ("From", "Subject", "Date", "To")):
        raise ValueError("no header")
    automatic = str(mail.get("Auto-Submitted", "")).lower().startswith("auto-replied")
    if automatic or mail.get_content_type() == "multipart/report":
        return None
    sender = next(iter(getattr(mail["From"], "addresses", ())), None)
    sent = getattr(mail["Date"], "datetime", None)
    wanted = set(map(name_key, request.wanted)) - set(map(name_key, _COLUMNS))
    cells = {
        "message_id": mail.get("Message-ID", ""),
        "time": sent.isoformat(" ") if sent else "",
        "sender": sender.addr_spec.lower() if sender else "",
        "sender_name": sender.display_name if sender else "",
        "to": mail.get("To", ""),
        "subject": mail.get("Subject", ""),
    } | {name: mail[name] for name in mail if name_key(name) in wanted}
    # A header that was written in UTF-8 without saying so arrives as escaped bytes.
    record = {
        name: str(cell).encode(errors="surrogateescape").decode(errors="replace").strip()
        for name, cell in cells.items()
    }
    return record | {request.text_beside(*_COLUMNS, *record): _body(mail, request.encoding)}


def _body(mail: Any, encoding: str) -> str:
    """The plain part, or else what the HTML part shows. Attachments are not read."""
    from w3lib.encoding import resolve_encoding

    for kind in "plain", "html":
        if (part := mail.get_body([kind])) is not None:
            if packing := part["Content-Transfer-Encoding"]:  # the library does not know "base64 "
                part.replace_header("Content-Transfer-Encoding", packing.cte)
            charset = resolve_encoding(part.get_content_charset() or "") or encoding
            text = part.get_payload(decode=True).decode(charset, "replace").replace("\r\n", "\n")
            if text := (shown_text(text, quote="> ") if kind == "html" else text.strip()):
                return text
    return ""
