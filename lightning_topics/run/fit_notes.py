"""What a reader should know about the topics that were fitted."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from lightning_topics.run.exploration import Exploration

_FEW_TEXTS = 10


def fit_notes(found: "Exploration") -> list[str]:
    notes, absent = [], found.absent
    if found.unplaced:
        notes.append(
            f"No topic fits {found.unplaced:,} of the {len(found.shares):,} documents. Their main_topic is "
            "blank, and their shares still count."
        )
    if absent:
        names = ", ".join(repr(found.names[topic]) for topic in absent)
        notes.append(f"Warning: the texts do not seem to discuss these entries of the codebook: {names}.")
    for code in sorted(set(found.foreign.values())):
        led = ", ".join(str(topic) for topic, own in found.foreign.items() if own == code)
        codes = ",".join([*found.run.asked["language"], code])
        notes.append(
            f"Warning: function words of the language {code!r} lead these topics, so they gather texts by "
            f"language and not by subject: {led}. To drop those words, run again with --language {codes}."
        )
    largest = found.passage_shares[found.passages["placed"]].argmax(1)
    sizes = zip(found.members, np.bincount(largest, minlength=len(found.members)), strict=True)
    if thin := [
        str(one) for one, size in sizes if size < _FEW_TEXTS and one not in absent + found.edits.hide
    ]:
        notes.append(
            f"Warning: these topics rest on fewer than {_FEW_TEXTS} texts each, so their words and sizes "
            f"may be chance: {', '.join(thin)}. Read their texts, or fit fewer topics."
        )
    return notes
