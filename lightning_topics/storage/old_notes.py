"""Up to format 3 a note was one string. This parts those strings, whose wording can no longer change."""

import re

from lightning_topics.notes import Kind, Note, without_folders

_QUOTED = re.compile(r"(?<!\w)'([^']+)'(?!\w)")
# A flag, an argument, a file of the run, or an order to the analyst.
_ADVICE = re.compile(
    r"--\w|`|\w_\w|\.(?:csv|yaml)\b|\b(?:[Rr]un again|fit fewer|embeddings)\b|^(?:Add|Check|Choose|Give) "
)
_DETAIL = re.compile(
    r"Dropped |These \w+_words |These texts are short|The number of topics, "
    r"|No (?:interval|estimate) for "
)


def parted(text: str) -> Note:
    kind: Kind = "warning" if text.startswith("Warning: ") else "detail" if _DETAIL.match(text) else "choice"
    first, *others = re.split(r"(?<=[^A-Z]\.) ", text.removeprefix("Warning: "))
    advice = [one for one in others if _ADVICE.search(_QUOTED.sub("", one))]
    facts = [first[:1].upper() + first[1:], *(one for one in others if one not in advice)]
    return Note(without_folders(" ".join(facts)), " ".join(advice), kind)
