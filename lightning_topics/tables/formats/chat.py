"""A chat that WhatsApp exported, from Android or from an iPhone."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import regex

from lightning_topics.notes import Note
from lightning_topics.tables.lengths import bounded_lines, row_chunks
from lightning_topics.tables.options import Request

_MARKS = "\u200e\u200f\u061c"  # of the direction of writing, which Arabic also has inside a date
_DATE = rf"(?P<date>\d{{1,4}}(?:[{_MARKS}]?[./-] ?[{_MARKS}]?\d{{1,4}}){{2}})\.?"
_CLOCK = r"(?P<clock>\d{1,2}(?:[:.]\d\d){1,2})"
# The phone's language may put words around the clock: "à 09:00", "下午3:00", "9:00 p. m.".
_WORDS = r"[^\d\]\-–]{0,14}?"
_STAMP = regex.compile(
    rf"[{_MARKS}]*(?P<iphone>\[[{_MARKS}]*)?"
    rf"(?P<form>{_DATE}(?P<before>{_WORDS}){_CLOCK}|{_CLOCK}(?P<before>{_WORDS}){_DATE})"
    rf"(?P<after>{_WORDS})(?(iphone)\]|\s[-–])\s"
)
_AUTHOR = re.compile(r"([^:\n]{1,80}?)\s?:(?:\s|$)")
_OPEN_QUOTE = re.compile(r"""\s["“„«][^"“”»]*$""")  # as in: Ann changed the subject to "Buses: news"
_AFTERNOON = re.compile(r"p\.?\s?m|nachm|abends|下午|晚上|午後|오후|ös|م|ب\.ظ|بعد", re.IGNORECASE)
_MORNING = re.compile(r"a\.?\s?m|vorm|morgens|上午|凌晨|午前|오전|öö|ص|ق\.ظ|قبل", re.IGNORECASE)
# What WhatsApp adds to an edited message, or to a picture's caption. An iPhone starts its own words with a
# direction mark, in any language. Android does not, so there the words or their script must show it.
_ADDED = regex.compile(
    rf"(?<=\S) (?:[{_MARKS}]<[^<>\n]+>|\u200e\w+ omitted|<[^<>\n\p{{Latin}}\d]{{3,40}}>"
    r"|<[^<>\n]{0,40}(?:edit|edyt|bearbeitet|modifi|bewerkt|düzenlendi|rediger|muokat|upraven|sửa)[^<>\n]{0,20}>)$",
    regex.MULTILINE,
)
_ATTACHED = (
    "file attached|archivo adjunto|arquivo anexado|ficheiro anexado|datei angehängt|fichier joint"
    "|file allegato|bestand bijgevoegd|file terlampir|dosya ekli|файл добавлен"
    "|файл прикрепл[её]н|(?:ال)?ملف مرفق"
)
_PLACEHOLDER = re.compile(
    rf"\u200e.*|\u200f?<[^<>\n]+>|null|POLL:|.*\.\w{{2,4}} (?:• .*\u200e.*|\((?:{_ATTACHED})\))"
    r"|\u200f?[A-Z]{3}-\d{8}-WA\d+\.\w* \([^()\n]+\)"
    r"|location: https://\S+|live location shared|(?:image|video|audio|sticker|gif|document) omitted"
    r"|\u200f?(?:missed (?:voice|video) call|waiting for this message|this message was deleted"
    r"|you deleted this message|diese nachricht wurde gelöscht|du hast diese nachricht gelöscht"
    r"|se eliminó este mensaje|eliminaste este mensaje|ce message a été supprimé"
    r"|vous avez supprimé ce message|mensagem apagada|تم حذف هذه الرسالة|(?:لقد )?حذفت هذه الرسالة"
    r"|esta mensagem foi apagada|questo messaggio è stato eliminato|hai eliminato questo messaggio"
    r"|dit bericht is verwijderd|pesan ini (?:telah )?dihapus)\.?",
    re.IGNORECASE,
)
_DATE_ORDERS = (2, 1, 0), (2, 0, 1), (0, 1, 2)  # the places of the year, the month and the day
_REGULAR = 3  # messages, from which an author is one of the chat whatever their times


class _Entry(NamedTuple):
    """A line that begins with a time, and the lines up to the next."""

    time: str
    form: str  # how the time is written
    author: str
    start: int  # of the message, in the first line
    lines: list[str]


def is_chat(lines: list[str]) -> bool:
    """By a file's first lines."""
    entries = [entry for line in lines if (entry := _entry(line))]
    spoken = sum(bool(entry.author) for entry in entries)
    return bool(_STAMP.match(lines[0])) and spoken > len(entries) / 5  # a diary's lines have no author


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    """A row a message. What WhatsApp wrote in place of one goes to `omitted`, and is no text."""

    def rows() -> Iterator[list[str]]:
        placeholders = notices = 0
        for entry in _messages(path, request.encoding):
            if not entry.author:
                notices += 1
                continue
            first, _, caption = "".join(entry.lines)[entry.start :].strip().partition("\n")
            if len(first) < 500 and _PLACEHOLDER.fullmatch(first):
                text, omitted = caption, first.replace("\u200e", "")
                placeholders += not caption
            else:
                text, omitted = f"{first}\n{caption}".strip(), ""
            yield [entry.time, entry.author, _ADDED.sub("", text), omitted]
        if placeholders:
            request.notify(
                Note(f"Messages that have no text, such as media or deleted ones: {placeholders:,}.")
            )
        if notices:
            request.notify(Note(f"Left out WhatsApp's own notices, which have no author: {notices:,}."))

    return row_chunks(rows(), ["time", "author", request.text_beside("time", "author"), "omitted"])


def _messages(path: Path, encoding: str) -> list[_Entry]:
    """A time that was pasted into a message starts no other. It is written otherwise, or is out of order."""
    entries: list[_Entry] = []
    for line in bounded_lines(path, encoding):
        if entry := _entry(line):
            entries.append(entry)
        elif entries:
            entries[-1].lines.append(line)
    alike = [place for place, entry in enumerate(entries) if entry.form == entries[0].form]
    fitting = {alike[place] for place in _in_order([entries[place].time for place in alike])}
    written = Counter((entry.author, entry.form) for entry in entries if entry.author)
    messages: list[_Entry] = []
    for place, entry in enumerate(entries):
        whole = bool(entry.author) or not "".join(entry.lines[1:]).strip()  # a notice has one line
        own = (place in fitting and whole) or written[entry.author, entry.form] >= _REGULAR
        if own or not messages or not messages[-1].author:
            messages.append(entry)
        else:
            messages[-1].lines.extend(entry.lines)
    return messages


def _entry(line: str) -> _Entry | None:
    if not (stamp := _STAMP.match(line := line.replace("\xa0", " "))):
        return None
    form = "[" * bool(stamp["iphone"]) + regex.sub(r"[\d\p{L}\p{M}]+", "0", stamp["form"])
    author = _AUTHOR.match(line, stamp.end())
    if not author or _OPEN_QUOTE.search(author[1]):
        return _Entry(_time(stamp), form, "", stamp.end(), [line])
    return _Entry(
        _time(stamp), form, author[1].strip(f"{_MARKS}\u202a\u202b\u202c\u202f~ "), author.end(), [line]
    )


def _time(stamp: regex.Match[str]) -> str:
    """On a 24-hour clock. The date keeps its order, since only the whole column shows which that is."""
    date, clock = (
        "".join(
            str(int(mark)) if mark.isdecimal() else mark for mark in stamp[part] if mark not in f"{_MARKS} "
        )
        for part in ("date", "clock")
    )
    hours, _, rest = clock.replace(".", ":").partition(":")
    hour, words = int(hours), stamp["before"] + stamp["after"]
    if _AFTERNOON.search(words):
        hour = hour % 12 + 12
    elif _MORNING.search(words):
        hour %= 12
    return f"{date} {hour:02}:{rest}"


def _in_order(times: Sequence[str]) -> list[int]:
    """The places of as many times as never go back, with day and month in the order that suits them best."""
    numbers = [list(map(int, re.findall(r"\d+", time))) for time in times]
    readings = ([(*(own[place] for place in order), *own[3:]) for own in numbers] for order in _DATE_ORDERS)
    moments = min(readings, key=lambda own: sum((b < a) + (b[1] > 12) for a, b in pairwise(own)))
    ends: list[int] = []  # of the best run of each length
    before: list[int] = []
    for place, moment in enumerate(moments):
        length = bisect_right(ends, moment, key=moments.__getitem__)
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [place]
    run = ends[-1:]
    while run and before[run[-1]] >= 0:
        run.append(before[run[-1]])
    return run
