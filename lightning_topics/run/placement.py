"""Which passage and which text belongs to which topic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from lightning_topics.run.parts import Tags
from lightning_topics.text.passages.by_length import document_proportions

NO_TOPIC = -1


class Placed(NamedTuple):
    """Texts, or else passages."""

    numbers: list[int]  # of the columns of `unmerged`
    unmerged: np.ndarray
    topics: list[int]  # of the columns of `shares`
    shares: np.ndarray
    main: np.ndarray  # the largest topic, or NO_TOPIC where none fits

    @property
    def main_or_blank(self) -> pd.Series:
        return pd.Series(self.main, dtype="Int64").mask(self.main == NO_TOPIC)


@dataclass(frozen=True)
class Placement:
    """For the run's own rows or for new ones, whether or not they count in the figures."""

    tags: Tags  # the model's, as the splits, additions and moves so far have left them
    numbers: list[int]  # the topic of each of its columns
    merges: Sequence[Sequence[int]] = ()
    parents: Mapping[int, int] = field(default_factory=dict)  # a part of a split → the topic that was split

    @classmethod
    def of_shares(cls, shares: np.ndarray, placed: np.ndarray, like: "Placement") -> "Placement":
        """Of texts of which nothing else is known."""
        passages = pd.DataFrame({"document": range(len(shares)), "placed": placed})
        return replace(like, tags=Tags(shares, passages, shares, np.zeros(shares.shape, bool)))

    @cached_property
    def members(self) -> dict[int, list[int]]:
        """Each topic that remains → those that were merged into it, itself first."""
        merged = {topics[0]: list(topics) for topics in self.merges}
        absorbed = {topic for topics in self.merges for topic in topics[1:]}
        return {topic: merged.get(topic, [topic]) for topic in sorted(self.numbers) if topic not in absorbed}

    @cached_property
    def passages(self) -> Placed:
        return self._placed(self.tags.passage_shares, self.tags.passages["placed"].to_numpy())

    @cached_property
    def texts(self) -> Placed:
        return self._placed(self.tags.shares, self.tags.placed)

    @cached_property
    def mentions(self) -> np.ndarray:
        """(texts, topics that remain) whether a text raises a topic."""
        return (self._merged(self.tags.mentions) > 0) & self.tags.placed[:, None]

    @cached_property
    def raised(self) -> np.ndarray:
        """(passages, `numbers`): the passages by which the texts raise their topics."""
        tags, owners = self.tags, self.tags.passages["document"].to_numpy()
        shares = tags.passage_shares * tags.passages["placed"].to_numpy()[:, None]
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))
        leads = (shares == shares.max(1, keepdims=True)) & (shares > 0)
        # A topic that leads none of a text's passages is raised by the one that has most of it.
        minor = (tags.mentions & ~np.logical_or.reduceat(leads, firsts))[owners]
        return tags.mentions[owners] & (
            leads | minor & (shares == np.maximum.reduceat(shares, firsts)[owners])
        )

    @cached_property
    def raising(self) -> np.ndarray:
        """As `raised`, for the topics that remain."""
        return self._merged(self.raised) > 0

    def columns(self, topics: Sequence[int]) -> list[int]:
        return [self.numbers.index(topic) for topic in topics]

    def with_topics(self, new: Sequence[int]) -> Self:
        """With more topics, which are empty."""
        names = ("shares", "passage_shares", "mentions")
        wider: Any = {name: np.pad(getattr(self.tags, name), ((0, 0), (0, len(new)))) for name in names}
        return replace(self, tags=replace(self.tags, **wider), numbers=[*self.numbers, *new])

    def divided(self, topics: Sequence[int], sides: np.ndarray, new: Sequence[int]) -> Self:
        """Each passage's share of `topics` stays there if its side is 0, or else goes to one of the `new`."""
        wider = self.with_topics(new)
        tags, raised, old, parts = wider.tags, wider.raised.copy(), self.columns(topics), wider.columns(new)
        for values in tags.passage_shares, raised:
            values[:, parts] = values[:, old].sum(1)[:, None] * (sides[:, None] == 1 + np.arange(len(new)))
            values[np.ix_(sides > 0, np.array(old))] = 0
        _summed_up(tags, raised, np.ones(len(sides), bool), np.array(old + parts))
        root = self.parents.get(topics[0], topics[0])
        return replace(wider, parents={**self.parents, **dict.fromkeys(new, root)})

    def moved(self, passages: np.ndarray, topic: int | None, usual: np.ndarray | None = None) -> Self:
        """These passages become wholly the topic's. With no topic, they get the `usual` shares."""
        tags, raised = self.with_topics([]).tags, self.raised.copy()
        raised[passages] = np.equal(self.numbers, NO_TOPIC if topic is None else topic)
        tags.passage_shares[passages] = usual if topic is None else raised[passages]
        placed, owners = tags.passages["placed"].to_numpy(copy=True), tags.passages["document"].to_numpy()
        placed[passages] = topic is not None
        tags.passages = tags.passages.assign(placed=placed)
        _summed_up(tags, raised, np.isin(owners, owners[passages]), np.arange(len(self.numbers)))
        return replace(self, tags=tags)

    def _placed(self, unmerged: np.ndarray, placed: np.ndarray) -> Placed:
        topics, shares = list(self.members), self._merged(unmerged)
        # In the precision of documents.csv, so that its rows give the same topics when they are read back.
        ranked = shares if shares.dtype == np.float32 else self._merged(unmerged.astype("f4"))
        if self.parents:  # a text that was mainly on a split topic stays with one of the parts
            roots = [
                self.parents.get(topic, topic) if len(own) == 1 else topic
                for topic, own in self.members.items()
            ]
            kin = np.equal.outer(roots, roots)
            ranked = np.where(kin[(ranked @ kin).argmax(1)], ranked, -1)
        main = np.where(placed, np.array(topics)[ranked.argmax(1)], NO_TOPIC)
        return Placed(self.numbers, unmerged, topics, shares, main)

    def _merged(self, values: np.ndarray) -> np.ndarray:
        if list(self.members) == self.numbers:
            return values
        return np.column_stack([values[:, self.columns(own)].sum(1) for own in self.members.values()])


def _summed_up(tags: Tags, raised: np.ndarray, chosen: np.ndarray, columns: np.ndarray) -> None:
    """Renew these columns of the texts' shares and mentions, from all the `chosen` passages of some texts."""
    if chosen.any():
        texts, firsts, owners = np.unique(
            tags.passages["document"][chosen], return_index=True, return_inverse=True
        )
        words, cells = tags.passages["known_words"].to_numpy()[chosen], np.ix_(chosen, columns)
        tags.shares[np.ix_(texts, columns)] = document_proportions(owners, words, tags.passage_shares[cells])
        tags.mentions[np.ix_(texts, columns)] = np.logical_or.reduceat(raised[cells], firsts)
