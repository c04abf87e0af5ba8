"""What a user changes in a run's topics without fitting again, and the rules that such changes obey."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import Self

from lightning_topics.errors import InputError
from lightning_topics.run.parts import Run
from lightning_topics.run.settings import MAX_TOPICS
from lightning_topics.run.steps import Add, Places, Split, Step, known_as, topics_made, topics_used
from lightning_topics.tables.columns import listing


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
    shape: list[Step] = field(default_factory=list)
    group: dict[str, list[int]] = field(default_factory=dict)  # a person's own families, by name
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

    def unmerged(self, topic: int) -> Self:
        """Part the merge that holds this topic."""
        return replace(self, merge=[topics for topics in self.merge if topic not in topics])

    def unhiding(self, topics: Sequence[int]) -> Self:
        return replace(self, hide=[topic for topic in self.hide if topic not in topics])

    def grouped(self, name: str, topics: Sequence[int]) -> Self:
        """With no topics, the family of that name is given up."""
        return replace(
            self, group={own: list(some) for own, some in {**self.group, name: topics}.items() if some}
        )

    def shaped(self, step: Step) -> Self:
        return replace(self, shape=[*self.shape, step])

    def answered(self, topic: int, yes: Places, no: Places) -> Self:
        """With more answers on an added topic's candidates. A later answer replaces an earlier one."""
        if both := set(yes) & set(no):
            raise InputError(f"Row {min(both)} is both a yes and a no.")
        for place, step in enumerate(self.shape):
            if isinstance(step, Add) and step.new == (topic,):
                yes = tuple(dict.fromkeys([*(one for one in step.yes if one not in no), *yes]))
                no = tuple(dict.fromkeys([*(one for one in step.no if one not in yes), *no]))
                step = replace(step, yes=yes, no=no)
                return replace(self, shape=[*self.shape[:place], step, *self.shape[place + 1 :]])
        raise InputError(f"Topic {topic} was not added by hand, so it takes no answers.")

    def without(self, topic: int) -> Self:
        """Undo the split or addition that made this topic, and every edit that depends on it."""
        gone, shape = set[int](), []
        for step in self.shape:
            if topic in step.new or gone.intersection(topics_used(step)):
                gone.update(step.new)
            else:
                shape.append(step)
        if not gone:
            raise InputError(f"Topic {topic} was neither split off nor added, so there is nothing to undo.")
        merge = [kept for topics in self.merge if len(kept := [one for one in topics if one not in gone]) > 1]
        group = {
            name: kept
            for name, own in self.group.items()
            if (kept := [one for one in own if one not in gone])
        }
        return replace(
            self.unhiding(list(gone)),
            names={one: name for one, name in self.names.items() if one not in gone},
            suggested={one: own for one, own in self.suggested.items() if one not in gone},
            shape=shape,
            merge=merge,
            group=group,
        )

    def checked(self, run: Run) -> Self:
        """With a number for each new topic. Edits from a file and from Python meet the same refusals."""
        merged = [topic for topics in self.merge for topic in topics]
        if twice := [topic for topic, times in Counter(merged).items() if times > 1]:
            raise InputError(f"Topic {twice[0]} is merged twice. Put it in one list.")
        shape, topics = self._numbered(run), list(run.numbers)
        for step in shape:
            _refuse_unknown(topics_used(step), "topic", topics, f"In {step}, ")
            self._check_step(step, topics)
            topics += step.new
        families = range(len(set(run.topics.families)))
        grouped = [one for own in self.group.values() for one in own]
        _refuse_unknown([*self.names, *merged, *self.hide, *self.suggested, *grouped], "topic", topics)
        _refuse_unknown([*self.families, *self.suggested_families], "family", families)
        heirs = {topic: own[0] for own in self.merge for topic in own}
        if gone := [topic for topic in self.hide if heirs.get(topic, topic) != topic]:
            raise InputError(f"Topic {gone[0]} is merged into another. Hide the first number of its list.")
        if {heirs.get(topic, topic) for topic in topics} <= set(self.hide):
            raise InputError("That would hide every topic. Leave one in.")
        if self.group and not families:
            raise InputError("This run is in the oldest format, which has no families. Run `explore` again.")
        homes: dict[int, str] = {}
        for name, topic in ((name, topic) for name, own in self.group.items() for topic in own):
            if (home := homes.setdefault(heirs.get(topic, topic), name)) != name:
                raise InputError(
                    f"Topic {topic} would be in two families, {home!r} and {name!r}. Keep it in one."
                )
        return replace(self, shape=shape)

    def _numbered(self, run: Run) -> list[Step]:
        """A step that was typed without numbers gets those that it had last time, or else unused ones.

        Those of a step that was deleted are passed over, so that what named them cannot reach another topic.
        """
        pinned = {topic for step in self.shape for topic in step.new}
        stored = [one for one in run.shaping.lessons.values() if pinned.isdisjoint(one["new"])]
        taken = [*run.numbers, *pinned, *(one for own in stored for one in own["new"])]
        free, shape = count(max(taken) + 1), []
        for step in self.shape:
            if topics_made(step) and not step.new:
                earlier = next((one for one in stored if one["known_as"] == known_as(step)), None)
                stored = [one for one in stored if one is not earlier]
                new = earlier["new"] if earlier else islice(free, min(topics_made(step), MAX_TOPICS))
                step = replace(step, new=tuple(new))
                if isinstance(step, Split):  # of the whole merge, as that stood when it was first applied
                    whole = next((own for own in self.merge if step.topics[0] in own), step.topics)
                    step = replace(step, topics=tuple(earlier["topics"] if earlier else whole))
            shape.append(step)
        return shape

    def _check_step(self, step: Step, topics: list[int]) -> None:
        if isinstance(step, Add) and not step.name:
            raise InputError("An added topic needs a name.")
        if isinstance(step, Split):
            if step.into < 2 or len(step.around) not in (0, step.into - 1, step.into) or not all(step.around):
                raise InputError(
                    f"In {step}, there must be two parts or more, and examples of none, or of each new one."
                )
            if step.topics[1:] and not any(set(step.topics) <= set(own) for own in self.merge):
                raise InputError(
                    f"Topics {listing(step.topics)} were split as one, so undo that before their merge."
                )
        if len(topics) + topics_made(step) > MAX_TOPICS:
            raise InputError(f"With {step} there would be over {MAX_TOPICS} topics, the limit of a report.")
        if len(set(step.new) - set(topics)) != topics_made(step):
            raise InputError(f"In {step}, `new` must be an unused number for each new topic. Leave it out.")

    def summary(self) -> list[str]:
        """A line for each kind of edit, or one that says there is none."""
        kinds = {
            "Named topics": [f"{topic} ({name})" for topic, name in sorted(self.names.items())],
            "Named families": [f"{family} ({name})" for family, name in sorted(self.families.items())],
            "Shaped": [
                str(step) + f" (new: {', '.join(map(str, step.new))})" * bool(step.new) for step in self.shape
            ],
            "Own families": [
                f"{name} ({', '.join(map(str, topics))})" for name, topics in self.group.items()
            ],
            "Merged": [" + ".join(map(str, topics)) for topics in self.merge],
            "Hidden": [str(topic) for topic in self.hide],
            "Topics with model-written names": list(map(str, sorted(self.suggested.keys() - self.names))),
            "Families with model-written names": list(
                map(str, sorted(self.suggested_families.keys() - self.families))
            ),
        }
        lines = [f"{kind}: {', '.join(items)}." for kind, items in kinds.items() if items]
        return lines or ["No edits: edits.yaml changes nothing."]


def _refuse_unknown(numbers: Iterable[int], kind: str, known: Sequence[int], where: str = "") -> None:
    if unknown := [number for number in numbers if number not in known]:
        held = f"They are numbered 0 to {max(known)}." if known else "This run has none."
        undone = " If a split or an added topic made it, remove what names it too." * (kind == "topic")
        raise InputError(f"{where}{unknown[0]} is not a {kind}. {held}{undone}")
