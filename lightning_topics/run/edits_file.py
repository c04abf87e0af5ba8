"""The small file in which a user names, merges, hides and shapes topics."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.stability import RETURNS_AT, match_topics
from lightning_topics.errors import InputError
from lightning_topics.run import folder
from lightning_topics.run.edits import Edits, Suggestion
from lightning_topics.run.parts import Run
from lightning_topics.run.state import RunState
from lightning_topics.run.steps_file import EXAMPLES, as_list, read_steps, step_line, topic_number
from lightning_topics.run.typed_yaml import quoted, read_yaml
from lightning_topics.storage.files import written_whole

_SHAPES = {
    "names": dict,
    "merge": list,
    "hide": list,
    "families": dict,
    "shape": list,
    "group": dict,
    "model_written": dict,
}
_WRITTEN_NOTE = "# A language model wrote these. A name that you give above wins over its own.\n"
_WRITTEN_BLOCK = re.compile(rf"(?m)^(?:{re.escape(_WRITTEN_NOTE)})?model_written:.*\n(?:[ \t].*\n)*")
_TEMPLATE = """\
# Name, merge or hide topics here, then run `lightning-topics report` on this folder.

# To name a topic, remove the # before its number and write the name after the colon.
names:
{topics}

# For example [[0, 1], [4, 2, 7]]. Shares add up, under the first number of each list.
merge: []

# For example [3, 5]. A hidden topic leaves the page, and stays in the CSV files.
hide: []

# Families of topics are named in the same way.
families:
{families}

# To split a topic, add one or move texts, write lines like these. 41.2 is the second passage of row 41.
shape:
  # - {examples}

# Your own families, as in `Fit: [1, 7, 9]`.
group:
"""


def edits_template(
    words: Mapping[int, Sequence[str]], families: Mapping[int, str], offered: Mapping[int, str]
) -> str:
    """A file that changes nothing. It lists each topic's words, with the `offered` name where it has one."""
    lines = [
        f"  # {topic}: {json.dumps(offered[topic], ensure_ascii=False)}  # {', '.join(leading)}"
        if topic in offered
        else f"  # {topic}: {', '.join(leading)}"
        for topic, leading in words.items()
    ]
    return _TEMPLATE.format(
        topics="\n".join(lines),
        examples="\n  # - ".join(EXAMPLES),
        families="\n".join(f"  # {family}: {name}" for family, name in families.items()),
    )


def read_edits(path: Path, run: Run) -> Edits:
    """The file's edits, or none if there is no file."""
    if not path.exists():
        return Edits()
    content = read_yaml(path)
    try:
        return _parsed(content or {}).checked(run)
    except ValueError as error:
        raise InputError(f"In {path}: {error}") from None


def write_edits(path: Path, edits: Edits) -> None:
    """A file that `read_edits` gives back as these edits."""
    lines = [_TEMPLATE.partition("\n")[0], *(line for own in entry_lines(edits).values() for line in own)]
    _write(path, "\n".join(lines) + "\n" + _written_block(edits))


def entry_lines(edits: Edits) -> dict[str, list[str]]:
    """Each entry that is a person's, as the file has it."""

    def named(names: Mapping[int, str]) -> list[str]:
        return [f"  {number}: {quoted(name)}" for number, name in sorted(names.items())]

    return {
        "names": ["names:", *named(edits.names)],
        "merge": [f"merge: {[list(map(int, topics)) for topics in edits.merge]}"],
        "hide": [f"hide: {list(map(int, edits.hide))}"],
        "families": ["families:", *named(edits.families)],
        "shape": ["shape:", *(f"  - {step_line(step)}" for step in edits.shape)],
        "group": ["group:", *(f"  {quoted(name)}: {topics}" for name, topics in edits.group.items())],
    }


def write_suggestions(path: Path, edits: Edits, run: Run) -> None:
    """Replace the file's model-written part with that of `edits`. A person's lines and comments stay."""
    text = path.read_text("utf-8-sig").rstrip() + "\n" if path.exists() else ""
    _write(path, _WRITTEN_BLOCK.sub("", text).rstrip() + "\n\n" + _written_block(edits))
    with suppress(InputError):
        if read_edits(path, run) == edits:
            return
    write_edits(path, edits)  # the file was in a form that cannot be added to, such as JSON


def _written_block(edits: Edits) -> str:
    lines = []
    for key, suggestions in ("names", edits.suggested), ("families", edits.suggested_families):
        lines += [f"  {key}:\n"] * bool(suggestions)
        for number, one in sorted(suggestions.items()):
            parts = ", ".join(f"{part}: {quoted(text)}" for part, text in asdict(one).items())
            lines.append(f"    {number}: {{{parts}}}\n")
    return "".join([_WRITTEN_NOTE, "model_written:\n", *lines]) if lines else ""


def _write(path: Path, text: str) -> None:
    with written_whole(path) as draft:
        draft.write_text(text, "utf-8")


class EarlierEdits:
    """What a new run needs to know of the edits of the one that it replaces."""

    def __init__(self, earlier: RunState, path: Path) -> None:
        run, leading = earlier.run, earlier.contents.top_words
        self.written = {line.strip() for line in _template_of(earlier, {}).splitlines()}
        self.written |= {f"# {topic}: {' '.join(words)}" for topic, words in leading.items()}  # format 1
        self.scores = pd.DataFrame(run.topics.word_scores, run.numbers, run.words.vocabulary)
        self.names: dict[int, str] = {}
        with suppress(ValueError):  # a file with a mistake is kept all the same
            edits = read_edits(path, run)
            members = {topics[0]: topics for topics in edits.merge}
            merged = {own: name for topic, name in edits.names.items() for own in members.get(topic, [])}
            self.names = merged | edits.names

    def are_in(self, path: Path) -> bool:
        """Whether a person has typed in the file. Her comments count too."""
        lines = path.read_text("utf-8-sig", "replace").splitlines() if path.is_file() else []
        return not self.written.issuperset(line.strip() for line in lines)

    def returned_names(self, run: Run) -> dict[int, str]:
        """The earlier names of the topics that return, by the test of stability, over both runs' words."""
        scores = pd.DataFrame(run.topics.word_scores, columns=run.words.vocabulary)
        new, old = (own.to_numpy() for own in scores.align(self.scores, axis=1, fill_value=0))
        old = np.pad(old, ((0, max(len(new) - len(old), 0)), (0, 0)))  # so that every new topic has a partner
        return {
            topic: self.names[self.scores.index[partner]]
            for topic, (partner, cosine) in enumerate(zip(*match_topics(new, old), strict=True))
            if cosine >= RETURNS_AT and self.scores.index[partner] in self.names
        }


def carry_edits(found: RunState, earlier: EarlierEdits | None, target: Path, draft: Path) -> list[str]:
    """Write the new run's edits.yaml. Keep an earlier run's edits beside it, and return a notice of that."""
    path, offered, notices = target / folder.EDITS, {}, []
    if earlier and earlier.are_in(path):
        kept, offered = folder.kept_copy(path, draft), earlier.returned_names(found.run)
        notice = f"The earlier run's edits are kept as {kept}. They are not applied, as the topics are new."
        if names := ", ".join(f"{topic}: {name}" for topic, name in offered.items()):
            notice += f" These topics came back, and {path} offers their old names: {names}."
        notices.append(notice)
    (draft / folder.EDITS).write_text(_template_of(found, offered), "utf-8")
    return notices


def _template_of(found: RunState, offered: Mapping[int, str]) -> str:
    families = {number: family.name for number, family in found.naming.families.items()}
    return edits_template(found.contents.top_words, families, found.naming.given | dict(offered))


def _parsed(content: Any) -> Edits:
    if not isinstance(content, dict) or content.keys() - _SHAPES.keys():
        raise InputError("The only entries can be `names`, `merge`, `hide`, `families`, `shape` and `group`.")
    names, merge, hide, families, shape, group, written = (
        content.get(key) or kind() for key, kind in _SHAPES.items()
    )
    if not isinstance(group, dict):
        raise InputError("`group` must have lines such as `Fit: [1, 7, 9]`.")
    if not isinstance(merge, list) or not isinstance(hide, list):
        raise InputError("`merge` and `hide` must be lists, such as [[0, 1]] and [3].")
    if not any(isinstance(topics, list) for topics in merge):
        merge = [merge] if merge else []
    if not all(isinstance(topics, list) and len(topics) > 1 for topics in merge):
        raise InputError("Each list in `merge` needs two topics or more, as in [[0, 1], [4, 2, 7]].")
    return Edits(
        _names(names, "names", "topic"),
        [[topic_number(topic, "topic") for topic in topics] for topics in merge],
        [topic_number(topic, "topic") for topic in hide],
        _names(families, "families", "family"),
        read_steps(shape),
        {" ".join(name.split()): list(map(topic_number, as_list(own))) for name, own in group.items() if own},
        _suggestions(written, "names", "topic"),
        _suggestions(written, "families", "family"),
    )


def _names(given: Any, entry: str, kind: str) -> dict[int, str]:
    if not isinstance(given, dict) or not all(isinstance(name, str) for name in given.values()):
        raise InputError(
            f"`{entry}` must have lines such as `3: Tariffs`. Put quotes around a name that has brackets."
        )
    numbers = [topic_number(key, kind) for key in given]
    if twice := [number for number, times in Counter(numbers).items() if times > 1]:
        raise InputError(f"{kind.title()} {twice[0]} is named twice. Keep one name.")
    names = (" ".join(name.split()) for name in given.values())
    return {number: name for number, name in zip(numbers, names, strict=True) if name}


def _suggestions(written: Any, entry: str, kind: str) -> dict[int, Suggestion]:
    try:
        given = {key: Suggestion(**one) for key, one in (written.get(entry) or {}).items()}
        tidy = {key: [" ".join(text.split()) for text in asdict(one).values()] for key, one in given.items()}
    except (AttributeError, TypeError):
        raise InputError(
            "`model_written` is not as `name` wrote it. Remove it, and put your own names under `names`."
        ) from None
    return {topic_number(key, kind): Suggestion(*parts) for key, parts in tidy.items() if parts[0]}
