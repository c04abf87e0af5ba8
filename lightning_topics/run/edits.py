"""What a user changes in a run's topics without fitting again, and the rules that such changes obey."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from lightning_topics.errors import InputError
from lightning_topics.run.parts import Run


@dataclass(frozen=True)
class Suggestion:
    """What a language model wrote about a topic or a family."""

    name: str
    sentence: str = ""
    model: str = ""


@dataclass(frozen=True)
class Edits:
    """`assign` turns these into what the tables show. The methods return changed copies."""

    names: dict[int, str] = field(default_factory=dict)
    merge: list[list[int]] = field(default_factory=list)
    hide: list[int] = field(default_factory=list)
    families: dict[int, str] = field(default_factory=dict)  # their names
    # These serve only where no person has given a name.
    suggested: dict[int, Suggestion] = field(default_factory=dict)
    suggested_families: dict[int, Suggestion] = field(default_factory=dict)

    def renamed(self, names: Mapping[int, str]) -> Self:
        """An empty name takes a topic's name away."""
        return replace(self, names={topic: name for topic, name in {**self.names, **names}.items() if name})

    def merged(self, topics: Sequence[int]) -> Self:
        """A topic that is already merged brings the others of its list along."""
        if len(set(topics)) < 2:
            raise InputError("A merge needs two topics or more, as in merge(3, 7).")
        lists = {own: merged for merged in self.merge for own in merged}
        joined = list(dict.fromkeys(own for topic in topics for own in lists.get(topic, [topic])))
        merge = sorted([*(merged for merged in self.merge if merged[0] not in joined), joined])
        return replace(self, merge=merge, hide=[topic for topic in self.hide if topic not in joined[1:]])

    def hiding(self, topics: Iterable[int]) -> Self:
        return replace(self, hide=list(dict.fromkeys([*self.hide, *topics])))

    def members(self, num_topics: int) -> dict[int, list[int]]:
        """For each topic that remains, those that were merged into it, itself first."""
        merged = {topics[0]: topics for topics in self.merge}
        absorbed = {topic for topics in self.merge for topic in topics[1:]}
        return {topic: merged.get(topic, [topic]) for topic in range(num_topics) if topic not in absorbed}

    def checked(self, run: Run) -> Self:
        """Refuse edits that this run cannot have, whether they come from a file or from Python."""
        merged = [topic for topics in self.merge for topic in topics]
        _refuse_unknown([*self.names, *merged, *self.hide, *self.suggested], "topic", run.num_topics)
        _refuse_unknown([*self.families, *self.suggested_families], "family", len(set(run.topics.families)))
        if twice := [topic for topic, times in Counter(merged).items() if times > 1]:
            raise InputError(f"Topic {twice[0]} is merged twice. Put it in one list.")
        remaining = self.members(run.num_topics).keys()
        if gone := sorted(self.hide - remaining):
            raise InputError(f"Topic {gone[0]} is merged into another. Hide the first number of its list.")
        if remaining <= set(self.hide):
            raise InputError("That would hide every topic. Leave one in.")
        return self

    def summary(self) -> list[str]:
        """A line for each kind of edit, or one that says there is none."""
        kinds = {
            "Named topics": [f"{topic} ({name})" for topic, name in sorted(self.names.items())],
            "Named families": [f"{family} ({name})" for family, name in sorted(self.families.items())],
            "Merged": [" + ".join(map(str, topics)) for topics in self.merge],
            "Hidden": [str(topic) for topic in self.hide],
            "Topics with model-written names": list(map(str, sorted(self.suggested.keys() - self.names))),
            "Families with model-written names": list(
                map(str, sorted(self.suggested_families.keys() - self.families))
            ),
        }
        lines = [f"{kind}: {', '.join(items)}." for kind, items in kinds.items() if items]
        return lines or ["No edits: edits.yaml names, merges and hides nothing."]


def _refuse_unknown(numbers: Iterable[int], kind: str, count: int) -> None:
    if unknown := [number for number in numbers if not 0 <= number < count]:
        held = f"They are numbered 0 to {count - 1}." if count else "This run has none."
        raise InputError(f"{unknown[0]} is not a {kind}. {held}")
