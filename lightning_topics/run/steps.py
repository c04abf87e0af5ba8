"""The edits that change which passages a topic holds. They apply in order, and before any merge."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from lightning_topics.errors import InputError


class Place(NamedTuple):
    """A whole text, or one of its passages. Both count from 1."""

    row: int
    passage: int = 0

    def __str__(self) -> str:
        return f"{self.row}.{self.passage}" if self.passage else str(self.row)


Places = tuple[Place, ...]


def as_places(rows: Any) -> Places:
    """From `row` numbers and (row, passage) pairs, or a table with a `row` and perhaps a `passage`."""
    if isinstance(rows, pd.DataFrame):
        rows = rows.filter(["row", "passage"]).to_numpy().tolist()
    given = [] if rows is None else rows if pd.api.types.is_list_like(rows) else [rows]
    places = [tuple(one) if pd.api.types.is_list_like(one) else (one,) for one in given]
    for place in places:
        if len(place) not in (1, 2) or not all(pd.api.types.is_integer(number) for number in place):
            shown = place[0] if len(place) == 1 else place
            raise InputError(f"{shown!r} is not a `row` number such as 41, or a passage such as (41, 2).")
    return tuple(dict.fromkeys(Place(*map(int, place)) for place in places))


@dataclass(frozen=True)
class Split:
    """The largest part keeps the topic's number; or with examples, the first."""

    topics: tuple[int, ...]  # one, or all those of a merge
    into: int = 2
    around: tuple[Places, ...] = ()  # examples of each part, or of each but the first
    new: tuple[int, ...] = ()  # the other parts' numbers, once they are given out

    def __str__(self) -> str:
        return f"the split of topic {self.topics[0]}"


@dataclass(frozen=True)
class Add:
    name: str
    rows: Places = ()
    keywords: tuple[str, ...] = ()
    description: str = ""
    yes: Places = ()  # answers on its candidates
    no: Places = ()
    new: tuple[int, ...] = ()

    def __str__(self) -> str:
        return f"the added topic {self.name!r}"


@dataclass(frozen=True)
class Move:
    rows: Places
    to: int | None
    new: tuple[int, ...] = ()  # always empty

    def __str__(self) -> str:
        return f"the move to {'no topic' if self.to is None else f'topic {self.to}'}"


Step = Split | Add | Move


def topics_used(step: Step) -> tuple[int, ...]:
    if isinstance(step, Split):
        return step.topics
    return (step.to,) if isinstance(step, Move) and step.to is not None else ()


def topics_made(step: Step) -> int:
    return step.into - 1 if isinstance(step, Split) else int(isinstance(step, Add))


def known_as(step: Step) -> str:
    """What stays the same of a step that is typed again, so that its topics keep their numbers."""
    if isinstance(step, Split):
        return (
            f"split {step.topics[0]} into {step.into} around {[list(map(str, one)) for one in step.around]}"
        )
    return str(step)
