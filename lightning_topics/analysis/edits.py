"""What a user changes in a run's topics, without fitting again."""

from dataclasses import dataclass, field


@dataclass
class Edits:
    names: dict[int, str] = field(default_factory=dict)
    merge: list[list[int]] = field(default_factory=list)
    hide: list[int] = field(default_factory=list)
    families: dict[int, str] = field(default_factory=dict)  # their names

    def members(self, num_topics: int) -> dict[int, list[int]]:
        """For each topic that remains, the model's topics that it is made of."""
        merged = {topics[0]: topics for topics in self.merge}
        absorbed = {topic for topics in self.merge for topic in topics[1:]}
        return {topic: merged.get(topic, [topic]) for topic in range(num_topics) if topic not in absorbed}
