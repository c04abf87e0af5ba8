"""The entries of a codebook: the words that each gained, and what its size rests on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import split_codes
from lightning_topics.analysis.categories.spellings import code_key
from lightning_topics.notes import Note
from lightning_topics.run.categories import Categories
from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState
from lightning_topics.tables.columns import listing
from lightning_topics.text.codebook import is_keyword

_ADDED, _READ = 10, 100


@derived
def added_words(state: RunState) -> dict[int, list[str]]:
    """For each entry, its topic's leading words that were not among its keywords."""
    run, keywords, added = state.run, state.run.codebook.keywords, {}
    for topic in range(len(run.codebook.names)):
        given = keywords["keyword"][keywords["topic"] == topic].dropna().str.casefold().tolist()
        words = run.words.leading(run.topics.word_scores[topic], _READ + len(given))
        new = [word for word in words if not is_keyword(word, given)]
        added[topic] = [] if topic in run.codebook.absent else new[:_ADDED]
    return added


@dataclass(frozen=True)
class EntrySizes:
    """An entry has the size of its category, or else no interval, since the model's tags may be wrong."""

    names: Mapping[int, str]  # of the topics that hold entries
    categories: dict[int, str]  # the code that each stands for
    coded: Categories | None
    tags_have_intervals: bool

    @property
    def corrected(self) -> Mapping[int, str]:
        """Those of `categories` for which the codes give a figure."""
        return {} if self.coded is None or self.coded.not_random else self.categories

    @property
    def notes(self) -> list[Note]:
        if not (bare := [repr(name) for topic, name in self.names.items() if topic not in self.corrected]):
            return []
        which = ", ".join(bare) if self.corrected else "the codebook's entries"
        advice = "For figures with intervals, code the rows that `sample` draws, and run `report --codes`."
        return [
            Note(f"The sizes of {which} only count the model's tags, mistakes included.", advice, "detail")
        ]

    def applied(self, table: pd.DataFrame) -> pd.DataFrame:
        """The topics' shares, with the `basis` of each: `codes`, the model's `tags`, or a free `topic`."""
        bases = dict.fromkeys(self.names, "tags") | dict.fromkeys(self.corrected, "codes")
        table = table.assign(basis=[bases.get(topic, "topic") for topic in table["topic"]])
        if self.coded or not self.tags_have_intervals:
            table.loc[table["basis"] == "tags", table.filter(regex="low$|high$").columns] = np.nan
        if self.coded and self.corrected:
            names = table["topic"].map(self.corrected).dropna()
            figures = self.coded.figures(names, table.loc[names.index])
            for columns in ["share", "low", "high"], ["mentions", "mentions_low", "mentions_high"]:
                table.loc[names.index, columns] = figures
        return table


def namesakes(state: RunState) -> list[Note]:
    """A warning where a topic and a category have one name, and so that name has two sizes."""
    keys, linked = set(map(code_key, state.codes.tags)), entry_sizes(state).categories
    names = [
        name
        for topic, name in state.naming.names.items()
        if code_key(name) in keys - {code_key(linked.get(topic, ""))} and topic not in state.naming.hidden
    ]
    fact = (
        f"A topic and a category share a name: {listing(names)}. The topic is the model's grouping of the "
        "texts, and the category follows people's codes, so their sizes differ."
    )
    return [Note(fact, "Quote the category.")] * bool(names)


@derived
def entry_sizes(state: RunState) -> EntrySizes:
    """An entry stands for the code that has its name in the codebook. A later name changes no figure."""
    first, names, categories = state.run.codebook.names, {}, {}
    if not first:  # and so no table of topics has to follow the codes
        return EntrySizes({}, {}, None, False)
    keys = {code_key(code): code for code in split_codes(state.codes.given["code"]).unique()}
    for topic, members in state.contents.members.items():
        if entries := [first[one] for one in members if one < len(first)]:
            names[topic] = state.naming.names[topic]
            if len(entries) == 1 and (code := keys.get(code_key(entries[0]))):
                categories[topic] = code
    return EntrySizes(names, categories, state.coded, state.plan.intervals.cover_tags)
