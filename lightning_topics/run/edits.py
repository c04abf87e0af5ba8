"""What a user changes in a run's topics, without fitting again."""

from dataclasses import dataclass, field


@dataclass
class Suggestion:
    """What a language model wrote about a topic or a family."""

    name: str
    sentence: str = ""
    model: str = ""


@dataclass
class Edits:
    names: dict[int, str] = field(default_factory=dict)
    merge: list[list[int]] = field(default_factory=list)
    hide: list[int] = field(default_factory=list)
    families: dict[int, str] = field(default_factory=dict)  # their names
    # These serve only where no person has given a name.
    suggested: dict[int, Suggestion] = field(default_factory=dict)
    suggested_families: dict[int, Suggestion] = field(default_factory=dict)

    def members(self, num_topics: int) -> dict[int, list[int]]:
        """For each topic that remains, the model's topics that it is made of."""
        merged = {topics[0]: topics for topics in self.merge}
        absorbed = {topic for topics in self.merge for topic in topics[1:]}
        return {topic: merged.get(topic, [topic]) for topic in range(num_topics) if topic not in absorbed}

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
