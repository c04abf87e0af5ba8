"""What is learned from a split or an added topic. A run stores it, so that it holds for later rows too."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import regex

from lightning_topics.analysis.names.labels import label_run
from lightning_topics.analysis.shaping.points import PassagePoints
from lightning_topics.analysis.shaping.rules import (
    Rule,
    example_rule,
    have_something_in_common,
    parting_rule,
    sampled,
)
from lightning_topics.errors import InputError
from lightning_topics.run.passages import RunPassages
from lightning_topics.run.placement import Placement
from lightning_topics.run.steps import Add, Places, Split
from lightning_topics.tables.columns import listing
from lightning_topics.text.words.keywords import is_description

_FEWEST = 3  # passages in each part of a split
_BY_KEYWORD, _BY_DESCRIPTION = 100, 15  # the most passages that serve as examples


class Lesson(NamedTuple):
    """Side 0 is the part that keeps the topic's number, or else all that an added topic does not take."""

    rule: Rule
    pinned: list[list[int]]  # for each side, the passages that a person put there
    labels: list[str]  # of a split's sides
    parent: int  # the topic that gave most, whose family the new ones join

    @classmethod
    def stored(cls, parts: Mapping[str, Any]) -> Self:
        return cls(Rule(*parts["rule"]), *(parts[name] for name in cls._fields[1:]))

    def sides(self, own: RunPassages) -> np.ndarray:
        """Of the run's own passages."""
        sides = _sides(own.scores(self.rule), own.points)
        for side, places in enumerate(self.pinned):
            sides[places] = side
        return sides


class DetachedRule(NamedTuple):
    """A rule with its own points of support, so that it needs no run."""

    rule: Rule
    support: PassagePoints

    @classmethod
    def of(cls, rule: Rule, own: PassagePoints) -> Self:
        support, weights = own.at(rule.support), np.array(rule.weights, np.float32)
        if not rule.sharpness:  # a linear rule needs only one point for each score
            support, weights = support.combined(weights.T), np.eye(weights.shape[1], dtype=np.float32)
        return cls(rule._replace(support=list(range(len(weights))), weights=weights.tolist()), support)

    def sides(self, points: PassagePoints) -> np.ndarray:
        return _sides(self.rule.scores(self.support, points), points)


def _sides(scores: np.ndarray, points: PassagePoints) -> np.ndarray:
    if scores.shape[1] > 1:
        return scores.argmax(1)
    sides = 1 * (scores[:, 0] > 0)
    sides[sides > 0] = points.at(sides > 0).squares() > 0
    return sides


def learn_split(step: Split, own: RunPassages, placement: Placement) -> Lesson:
    shares, columns = placement.tags.passage_shares, placement.columns(step.topics)
    inside = shares[:, columns].sum(1)
    leads = (inside >= np.delete(shares, columns, 1).max(1, initial=0)) & (placement.passages.main >= 0)
    members, topic = own.counted[leads[own.counted]], step.topics[0]
    if len(members) < _FEWEST * step.into:
        raise InputError(f"Topic {topic} has {len(members)} texts, which are too few for {step.into} parts.")
    pinned = [list[int]() for _ in range(step.into - len(step.around))] + [
        [_most_of(inside, own.at(place)) for place in places] for places in step.around
    ]
    if strays := [own.owners[one] + 1 for places in pinned for one in places if not leads[one]]:
        raise InputError(
            f"Row {strays[0]} is not in topic {topic}, so it is no example of a part. Move it there first."
        )
    if len({one for places in pinned for one in places}) < sum(len(set(places)) for places in pinned):
        raise InputError(f"One text is an example of two parts of topic {topic}. Keep it in one.")
    rule = parting_rule(own.points, members, step.into, pinned[step.into - len(step.around) :])
    lesson = Lesson(rule, pinned, [], topic)
    sides = np.eye(step.into)[lesson.sides(own)[own.counted]] * leads[own.counted, None]
    if sides.sum(0).min() < (1 if step.around else _FEWEST):
        raise InputError(f"The texts of topic {topic} are too much alike for {step.into} parts.")
    scores, rows = own.word_use(sides)[1], sides.any(1)
    labels = label_run(own.texts[members].tolist(), sides[rows], scores, own.run.words.vocabulary)
    return lesson._replace(
        labels=[label if scores[side].max() > 0 else "" for side, label in enumerate(labels)]
    )


def learn_addition(step: Add, own: RunPassages, placement: Placement) -> Lesson:
    points, no = own.points, own.all_at(step.no)
    worded = np.setdiff1d(_worded(step, own), no)
    named = _examples(step.rows, own, worded)
    if not len(worded) and not have_something_in_common(points, own.counted, named):
        raise InputError(
            f"The examples of {step.name!r}, rows {', '.join(map(str, step.rows))}, have no more in "
            "common than any other texts. Choose some that are more alike, or add keywords."
        )
    pinned = np.setdiff1d(np.r_[named, _examples(step.yes, own, np.r_[worded, named])], no)
    if not len(yes := np.union1d(pinned, worded)):
        raise InputError(f"No text is left as an example of {step.name!r}. Give some rows or other words.")
    topics = placement.passages.main
    rule = example_rule(points, topics, own.counted, yes, no, own.scores)
    lesson = Lesson(rule, [no.tolist(), pinned.tolist()], [], 0)
    givers = topics[(lesson.sides(own) > 0) & (topics >= 0)]
    return lesson._replace(parent=int(np.bincount(givers).argmax()) if len(givers) else placement.numbers[0])


def _examples(places: Places, own: RunPassages, known: np.ndarray) -> np.ndarray:
    """Of a text with several passages, the one that is most like the `known` ones and the other texts."""
    choices = [own.at(place) for place in places]
    if all(len(one) == 1 for one in choices) or (len(choices) == 1 and not len(known)):
        return own.all_at(places)
    chosen = []
    for number, one in enumerate(choices):
        others = [*choices[:number], *choices[number + 1 :]]
        likeness = sum(own.points.at(one).dot(own.points.at(other)).max(1) for other in others)
        if len(known):
            likeness += len(choices) * (
                np.isin(one, known) + own.points.at(one).dot(own.points.at(known)).mean(1)
            )
        chosen.append(one[np.argmax(likeness)])
    return np.unique(chosen)


def _worded(step: Add, own: RunPassages) -> np.ndarray:
    """The passages that hold a keyword, and those that hold the most telling words of a description."""
    keywords = [one for one in step.keywords if not is_description(one)]
    sentences = [step.description, *(one for one in step.keywords if is_description(one))]
    sentences += [] if step.rows or step.keywords or step.description else [step.name]
    found = sampled(np.unique(np.concatenate([np.zeros(0, int), *map(own.holding, keywords)])), _BY_KEYWORD)
    known = {word for entry in own.run.words.vocabulary for word in entry.casefold().split()}
    said, scores = " ".join(sentences).casefold(), np.zeros(len(own.owners))
    typed = {
        form for word in regex.findall(r"\w+", said) for form in (word, word.removesuffix("s"), f"{word}s")
    }
    words = known & typed or {word for word in known if not word.isascii() and word in said}  # no spaces
    for word in sorted(word for word in words if word.removesuffix("s") not in words - {word}):
        holders = own.holding(word)
        scores[holders] += np.log(len(own.counted) / max(len(holders), 1))
    best = np.argsort(-scores, kind="stable")[:_BY_DESCRIPTION]
    if not len(found := np.union1d(found, best[scores[best] > scores.max() / 2])) and not step.rows:
        raise InputError(
            f"No text holds the words of {listing(filter(None, keywords + sentences))}. Try others."
        )
    return found


def _most_of(shares: np.ndarray, places: np.ndarray) -> int:
    return int(places[shares[places].argmax()])
