"""A chat that WhatsApp exported, from Android or from an iPhone."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import regex

from lightning_topics.tables.lengths import bounded_lines, row_chunks
from lightning_topics.tables.options import Request

_DATE = r"(?P<date>\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4})\.?"
_CLOCK = r"(?P<hour>\d{1,2})[:.](?P<rest>\d\d(?:[:.]\d\d)?)"
# The phone's language may put words around the clock: "à 09:00", "下午3:00", "9:00 p. m.".
_WORDS = r"[^\d\]\-–]{0,14}?"
_STAMP = regex.compile(
    rf"[\u200e\u200f]*(?P<iphone>\[)?"
    rf"(?:{_DATE}(?P<before>{_WORDS}){_CLOCK}|{_CLOCK}(?P<before>{_WORDS}){_DATE})"
    rf"(?P<after>{_WORDS})(?(iphone)\]|\s[-–])\s"
)
_AUTHOR = re.compile(r"([^:\n\"“]{1,60}?)\s?:(?:\s|$)")
_AFTERNOON = re.compile(r"p\.?\s?m|nachm|abends|下午|晚上|午後|오후|ös|م", re.IGNORECASE)
_MORNING = re.compile(r"a\.?\s?m|vorm|morgens|上午|凌晨|午前|오전|öö|ص", re.IGNORECASE)
# What WhatsApp adds to an edited message, or to a picture's caption.
_ADDED = re.compile(
    r" \u200e?<[^<>\n]{0,40}(?:edit|bearbeitet|modifi|bewerkt)[^<>\n]{0,20}>$| \u200e(?:image|video) omitted$"
)
# An iPhone starts WhatsApp's own words with a direction mark, in any language. Android marks only media.
_PLACEHOLDER = re.compile(
    r"\u200e.*|<[^<>\n]+>|.* \u200e(?:\w+ omitted|<.*>)|null|POLL:"
    r"|.*\.(?:jpe?g|png|webp|gif|mp[34]|opus|m4a|aac|pdf|docx?|xlsx?|pptx?|vcf|zip) \([^()\n]+\)"
    r"|(?:location|live location shared)(?:: https://\S+)?|(?:image|video|audio|sticker|gif|document) omitted"
    r"|(?:missed (?:voice|video) call|waiting for this message|this message was deleted"
    r"|you deleted this message|diese nachricht wurde gelöscht|du hast diese nachricht gelöscht"
    r"|se eliminó este mensaje|eliminaste este mensaje|ce message a été supprimé"
    r"|vous avez supprimé ce message|mensagem apagada"
    r"|esta mensagem foi apagada|questo messaggio è stato eliminato|hai eliminato questo messaggio"
    r"|dit bericht is verwijderd|pesan ini (?:telah )?dihapus)\.?",
    re.IGNORECASE,
)


def is_chat(lines: list[str]) -> bool:
    """By a file's first lines."""
    stamps = [stamp for line in lines if (stamp := _STAMP.match(line))]
    spoken = sum(bool(_AUTHOR.match(stamp.string, stamp.end())) for stamp in stamps)
    return bool(_STAMP.match(lines[0])) and spoken > len(stamps) / 5  # a diary's lines have no author


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    """A row a message. What WhatsApp wrote in place of one goes to `omitted`, and is no text."""

    def rows() -> Iterator[list[str]]:
        placeholders = notices = 0
        for time, message in _messages(path, request.encoding):
            if not (author := _AUTHOR.match(message)):
                notices += 1
                continue
            text, omitted = _ADDED.sub("", message[author.end() :].strip()), ""
            first, _, caption = text.partition("\n")
            if len(first) < 500 and _PLACEHOLDER.fullmatch(first):
                text, omitted = caption, first.replace("\u200e", "")
                placeholders += not caption
            yield [time, author[1].strip("\u200e\u202a\u202c\u202f~ "), text, omitted]
        if placeholders:
            request.notify(f"Messages that have no text, such as media or deleted ones: {placeholders:,}.")
        if notices:
            request.notify(f"Left out WhatsApp's own notices, which have no author: {notices:,}.")

    return row_chunks(rows(), ["time", "author", request.text_name, "omitted"])


def _messages(path: Path, encoding: str) -> Iterator[tuple[str, str]]:
    time, lines = "", list[str]()
    for line in bounded_lines(path, encoding):
        if stamp := _STAMP.match(line):
            if time:
                yield time, "".join(lines)
            time, lines = _time(stamp), []
        lines.append(line[stamp.end() if stamp else 0 :])
    yield time, "".join(lines)


def _time(stamp: regex.Match[str]) -> str:
    """On a 24-hour clock. The date stays as it is, since only the whole column shows its order."""
    hour, words = int(stamp["hour"]), stamp["before"] + stamp["after"]
    if _AFTERNOON.search(words):
        hour = hour % 12 + 12
    elif _MORNING.search(words):
        hour %= 12
    return f"{stamp['date'].replace(' ', '')} {hour:02}:{stamp['rest'].replace('.', ':')}"
