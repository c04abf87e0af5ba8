"""The assignment: which passage belongs to which topic, under which name and in which family.

`assign` makes it from the model's tags and the edits. Every table, the page and `apply` read it, and none of
them reads the edits. It has two halves, so that a new name leaves every figure as it was computed.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lightning_topics.analysis.family_names import family_words
from lightning_topics.analysis.names.labels import first_term, joint_name, plain_name
from lightning_topics.errors import InputError
from lightning_topics.run.contents import Contents
from lightning_topics.run.edits import Edits, Suggestion
from lightning_topics.run.parts import Run
from lightning_topics.run.passages import RunPassages
from lightning_topics.run.steps import Add


class Family(NamedTuple):
    name: str
    words: list[str]  # that its topics share and others lack
    topics: list[int]
    given: bool  # whether a person named it
    written: Suggestion | None


@dataclass(frozen=True)
class Naming:
    """How the topics that remain are shown."""

    names: dict[int, str]  # a person's, or else a language model's, or else the automatic one
    given: dict[int, str]  # those that a person gave, in the codebook or in the edits
    written: dict[int, Suggestion]
    hidden: list[int]
    families: dict[int, Family]
    grouped: list[int]  # the families that a person put together

    @cached_property
    def shown_families(self) -> dict[int, list[int]]:
        """The topics that a report shows of each. A lone topic is no family, unless a person named it."""
        shown = {number: sorted(set(own.topics) - set(self.hidden)) for number, own in self.families.items()}
        return {number: own for number, own in shown.items() if len(own) + self.families[number].given > 1}

    @cached_property
    def family_of(self) -> dict[int, int]:
        return {topic: number for number, family in self.families.items() for topic in family.topics}

    def short_name(self, topic: int) -> str:
        """A name that was given or written is kept whole."""
        return self.names[topic] if topic in self.given | self.written else first_term(self.names[topic])


class Assignment(NamedTuple):
    contents: Contents
    naming: Naming


def assign(run: Run, edits: Edits, used: np.ndarray, earlier: Assignment | None = None) -> Assignment:
    """From `checked` edits. `used` tells which rows count. Whatever still holds of `earlier` is kept."""
    start = earlier.contents if earlier else Contents.of(RunPassages(run, used))
    contents = start.after(edits.shape, edits.merge, run.shaping.lessons)
    naming = _naming(run, edits, contents)
    allowed = earlier.naming.names if earlier else {} if run.ways.distinct_names else naming.names
    for topic, name in naming.given.items():
        twins = [
            other
            for other, own in naming.names.items()
            if other != topic and own.casefold() == name.casefold()
        ]
        if twins and allowed.get(topic) != name:
            raise InputError(
                f"Topics {twins[0]} and {topic} cannot both be called {name!r}. Merge "
                "them, or give one another name."
            )
    return Assignment(contents, naming)


def _naming(run: Run, edits: Edits, contents: Contents) -> Naming:
    typed = {step.new[0]: step.name for step in edits.shape if isinstance(step, Add)} | edits.names
    own, given, names = dict(enumerate(run.codebook.names)) | typed, {}, {}
    for topic, members in contents.members.items():
        # A name outlasts its topic's merging.
        if name := own.get(topic) or next(filter(None, map(typed.get, members)), None):
            given[topic] = name
        elif topic in edits.suggested:
            name = edits.suggested[topic].name
        names[topic] = name or (
            plain_name(contents.top_words[topic]) if members[1:] else contents.labels[topic]
        )
    first = len(set(run.topics.families))
    grouped = list(range(first, first + len(edits.group)))
    return Naming(
        names, given, edits.suggested, edits.hide, _families(run, edits, contents, grouped), grouped
    )


def _families(run: Run, edits: Edits, contents: Contents, grouped: list[int]) -> dict[int, Family]:
    """A merged topic is in its first member's family, and a new one in that of the topic it came from."""
    if not run.topics.families:
        return {}
    stored = {topic: run.topics.families[column] for topic, column in contents.sources.items()}
    chosen = {
        contents.heirs[topic]: number
        for number, own in zip(grouped, edits.group.values(), strict=True)
        for topic in own
    }
    homes, numbers = stored | chosen, contents.placement.numbers
    heirs = [contents.heirs[topic] for topic in numbers]
    sizes = contents.sizes * [heir not in edits.hide for heir in heirs]
    shared = family_words(contents.word_use[0], sizes, [homes[heir] for heir in heirs], run.words.vocabulary)
    if run.ways.families_by_members:
        names = _by_members(run, contents, gone={*edits.hide, *chosen})
    else:
        # A stored name may speak of a topic that was since hidden, merged away or put in another family.
        moved = [topic for topic, heir in contents.heirs.items() if stored[topic] != homes[heir]]
        changed = {stored[topic] for topic in [*edits.hide, *moved]}
        names = {family: plain_name(words) for family, words in shared.items()}
        names |= {
            family: name for family, name in enumerate(run.topics.family_labels) if family not in changed
        }
    given, families = edits.families | dict(zip(grouped, edits.group, strict=True)), {}
    for family, words in shared.items():
        written = edits.suggested_families.get(family)
        name = written.name if written else names.get(family) or f"Family {family}"
        topics = [topic for topic in contents.members if homes[topic] == family]
        families[family] = Family(given.get(family, name), words, topics, family in given, written)
    return families


def _by_members(run: Run, contents: Contents, gone: set[int]) -> dict[int, str]:
    """Each family's name, from its topics' names and sizes as they were fitted, so that no edit renames it.
    Only a topic that is `gone`, being hidden or in a person's family, drops out of the name."""
    entries, parts = run.codebook.names, defaultdict[int, list[str]](list)
    for column in np.argsort(-run.tags.shares[run.waves == 0].sum(0), kind="stable"):
        pieces = [topic for topic, source in contents.sources.items() if source == column]
        left = [topic for topic in pieces if contents.heirs[topic] not in gone]
        whole = entries[column] if column < len(entries) else first_term(run.topics.labels[column])
        own = [whole] if left == pieces else [first_term(contents.labels[topic]) for topic in left]
        parts[run.topics.families[column]] += own
    return {family: joint_name(own) for family, own in parts.items()}
