"""The entries of a codebook: the words that each gained, and what its size rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import split_codes
from lightning_topics.analysis.stats.stability import leading_words
from lightning_topics.run.categories import Categories
from lightning_topics.run.naming import Naming
from lightning_topics.run.parts import Run
from lightning_topics.tables.categories import label_key
from lightning_topics.tables.columns import name_key
from lightning_topics.text.codebook import is_keyword

_ADDED, _READ = 10, 100


def added_words(run: Run) -> dict[int, list[str]]:
    """For each entry, its topic's leading words that were not among its keywords."""
    keywords, added = run.codebook.keywords, {}
    for topic in range(len(run.codebook.names)):
        given = keywords["keyword"][keywords["topic"] == topic].dropna().str.casefold().tolist()
        words = leading_words(run.topics.word_scores[topic], run.words.vocabulary, _READ + len(given))
        new = [word for word in words if not is_keyword(word, given)]
        added[topic] = [] if topic in run.codebook.absent else new[:_ADDED]
    return added


@dataclass
class EntrySizes:
    """An entry has the size of its category, or else no interval, since the model's tags may be wrong."""

    run: Run
    naming: Naming
    coded: Categories | None

    @cached_property
    def categories(self) -> dict[int, str]:
        """The code that each entry stands for: by its present name, or else by its first."""
        documents, found = self.run.documents, {}
        codes = split_codes(documents["code"]).unique() if "code" in documents else ()
        keys = {name_key(label_key(code)): code for code in codes}
        for topic, entries in self._entries.items():
            names = [self.naming.names[topic], *entries] if len(entries) == 1 else [self.naming.names[topic]]
            if code := next(filter(None, (keys.get(name_key(label_key(name))) for name in names)), None):
                found[topic] = code
        return found

    @property
    def corrected(self) -> Mapping[int, str]:
        """Those of `categories` for which the codes give a figure."""
        return {} if self.coded is None or self.coded.not_random else self.categories

    @property
    def notes(self) -> list[str]:
        if not (bare := [repr(self.naming.names[one]) for one in self._entries if one not in self.corrected]):
            return []
        which = ", ".join(bare) if self.corrected else "the codebook's entries"
        return [
            f"The sizes of {which} only count the model's tags, mistakes included. For real figures with "
            "intervals, code the rows that `sample` draws, and pass them to `report --codes`."
        ]

    def applied(self, table: pd.DataFrame) -> pd.DataFrame:
        """The topics' shares, with the `basis` of each: `codes`, the model's `tags`, or a free `topic`."""
        bases = dict.fromkeys(self._entries, "tags") | dict.fromkeys(self.corrected, "codes")
        table = table.assign(basis=[bases.get(topic, "topic") for topic in table["topic"]])
        if self.run.origin.guarded or self.coded:
            table.loc[table["basis"] == "tags", table.filter(regex="low$|high$").columns] = np.nan
        if self.coded and self.corrected:
            names = table["topic"].map(self.corrected).dropna()
            figures = self.coded.figures(names, table.loc[names.index])
            for columns in ["share", "low", "high"], ["mentions", "mentions_low", "mentions_high"]:
                if columns[0] in table:
                    table.loc[names.index, columns] = figures
        return table

    @cached_property
    def _entries(self) -> dict[int, Sequence[str]]:
        """The topics that hold entries, with the entries' first names."""
        names = self.run.codebook.names
        held = {
            topic: [names[one] for one in own if one < len(names)]
            for topic, own in self.naming.members.items()
        }
        return {topic: own for topic, own in held.items() if own}
