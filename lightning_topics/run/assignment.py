"""The assignment: which passage belongs to which topic, under which name and in which family.

`assign` makes it from the model's tags and the edits. Every table, the page and `apply` read it, and none of
them reads the edits. It has two halves, so that a new name leaves every figure as it was computed.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lightning_topics.analysis.family_names import family_words
from lightning_topics.analysis.names.labels import plain_name
from lightning_topics.analysis.stats.stability import leading_words
from lightning_topics.run.edits import Edits, Suggestion
from lightning_topics.run.parts import Run, Tags
from lightning_topics.run.placement import Placement


@dataclass(frozen=True)
class Contents:
    """What each topic holds."""

    members: dict[int, list[int]]  # each topic that remains → those that were merged into it, itself first
    placement: Placement  # of the run's own rows
    sizes: np.ndarray  # (topics before merges,) mean shares, as weights for their words
    word_scores: dict[int, np.ndarray]  # (words,) relevance
    top_words: dict[int, list[str]]
    absent: list[int]  # entries of the codebook that the texts do not discuss. They have no words

    @cached_property
    def heirs(self) -> dict[int, int]:
        """Every topic → the one that it is now a part of."""
        return {own: topic for topic, members in self.members.items() for own in members}

    def place(self, tags: Tags) -> Placement:
        """Of rows that the run does not hold."""
        return Placement(tags, self.members)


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

    @cached_property
    def family_of(self) -> dict[int, int]:
        return {topic: number for number, family in self.families.items() for topic in family.topics}


class Assignment(NamedTuple):
    contents: Contents
    naming: Naming


def assign(run: Run, edits: Edits, used: np.ndarray, earlier: Assignment | None = None) -> Assignment:
    """`used` tells which rows count. The contents of an `earlier` assignment are kept if they still hold."""
    members = edits.checked(run).members(run.num_topics)
    same = earlier is not None and earlier.contents.members == members
    contents = earlier.contents if earlier and same else _contents(run, members, used)
    return Assignment(contents, _naming(run, edits, contents))


def _contents(run: Run, members: dict[int, list[int]], used: np.ndarray) -> Contents:
    sizes = _sizes(run, used)
    scores = {topic: np.average(run.topics.word_scores[own], 0, sizes[own]) for topic, own in members.items()}
    absent = [topic for topic in run.codebook.absent if members.get(topic) == [topic]]
    words = {
        topic: [] if topic in absent else leading_words(own, run.words.vocabulary)
        for topic, own in scores.items()
    }
    return Contents(members, Placement(run.tags, members), sizes, scores, words, absent)


def _sizes(run: Run, used: np.ndarray) -> np.ndarray:
    """Each topic's mean share of the rows that it came with. None is quite 0, since they serve as weights."""
    own = run.topics.waves or [0] * run.num_topics
    means = {wave: run.tags.shares[used & (run.waves == wave)].mean(0) for wave in set(own)}
    return np.array([means[wave][topic] for topic, wave in enumerate(own)]) + 1e-12


def _naming(run: Run, edits: Edits, contents: Contents) -> Naming:
    own, given, names = dict(enumerate(run.codebook.names)) | edits.names, {}, {}
    for topic, members in contents.members.items():
        # A name outlasts its topic's merging.
        if name := own.get(topic) or next(filter(None, map(edits.names.get, members)), None):
            given[topic] = name
        elif topic in edits.suggested:
            name = edits.suggested[topic].name
        names[topic] = name or (
            plain_name(contents.top_words[topic]) if members[1:] else run.topics.labels[topic]
        )
    return Naming(names, given, edits.suggested, edits.hide, _families(run, edits, contents))


def _families(run: Run, edits: Edits, contents: Contents) -> dict[int, Family]:
    """A merged topic is in its first member's family."""
    if not (stored := run.topics.families):
        return {}
    heirs, labels = [contents.heirs[topic] for topic in range(run.num_topics)], run.topics.family_labels
    sizes = contents.sizes * [heir not in edits.hide for heir in heirs]
    shared = family_words(
        run.topics.topic_word, sizes, [stored[heir] for heir in heirs], run.words.vocabulary
    )
    # A stored name may speak of a topic that was since hidden or merged away.
    moved = [topic for topic, heir in enumerate(heirs) if stored[topic] != stored[heir]]
    changed, families = {stored[topic] for topic in [*edits.hide, *moved]}, {}
    for family, words in shared.items():
        written = edits.suggested_families.get(family)
        name = labels[family] if labels and family not in changed else plain_name(words) or f"Family {family}"
        name = edits.families.get(family) or (written.name if written else name)
        topics = [topic for topic in contents.members if stored[topic] == family]
        families[family] = Family(name, words, topics, family in edits.families, written)
    return families
