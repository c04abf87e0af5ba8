"""What the product tells about its input and its results, short of an error."""

import re
from collections.abc import Iterable
from typing import Literal, Self

# A `choice` says what was read, assumed or left out, and a `warning` that a figure may mislead. A client
# reads the facts of both. A `detail` is for the analyst alone, or has a place of its own in the report.
Kind = Literal["choice", "warning", "detail"]

# The folders of a path that begins at a root, a drive, the home folder or a dot.
_FOLDERS = re.compile(
    r"""(?:^|(?<=[\s'"(]))(?:[A-Za-z]:|~\w*|\.+)?[/\\](?:[^/\\\s'"][^/\\'"]*[/\\]+)*(?=\S)"""
)


class Note(str):
    """As a string it is the terminal's line: the fact, and then the advice.

    The fact is in whole sentences that a client can read, so it names no flag, no path and no person.
    """

    fact: str
    advice: str
    kind: Kind

    def __new__(cls, fact: str, advice: str = "", kind: Kind = "choice") -> Self:
        note = super().__new__(cls, "Warning: " * (kind == "warning") + f"{fact} {advice}".strip())
        note.fact, note.advice, note.kind = fact, advice, kind
        return note

    def __getnewargs__(self) -> tuple[str, str, Kind]:  # type: ignore[override]
        return self.fact, self.advice, self.kind

    def with_fact(self, fact: str) -> Self:
        return type(self)(fact, self.advice, self.kind)


def client_facts(notes: Iterable[Note]) -> list[str]:
    """What a client reads of these notes."""
    return list(dict.fromkeys(note.fact for note in notes if note.kind != "detail"))


def without_folders(text: str) -> str:
    """A folder's name often tells who the analyst or her client is."""
    return _FOLDERS.sub("", text)
