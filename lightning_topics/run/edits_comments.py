"""Changing edits.yaml in place, so that a person's comments stay beside the lines that they speak of."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from lightning_topics.errors import InputError
from lightning_topics.run import folder
from lightning_topics.run.edits import Edits
from lightning_topics.run.edits_file import entry_lines, read_edits, write_edits
from lightning_topics.run.parts import Run
from lightning_topics.storage.files import written_whole

_ENTRY = re.compile(r"(?m)^(?=\w+ *:)")
# A comment begins outside quotes, and a # with no space after it is part of a hashtag.
_DATA = re.compile(r"""(?:"(?:\\.|[^"\\])*"|(?<!\w)'[^']*'(?!\w)|(?!\s+#+(?:\s|$)).)*""")
_SUBJECT = re.compile(r"\s*-\s*\{?[^:]*:[^,\]}]*|[^:]*")


def revise_edits(path: Path, before: Edits, after: Edits, run: Run) -> list[str]:
    """Make the file that reads as `before` read as `after`, and return any notice."""
    if not path.exists():
        write_edits(path, after)
        return []
    old, text = entry_lines(before), path.read_text("utf-8-sig", "replace")
    opening, *parts = _ENTRY.split(text.rstrip() + "\n")
    entries = {part.partition(":")[0].strip(): part for part in parts}
    for name, lines in entry_lines(after).items():
        # A typed step is written out with its numbers, so that a later merge cannot change its meaning.
        if lines != old[name] or (name == "shape" and not all(line in text for line in lines[1:])):
            entries[name] = _revised(entries.get(name, "").splitlines(), lines)
    with written_whole(path) as draft:
        draft.write_text(opening + "".join(entries.values()), "utf-8")
        with suppress(InputError):
            if "\ufffd" not in text and read_edits(draft, run) == after:
                return []
        # It was in a form that cannot be changed line by line, such as JSON.
        write_edits(draft, after)
        kept = folder.kept_copy(path, path.parent)
    return [f"{path.name} had to be written anew. As you typed it, it is kept as {kept}."]


def _revised(old: list[str], new: list[str]) -> str:
    """The `new` lines of one entry, each with the comments above and beside the old line on its subject."""
    comments, above = defaultdict[str, list[tuple[list[str], str]]](list), list[str]()
    for line in old:
        data = "" if line.lstrip().startswith("#") else _matched(_DATA, line)
        if data.strip():
            comments[_subject(data)].append((above, line[len(data) :]))
            above = []
        else:
            above.append(line)
    lines = []
    for line in new:
        over, beside = own.pop(0) if (own := comments[_subject(line)]) else ([], "")
        lines += [*over, line + beside]
    for over, beside in (one for own in comments.values() for one in own):  # their lines are gone
        lines += [*over, *[f"  {beside.strip()}"] * bool(beside)]
    return "".join(f"{line}\n" for line in [*lines, *above])


def _subject(line: str) -> str:
    """A topic's number, a family's name, or a step's action and first value, however they are quoted."""
    return re.sub(r"\W", "", _matched(_SUBJECT, line))


def _matched(pattern: re.Pattern[str], line: str) -> str:
    return found[0] if (found := pattern.match(line)) else ""
