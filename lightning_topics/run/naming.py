"""From a model's numbered topics to those that the user sees, after merges and with names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lightning_topics.analysis.names.labels import plain_name
from lightning_topics.run.edits import Edits


@dataclass
class Naming:
    members: Mapping[int, Sequence[int]]  # each topic that remains → the model's topics in it
    names: Mapping[int, str]

    def merged(self, shares: np.ndarray) -> np.ndarray:
        """(rows, the model's topics) → (rows, the topics that remain)."""
        return np.column_stack([shares[:, own].sum(1) for own in self.members.values()])

    def main_topics(self, shares: np.ndarray, placed: np.ndarray) -> pd.DataFrame:
        """`main_topic` and `main_name` of each row of the model's shares; missing where it is not placed."""
        # In the precision of documents.csv, so that its rows give the same topics when they are read back.
        largest = self.merged(shares.astype(np.float32)).argmax(1)
        topics = pd.Series(np.array(list(self.members))[largest], dtype="Int64").where(placed)
        return pd.DataFrame({"main_topic": topics, "main_name": topics.map(self.names).astype(object)})


def given_names(edits: Edits, entries: Sequence[str], num_topics: int) -> dict[int, str]:
    """The names that a person gave, in the edits or the codebook. A name outlasts its topic's merging."""
    own, names = dict(enumerate(entries)) | edits.names, {}
    for topic, members in edits.members(num_topics).items():
        if name := own.get(topic) or next(filter(None, map(edits.names.get, members)), None):
            names[topic] = name
    return names


def topic_names(
    edits: Edits, entries: Sequence[str], labels: Sequence[str], top_words: Mapping[int, Sequence[str]]
) -> dict[int, str]:
    """For each topic that remains: a person's name, or else a language model's, or else the automatic one.

    `labels` are the model's topics' stored names. A merged topic goes by the `top_words` of the whole.
    """
    given, names = given_names(edits, entries, len(labels)), {}
    for topic, members in edits.members(len(labels)).items():
        automatic = labels[topic] if len(members) == 1 else plain_name(top_words[topic])
        suggested = edits.suggested.get(topic)
        names[topic] = given.get(topic) or (suggested.name if suggested else automatic)
    return names


def names_of_families(
    edits: Edits, families: Sequence[int], labels: Sequence[str], words: Mapping[int, Sequence[str]]
) -> dict[int, str]:
    """As `topic_names`, for the families of `words`. `families` has the family of each of the model's topics.

    A stored name may speak of a topic that was since hidden or merged away, so such a family goes by `words`.
    """
    moved = [own for topics in edits.merge for own in topics if families[own] != families[topics[0]]]
    changed = {families[topic] for topic in [*edits.hide, *moved]}
    names = {
        family: plain_name(own) or f"Family {family}" if family in changed else labels[family]
        for family, own in words.items()
    }
    suggested = {family: one.name for family, one in edits.suggested_families.items()}
    return {family: (names | suggested | edits.families)[family] for family in words}
