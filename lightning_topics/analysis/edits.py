"""The small file in which a user names, merges and hides topics."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from lightning_topics.tables.columns import listing

_SHAPES = {"names": dict, "merge": list, "hide": list}
_TEMPLATE = """\
# Name, merge or hide topics here, then run `lightning-topics report` on this folder.

# To name a topic, remove the # before its number and write the name after the colon.
names:
{topics}

# For example [[0, 1], [4, 2, 7]]. Shares add up, under the first number of each list.
merge: []

# For example [3, 5]. A hidden topic leaves the page, and stays in the CSV files.
hide: []
"""


@dataclass
class Edits:
    names: dict[int, str] = field(default_factory=dict)
    merge: list[list[int]] = field(default_factory=list)
    hide: list[int] = field(default_factory=list)

    def members(self, num_topics: int) -> dict[int, list[int]]:
        """For each topic that remains, the model's topics that it is made of."""
        merged = {topics[0]: topics for topics in self.merge}
        absorbed = {topic for topics in self.merge for topic in topics[1:]}
        return {topic: merged.get(topic, [topic]) for topic in range(num_topics) if topic not in absorbed}


def edits_template(words: Sequence[str]) -> str:
    """A file that changes nothing, and lists each topic's words."""
    return _TEMPLATE.format(
        topics="\n".join(f"  # {topic}: {leading}" for topic, leading in enumerate(words))
    )


def read_edits(path: Path, num_topics: int) -> Edits:
    """The file's edits, or none if there is no file."""
    if not path.exists():
        return Edits()
    try:
        return _checked(yaml.load(path.read_text("utf-8-sig"), _TextLoader) or {}, num_topics)
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(
            f"{path} cannot be read{f' at line {mark.line + 1}' if mark else ''}. Indent every name by "
            "the same number of spaces, and put quotes around a name that holds a colon."
        ) from None
    except ValueError as error:
        raise ValueError(f"In {path}, {error}") from None


class _TextLoader(yaml.BaseLoader):
    """Keeps names such as No and 2020 as text, and lets no repeated key replace an earlier one."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = Counter(str(key.value) for key, _ in node.value)
        if repeated := [key for key, times in keys.items() if times > 1]:
            raise ValueError(f"{listing(repeated)} is given twice. Keep one.")
        return super().construct_mapping(node, deep)


def _checked(content: Any, num_topics: int) -> Edits:
    if not isinstance(content, dict) or content.keys() - _SHAPES.keys():
        raise ValueError("the only entries can be `names`, `merge` and `hide`, with each name indented.")
    names, merge, hide = (content.get(key) or shape() for key, shape in _SHAPES.items())
    if not isinstance(names, dict) or not all(isinstance(name, str) for name in names.values()):
        raise ValueError("`names` must have lines such as `3: Tariffs`.")
    if not isinstance(merge, list) or not isinstance(hide, list):
        raise ValueError("`merge` and `hide` must be lists, such as [[0, 1]] and [3].")
    if not any(isinstance(topics, list) for topics in merge):
        merge = [merge] if merge else []
    if not all(isinstance(topics, list) and len(topics) > 1 for topics in merge):
        raise ValueError("each list in `merge` needs two topics or more, as in [[0, 1], [4, 2, 7]].")

    def number(text: object) -> int:
        digits = str(text).removeprefix("topic_")
        if not digits.isdecimal() or int(digits) >= num_topics:
            raise ValueError(
                f"{listing([text])} is not a topic. The topics are numbered 0 to {num_topics - 1}."
            )
        return int(digits)

    edits = Edits(
        {number(topic): name.strip() for topic, name in names.items() if name.strip()},
        [[number(topic) for topic in topics] for topics in merge],
        [number(topic) for topic in hide],
    )
    if twice := [topic for topic, times in Counter(sum(edits.merge, [])).items() if times > 1]:  # noqa: RUF017
        raise ValueError(f"topic {twice[0]} is merged twice. Put it in one list.")
    remaining = edits.members(num_topics).keys()
    if gone := sorted({*edits.names, *edits.hide} - remaining):
        raise ValueError(
            f"topic {gone[0]} is merged into another. Name or hide the first number of its list."
        )
    if remaining <= set(edits.hide):
        raise ValueError("every topic is hidden. Leave one in.")
    return edits
