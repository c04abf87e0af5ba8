"""The `shape` part of edits.yaml: a line for each split, added topic and move."""

import re
from dataclasses import fields
from typing import Any

from lightning_topics.errors import InputError
from lightning_topics.run.steps import Add, Move, Place, Places, Split, Step
from lightning_topics.run.typed_yaml import quoted
from lightning_topics.tables.columns import listing

EXAMPLES = "{split: 3}", "{add: Parking, rows: [12, 98], keywords: [garage]}", "{move: [7, 41.2], to: 5}"

_KINDS: dict[str, Any] = {"split": Split, "add": Add, "move": Move}


def read_steps(given: Any) -> list[Step]:
    """From YAML whose values are all text."""
    if not isinstance(given, list) or not all(isinstance(line, dict) for line in given):
        raise InputError(f"`shape` must be a list of lines such as `- {EXAMPLES[0]}`.")
    return [_step({str(key).lower(): value for key, value in line.items()}) for line in given]


def step_line(step: Step) -> str:
    """The first field goes by the name of the action."""
    first, *others = fields(step)
    parts = {type(step).__name__.lower(): getattr(step, first.name)}
    parts |= {one.name: value for one in others if (value := getattr(step, one.name)) != one.default}
    return "{" + ", ".join(f"{key}: {_typed(value)}" for key, value in parts.items()) + "}"


def topic_number(text: object, kind: str = "topic") -> int:
    digits = str(text).removeprefix(f"{kind}_")
    if not digits.isdecimal():
        raise InputError(f"{listing([text])} is not a {kind}'s number.")
    return int(digits)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _typed(value: Any) -> str:
    if isinstance(value, tuple) and not isinstance(value, Place):
        return f"[{', '.join(map(_typed, value))}]"
    return quoted(value) if isinstance(value, str) else str(value).lower()


def _step(line: dict[str, Any]) -> Step:
    if len(actions := line.keys() & _KINDS.keys()) != 1:
        raise InputError(f"Each line of `shape` needs one of `split`, `add` and `move`, as in {EXAMPLES[1]}.")
    first = line.pop(action := actions.pop())
    allowed = [one.name for one in fields(_KINDS[action])[1:]]
    if unknown := line.keys() - set(allowed):
        raise InputError(f"`{action}` takes {listing(allowed)}, and not {listing(sorted(unknown))}.")
    new = tuple(map(topic_number, as_list(line.get("new"))))
    if action == "move":
        if "to" not in line:
            raise InputError("`move` needs `to`, with a topic's number or none.")
        return Move(_places(first), None if str(line["to"]).lower() == "none" else topic_number(line["to"]))
    if action == "add":
        rows, yes, no = (_places(line.get(key)) for key in ("rows", "yes", "no"))
        keywords = tuple(map(_text, as_list(line.get("keywords"))))
        return Add(_text(first), rows, keywords, _text(line.get("description", "")), yes, no, new)
    around = as_list(line.get("around"))
    lists = tuple(
        map(_places, around if any(isinstance(one, list) for one in around) else [around] * bool(around))
    )
    if not (into := str(line.get("into", max(len(lists), len(new) + 1, 2)))).isdecimal():
        raise InputError(f"`into` must be a number of parts, and not {listing([into])}.")
    return Split(tuple(map(topic_number, as_list(first) or [""])), int(into), lists, new)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"{listing([value])} must be text. Put quotes around it.")
    return " ".join(value.split())


def _places(given: Any) -> Places:
    found = [re.fullmatch(r"(\d+)(?:\.([1-9]\d*))?", str(one)) for one in as_list(given)]
    if None in found:
        wrong = listing([as_list(given)[found.index(None)]])
        raise InputError(f"{wrong} is not a row, such as 41, or a passage, such as 41.2.")
    return tuple(Place(int(one[1]), int(one[2] or 0)) for one in found if one)
