"""What each topic holds, once the edits have split, added, moved and merged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lightning_topics.analysis.shaping.points import Scales
from lightning_topics.run.lessons import DetachedRule, Lesson, learn_addition, learn_split
from lightning_topics.run.parts import Tags
from lightning_topics.run.passages import RunPassages, points_of
from lightning_topics.run.placement import Placement
from lightning_topics.run.steps import Add, Move, Split, Step, known_as, topics_used
from lightning_topics.run.steps_file import step_line

_RESHAPED = 0.1  # a topic that has gained or lost this part of its passages gets its words from those it has


class Placer(NamedTuple):
    """Applies the edits to rows that the run lacks, which no move reaches. It holds none of its texts."""

    numbers: list[int]
    rules: list[tuple[Step, DetachedRule]]
    scales: Scales | None  # only where there are rules
    merges: Sequence[Sequence[int]]

    def __call__(self, tags: Tags, answered: np.ndarray) -> Placement:
        """A row that is not `answered` gets no topic."""
        placement = Placement(tags, self.numbers)
        if self.scales:
            points = points_of(tags, self.scales)
            for step, rule in self.rules:
                placement = _by_sides(step, rule.sides(points), placement, answered)
        return replace(placement, merges=self.merges)


@dataclass(frozen=True)
class Contents:
    passages: RunPassages
    placement: Placement  # of the run's own rows
    steps: list[tuple[Step, Lesson | None]]

    @classmethod
    def of(cls, passages: RunPassages) -> "Contents":
        """As the model left them."""
        return cls(passages, Placement(passages.run.tags, passages.run.numbers), [])

    def after(
        self, steps: Sequence[Step], merges: Sequence[Sequence[int]], known: dict[str, Any]
    ) -> "Contents":
        """`known` holds stored lessons. The work is kept for as many steps as these contents have had."""
        had = [step for step, _ in self.steps]
        if had == list(steps) and list(merges) == list(self.placement.merges):
            return self
        done = self if had == list(steps[: len(had)]) else self.of(self.passages)
        placement, applied = replace(done.placement, merges=()), list(done.steps)
        for step in steps[len(applied) :]:
            lesson = None
            if not isinstance(step, Move):
                lesson = (
                    Lesson.stored(stored)
                    if (stored := known.get(step_line(step)))
                    else self._learned(step, placement)
                )
            placement = self._applied(step, lesson, placement)
            applied.append((step, lesson))
        return Contents(self.passages, replace(placement, merges=merges), applied)

    def placer(self) -> Placer:
        own = self.passages
        rules = [(step, DetachedRule.of(lesson.rule, own.points)) for step, lesson in self.steps if lesson]
        return Placer(own.run.numbers, rules, own.scales if rules else None, self.placement.merges)

    @property
    def lessons(self) -> dict[str, Any]:
        """As a run stores them."""
        return {
            step_line(step): lesson._asdict()
            | {"known_as": known_as(step), "topics": topics_used(step), "new": step.new}
            for step, lesson in self.steps
            if lesson
        }

    @property
    def members(self) -> dict[int, list[int]]:
        return self.placement.members

    @cached_property
    def heirs(self) -> dict[int, int]:
        """Every topic → the one that it is now a part of."""
        return {own: topic for topic, members in self.members.items() for own in members}

    @cached_property
    def sources(self) -> dict[int, int]:
        """Every topic → the model's column that it is, or that it mostly came from."""
        sources = {number: column for column, number in enumerate(self.passages.run.numbers)}
        for step, lesson in self.steps:
            sources |= dict.fromkeys(step.new, sources.get(lesson.parent, 0)) if lesson else {}
        return sources

    @cached_property
    def labels(self) -> dict[int, str]:
        """Every topic's automatic name."""
        labels = dict(zip(self.passages.run.numbers, self.passages.run.topics.labels, strict=True))
        for step, lesson in self.steps:
            if isinstance(step, Split) and lesson:
                for topic, label in zip([step.topics[0], *step.new], lesson.labels, strict=True):
                    taken = {name for other, name in labels.items() if other != topic}
                    labels[topic] = label if label and label not in taken else f"{label or 'Topic'} ({topic})"
            elif isinstance(step, Add):
                labels[step.new[0]] = step.name
        return labels

    @cached_property
    def reshaped(self) -> list[int]:
        """The topics, before merges, for which the model's words and tests no longer speak."""
        run = self.passages.run
        if not self.steps or run.tags.counts is None:
            return []
        before, after = self.of(self.passages)._unmerged, self._unmerged
        split = {one for step, _ in self.steps if isinstance(step, Split) for one in step.topics}
        return [
            topic
            for topic in self.placement.numbers
            if topic in split
            or topic not in run.numbers
            or ((before == topic) != (after == topic)).sum() > _RESHAPED * (before == topic).sum()
        ]

    @cached_property
    def sizes(self) -> np.ndarray:
        """(`placement.numbers`,) mean shares of the rows that each came with. As weights, none is quite 0."""
        run, numbers = self.passages.run, self.placement.numbers
        waves = [run.topic_waves[self.sources[topic]] for topic in numbers]
        means = {
            wave: self.placement.tags.shares[self.passages.used & (run.waves == wave)].mean(0)
            for wave in set(waves)
        }
        return np.array([means[wave][column] for column, wave in enumerate(waves)]) + 1e-12

    @cached_property
    def word_use(self) -> tuple[np.ndarray, np.ndarray]:
        """(`placement.numbers`, words) probabilities and relevance."""
        stored, sources = self.passages.run.topics, [self.sources[topic] for topic in self.placement.numbers]
        if not self.reshaped:
            return stored.topic_word, stored.word_scores
        filled = [topic for topic in self.reshaped if topic in self._unmerged]
        tables = stored.topic_word[sources], stored.word_scores[sources]
        renewed = self.passages.word_use(1.0 * np.equal.outer(self._unmerged, filled))
        for table, own in zip(tables, renewed, strict=True):
            table[self.placement.columns(filled)] = own
        return tables

    @cached_property
    def word_scores(self) -> dict[int, np.ndarray]:
        """(words,) relevance. A merged topic's is its members', weighted by their sizes."""
        columns = {topic: self.placement.columns(own) for topic, own in self.members.items()}
        return {
            topic: np.average(self.word_use[1][own], 0, self.sizes[own]) for topic, own in columns.items()
        }

    @cached_property
    def absent(self) -> list[int]:
        """The entries of the codebook that the texts do not discuss. They have no words."""
        absent = self.passages.run.codebook.absent
        return [
            topic for topic in absent if self.members.get(topic) == [topic] and topic not in self.reshaped
        ]

    @cached_property
    def top_words(self) -> dict[int, list[str]]:
        words = self.passages.run.words
        return {
            topic: [] if topic in self.absent else words.leading(own)
            for topic, own in self.word_scores.items()
        }

    @cached_property
    def _unmerged(self) -> np.ndarray:
        """The main topic of each passage that counts, before merges."""
        return replace(self.placement, merges=()).passages.main[self.passages.counted]

    def _learned(self, step: Split | Add, placement: Placement) -> Lesson:
        if isinstance(step, Split):
            return learn_split(step, self.passages, placement)
        return learn_addition(step, self.passages, placement)

    def _applied(self, step: Step, lesson: Lesson | None, placement: Placement) -> Placement:
        if lesson:
            return _by_sides(
                step,
                lesson.sides(self.passages),
                placement,
                ~self.passages.run.documents["placeholder"].to_numpy(),
            )
        assert isinstance(step, Move)
        first = self.passages.used & (self.passages.run.waves == 0)
        return placement.moved(self.passages.all_at(step.rows), step.to, placement.tags.shares[first].mean(0))


def _by_sides(step: Step, sides: np.ndarray, placement: Placement, answered: np.ndarray) -> Placement:
    if isinstance(step, Split):
        return placement.divided(step.topics, sides, step.new)
    return placement.with_topics(step.new).moved(
        np.flatnonzero(sides * placement.tags.counted(answered)), step.new[0]
    )
