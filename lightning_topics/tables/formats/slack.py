"""Slack's export: a folder for each channel, with a JSON file for each day. It may still be in its .zip."""

import html
import json
import re
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from lightning_topics.notes import Note
from lightning_topics.tables.opening import check_archive, open_text, read_as
from lightning_topics.tables.options import Request
from lightning_topics.tables.records import Record, record_chunks

_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_BY_PEOPLE = (None, "thread_broadcast", "reply_broadcast", "me_message", "file_share", "file_comment")
# A mention of a person, a channel or everyone; and an emoji, which is written as its name.
_NO_WORDS = re.compile(r"<[@#!][^<>]*>|(?<![\w:])(?::(?:[a-z][\w+'-]*|[+-]1|100):)+(?!\w)")
_LINK = re.compile(r"<(?:[^<>|]*\|)?([^<>]*)>")


def is_export(path: Path) -> bool:
    """Whether it is the whole export, one channel's folder, or one day's file."""
    days = _days(path)
    if not days:
        return False
    with days[0].open("rb") as file:
        start = file.read(2**16)
    return all(re.search(key, start) for key in (rb'"type":\s*"message"', rb'"ts":\s*"\d+\.\d+"'))


def is_notice(message: Record) -> bool:
    """Whether Slack or a bot wrote it."""
    return message.get("subtype") not in _BY_PEOPLE or bool(message.get("bot_id"))


def _written(text: str) -> str:
    return html.unescape(_LINK.sub(r"\1", _NO_WORDS.sub("", text))).strip()


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    """A row a message, with its plain fields. A notice's words go to `omitted`. Times are in UTC."""

    def records() -> Iterator[Record]:
        if path.is_file():
            check_archive(path)
        days, notices = _days(path), 0
        users = days[0].parent.parent / "users.json"
        with read_as(path, "Slack's export"):
            people = {user["id"]: _name(user) for user in _loaded(users)} if users.is_file() else {}
        for day in days:
            with read_as(day, "a day of Slack's export"):
                messages = [_record(one, day.parent.name, people, request) for one in _loaded(day)]
            notices += sum(map(is_notice, messages))
            yield from messages
        if notices:
            fact = f"Slack's notices, such as who joined, and messages of bots have no text: {notices:,}."
            request.notify(Note(fact))

    return record_chunks(records())


def _record(message: Record, channel: str, people: dict[str, str], request: Request) -> Record:
    user = message.get("user", "")
    own = {
        "message_id": f"{channel}/{message['ts']}",
        "channel": channel,
        "time": f"{datetime.fromtimestamp(float(message['ts']), UTC):%Y-%m-%d %H:%M:%S}",
        "author": people.get(user) or _name(message.get("user_profile") or {}) or user,
    }
    text, notice = _written(message.get("text") or ""), is_notice(message)
    own |= {request.text_beside(*own): text * (not notice), "omitted": text * notice}
    return own | {
        key: value
        for key, value in message.items()
        if key not in (*own, "text", "type") and not isinstance(value, list | dict)
    }


def _name(user: Record) -> str:
    return user.get("real_name") or user.get("profile", {}).get("real_name") or user.get("name", "")


def _loaded(file: Any) -> list[Record]:
    with open_text(file, "utf-8") if isinstance(file, Path) else file.open(encoding="utf-8") as text:
        return json.load(text)


def _days(path: Path) -> list[Any]:
    if path.is_dir():
        path = path.resolve()
        files = (file for depth in ("", "*/") for file in path.glob(f"{depth}????-??-??.json"))
        inner = [own for own in islice(path.iterdir(), 4) if not own.name.startswith((".", "__"))]
        days = sorted(file for file in files if _DAY.fullmatch(file.name))
        # Unpacking often puts one more folder around the export.
        return (
            _days(inner[0]) if not days and len(inner) == 1 and (inner[0] / "users.json").exists() else days
        )
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with read_as(path, "an archive"):
            archive = zipfile.ZipFile(path)
        names = sorted(name for name in archive.namelist() if _DAY.fullmatch(name.rpartition("/")[2]))
        return [zipfile.Path(archive, name) for name in names]
    return [path.resolve()] if _DAY.fullmatch(path.name) else []
