"""The run's notes as a client reads them, without the advice that is meant for whoever ran it."""

import re

from lightning_topics.report.method import without_folders
from lightning_topics.run.exploration import Exploration

_QUOTED = re.compile(r"(?<!\w)'([^']+)'(?!\w)")
# A flag, an argument, a file of the run, or an order to the analyst.
_ADVICE = re.compile(
    r"--\w|`|\w_\w|\.(?:csv|yaml)\b|\b(?:[Rr]un again|fit fewer|embeddings)\b|^(?:Add|Check|Choose|Give) "
)
# Methods has tables of these, and the page words the notes on topics itself, so that hidden ones stay out.
_TOLD_ELSEWHERE = re.compile(
    r"Dropped |These \w+_words |These texts are short|No (?:interval|estimate) for |Figures are weighted"
)


def cautions_of(exploration: Exploration) -> list[str]:
    notes = (
        exploration.run.origin.notes
        + exploration.plan.notes
        + (exploration.coded.notes if exploration.coded else [])
    )
    plain = (in_plain_words(without_folders(note)) for note in notes if not _TOLD_ELSEWHERE.match(note))
    return list(dict.fromkeys(plain))


def in_plain_words(note: str) -> str:
    """The first sentence, which states the fact, and any others that give no advice."""

    def advises(words: str) -> bool:
        return bool(_ADVICE.search(_QUOTED.sub("", words)))

    note = re.sub(r" \([^()]*\)", lambda aside: "" if advises(aside[0]) else aside[0], note)
    first, *others = re.split(r"(?<=[^A-Z]\.) ", note.removeprefix("Warning: "))
    kept = " ".join([first[:1].upper() + first[1:], *(one for one in others if not advises(one))])
    return _QUOTED.sub(r"“\1”", kept)
