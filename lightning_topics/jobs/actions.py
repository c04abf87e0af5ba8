"""What a person does at one stroke in the workbench. Each is one step to undo, and says what it did."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.jobs.results import Results
from lightning_topics.run.entered import WHOLE
from lightning_topics.run.tables.browsing import passage_counts

Places = list[tuple[int, int]]  # each a row and a passage, which is 0 for the whole text


class Mark(NamedTuple):
    """Codes on a passage, or with no `start` and `end` on the whole text."""

    codes: list[str]
    start: int | None = None
    end: int | None = None


def rename(found: Results, topic: int, name: str) -> str:
    before = _named(found, topic)
    return f"Renamed {before} to {_named(found.rename(topic, name), topic)}."


def merge(found: Results, topics: list[int], name: str = "") -> str:
    if len(set(topics)) < 2:
        raise InputError("Choose a topic to merge it with.")
    names = _named(found, *topics)
    _ungrouped(found, topics[1:]).merge(topics)
    if name.strip():
        found.rename(topics[0], name)
    return f"Merged {names}."


def unmerge(found: Results, topic: int) -> str:
    said = f"Parted {_named(found, topic)} into the topics that were merged."
    found.unmerge(topic)
    return said


def hide(found: Results, topic: int) -> str:
    return f"Hid {_named(found.hide(topic), topic)}."


def unhide(found: Results, topic: int) -> str:
    return f"Brought back {_named(found.unhide(topic), topic)}."


def split(found: Results, topic: int, into: int, around: Places, names: dict[int, str] | None = None) -> str:
    """`names` go by the numbers that a try at the same split gave its parts."""
    whole, step = _named(found, topic), found.split(topic, into, around=around).tables.edits.shape[-1]
    found.rename(names or {})
    return f"Split {whole} into {_named(found, topic, *step.new)}."


def add(found: Results, name: str, rows: Places, keywords: str) -> str:
    (topic,) = found.add_topic(name, rows, keywords).tables.edits.shape[-1].new
    count = passage_counts(found.tables).get(topic, 0)
    return f"Added {_named(found, topic)}, which took {_texts(found, count)}."


def answer(found: Results, topic: int, yes: Places, no: Places) -> str:
    if not yes + no:
        raise InputError("Say yes or no to some of the texts first.")
    count = passage_counts(found.refine(topic, yes, no).tables).get(topic, 0)
    return f"Told {_named(found, topic)} {len(yes)} yes and {len(no)} no. It now has {_texts(found, count)}."


def remove(found: Results, topic: int) -> str:
    said = f"Took back the making of {_named(found, topic)}."
    found.undo(topic)
    return said


def move(found: Results, rows: Places, topic: int | None) -> str:
    if not rows:
        raise InputError("Choose some texts to move.")
    found.move(rows, topic)
    moved = _texts(found if all(passage for _, passage in rows) else None, len(rows))
    return f"Moved {moved} to {'no topic' if topic is None else _named(found, topic)}."


def group(found: Results, name: str, topics: list[int], family: int | None = None) -> str:
    """Make a family, or change the one with that number. Its topics leave any other."""
    naming, name = found.tables.naming, " ".join(name.split())
    own = dict(zip(naming.grouped, found.tables.edits.group, strict=True))
    if family in naming.families.keys() - own and set(topics) == set(naming.families[family].topics):
        edits = found.tables.edits
        names = {number: one for number, one in {**edits.families, family: name}.items() if one}
        found.tables.edit(replace(edits, families=names))
        return f"Named a family “{found.tables.naming.families[family].name}”."
    if name in own.values() and own.get(family if family is not None else -1) != name:
        raise InputError(f"There is a family “{name}” already. Open that one to add topics to it.")
    if family in own:
        found.family(own[family], [])
    _ungrouped(found, topics).family(name, topics)
    return f"The family “{name}” has {len(topics)} topic{'s' * (len(topics) != 1)}."


def code(found: Results, row: int, marks: list[Mark]) -> str:
    """In place of the row's codes, but for those of people who gave their names."""
    for mark in marks:
        found.coding.save(row, *mark)
    codes = found.tables.codes
    kept = [(WHOLE, WHOLE) if mark.start is None else mark[1:] for mark in marks]
    stale = (codes.entered["document"] == row - 1) & (codes.entered["person"] == "")
    if (stale := stale & ~pd.MultiIndex.from_frame(codes.entered[["start", "end"]]).isin(kept)).any():
        lines = codes.entered[~stale].reset_index(drop=True)
        found.tables.recode(replace(codes, entered=lines, revision=codes.revision + 1))
    names = "; ".join(dict.fromkeys(name for mark in marks for name in mark.codes))
    return f"Coded row {row:,} as {names}." if marks else f"Removed the codes of row {row:,}."


def add_category(found: Results, name: str, insist: bool = False) -> str:
    return f"Added the category “{found.coding.add_category(name, insist)}”."


def remove_category(found: Results, name: str) -> str:
    found.coding.remove_category(name)
    return f"Removed the category “{name}”."


def use_topics(found: Results) -> str:
    before = len(found.coding.categories)
    return f"Took {len(found.coding.use_topics()) - before} topics as categories."


_OF_TOPICS = rename, merge, unmerge, hide, unhide, split, add, answer, remove, move, group
ACTIONS: dict[str, Callable[..., str]] = {
    action.__name__: action for action in (*_OF_TOPICS, code, add_category, remove_category, use_topics)
}


def _ungrouped(found: Results, topics: list[int]) -> Results:
    """With these topics in no family of the person's own."""
    for name, members in found.tables.edits.group.items():
        found.family(name, [one for one in members if found.tables.contents.heirs[one] not in topics])
    return found


def _named(found: Results, *topics: int) -> str:
    if unknown := set(topics) - found.names.keys():
        raise InputError(f"There is no topic {min(unknown)}.")
    *others, last = (f"“{found.names[topic]}”" for topic in topics)
    return f"{', '.join(others)} and {last}" if others else last


def _texts(found: Results | None, count: int) -> str:
    return f"{count:,} {'passage' if found and found.run.split else 'text'}{'s' * (count != 1)}"
