"""A run's results as tables, with the user's edits applied."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.agreement import Agreement, compare_with_codes
from lightning_topics.analysis.family_names import family_words
from lightning_topics.analysis.names.typical import quotes, typical_passages
from lightning_topics.analysis.stats.changes import share_changes
from lightning_topics.analysis.stats.design import Design
from lightning_topics.analysis.stats.effects import Effect, effects_table, estimate_contrasts
from lightning_topics.analysis.stats.stability import COLUMNS as STABILITY
from lightning_topics.analysis.stats.stability import leading_words, size_range
from lightning_topics.analysis.stats.together import raised_together
from lightning_topics.analysis.stats.trends import shares_by_group, shares_overall
from lightning_topics.analysis.stats.waves import trends_by_wave
from lightning_topics.errors import InputError
from lightning_topics.run.categories import Categories
from lightning_topics.run.edits import Edits
from lightning_topics.run.entries import EntrySizes, added_words
from lightning_topics.run.fit_notes import fit_notes
from lightning_topics.run.naming import Naming, given_names, names_of_families, topic_names
from lightning_topics.run.parts import Run
from lightning_topics.run.plan import plan_analysis, set_aside
from lightning_topics.run.tagged import document_columns
from lightning_topics.tables.spreadsheet import with_columns
from lightning_topics.text.words.stop_words import foreign_language

_WORDS = 15


class Exploration:
    """What `explore` found. Each table is also a CSV file of that name, and is empty where it has no data.

    A `row` counts the input's rows from 1, and a `passage` counts from 1 within its row. A `words` column
    has spaces between its words, and so underscores within a phrase; `top_words` has them as lists.
    """

    def __init__(self, run: Run, edits: Edits | None = None) -> None:
        self.run, self.edits = run, edits or Edits()
        asked = run.asked["bin_size"], run.asked["within_periods"], run.origin.guarded
        self.plan = plan_analysis(run.documents, run.rows.covariates, run.columns, run.num_topics, *asked)
        self.members = self.edits.members(run.num_topics)
        self._heirs = {own: topic for topic, members in self.members.items() for own in members}
        self._owners = run.tags.passages["document"].to_numpy()

    @cached_property
    def top_words(self) -> dict[int, list[str]]:
        """An entry that the texts do not discuss has none."""
        scores = zip(self.members, self._word_scores, strict=True)
        words = {topic: leading_words(own, self.run.words.vocabulary) for topic, own in scores}
        return words | {topic: [] for topic in self.absent}

    @cached_property
    def named(self) -> dict[int, str]:
        """The names that a person gave, in the codebook or in the edits."""
        return given_names(self.edits, self.run.codebook.names, self.run.num_topics)

    @cached_property
    def labels(self) -> list[str]:
        """The automatic names of the model's topics."""
        topics, vocabulary = self.run.topics, self.run.words.vocabulary
        return topics.labels or [", ".join(leading_words(own, vocabulary, 3)) for own in topics.word_scores]

    @cached_property
    def names(self) -> dict[int, str]:
        names = topic_names(self.edits, self.run.codebook.names, self.labels, self.top_words)
        if self.run.topics.labels:
            return names
        chosen = self.named.keys() | self.edits.suggested
        return names | {
            one: ", ".join(words[:3]) for one, words in self.top_words.items() if one not in chosen
        }

    @cached_property
    def naming(self) -> Naming:
        return Naming(self.members, self.names)

    @cached_property
    def notes(self) -> list[str]:
        """What was left out, and what to be careful with."""
        return self.run.origin.notes + self.plan.notes + self.cautions

    @property
    def model_shares(self) -> np.ndarray:
        """(every row of the input, the model's topics), which no edit changes."""
        return self.run.tags.shares

    @cached_property
    def shares(self) -> pd.DataFrame:
        """rows × topics, for the documents that are not set aside."""
        rows = pd.Index(np.flatnonzero(self.plan.used) + 1, name="row")
        return pd.DataFrame(self.naming.merged(self.model_shares[self.plan.used]), rows, list(self.members))

    @cached_property
    def mentions(self) -> pd.DataFrame | None:
        """As `shares`: whether each document raises each topic. Formats 1 and 2 do not tell."""
        if (raised := self.run.tags.mentions) is None:
            return None
        raised = (self.naming.merged(raised) > 0) & self.run.documents["placed"].to_numpy()[:, None]
        return pd.DataFrame(raised[self.plan.used], self.shares.index, self.shares.columns)

    @cached_property
    def main_topic(self) -> pd.Series:
        """Each row's largest topic, or a missing value where it has none."""
        return self._main["main_topic"]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Every row of the input: `text`, `known_words`, why it was `set_aside`, and its main topic."""
        table = self.run.documents.assign(set_aside=set_aside(self.run.documents))
        table = table.drop(
            columns=["duplicate", "placeholder", "no_answer", "placed"], errors="ignore"
        ).set_axis(self._main.index)
        return table.join(self._main)

    @cached_property
    def documents(self) -> pd.DataFrame:
        """The user's table, with its index, and then `added_columns`."""
        run, table = self.run, self.run.rows.table
        if table is None:
            roles = {"text": run.columns.text[0], "group": run.columns.group, "date": run.columns.time}
            kept = {role: name for role, name in roles.items() if name}
            table = run.documents[list(kept)].rename(columns=kept)
        return with_columns(table, self.added_columns)

    @property
    def index(self) -> pd.Index:
        """That of `documents`."""
        return (self.run.documents if self.run.rows.table is None else self.run.rows.table).index

    @cached_property
    def added_columns(self) -> pd.DataFrame:
        """What documents.csv adds to each row of the input."""
        run, dropping = self.run, self.run.asked["drop_duplicates"]
        return document_columns(
            run.documents, run.tags.shares, run.tags.mentions, self.naming, dropping, run.codes.answers
        )

    @property
    def unplaced(self) -> int:
        """How many of the documents that count fit no topic."""
        return int(self.main_topic[self.plan.used].isna().sum())

    @cached_property
    def passages(self) -> pd.DataFrame:
        """Those that count, as `Run.passages` gives them. A whole text is one."""
        columns = ["row", "passage", "start", "end", "text", "known_words", "placed"]
        return self.run.passages().loc[self._counted, columns].reset_index(drop=True)

    @cached_property
    def passage_shares(self) -> np.ndarray:
        """(passages, topics), in the order of `passages` and `topics`."""
        return self.naming.merged(self.run.tags.passage_shares[self._counted])

    @cached_property
    def topics(self) -> pd.DataFrame:
        """`share` is the mean over documents, `documents` how many have it as their main topic, `leads` the
        fraction in which it is the largest, placed or not, and `stability` the fraction of the refits in
        which it returns. A merged topic has its weakest member's stability, and its first member's family."""
        run, topics, members = self.run, list(self.members), self.members.values()
        returns = run.refits.stability.groupby("topic")["returned"].mean().reindex(range(run.num_topics))
        largest = np.bincount(self.shares.to_numpy().argmax(1), self.plan.weights, len(topics))
        overall = shares_overall(self.shares, **self._sampling)
        counts = self.main_topic[self.plan.used].value_counts().reindex(topics, fill_value=0)
        sizes = size_range(run.refits.stability.reindex(columns=STABILITY), counts)
        sizes = sizes.where(pd.Series([len(own) == 1 for own in members], topics), axis=0)
        table = pd.DataFrame(
            {
                "topic": topics,
                "name": list(self.names.values()),
                "words": [_joined(words) for words in self.top_words.values()],
                "share": overall["share"],
                "leads": largest / largest.sum(),
                "stability": [returns.to_numpy(float)[own].min() for own in members],
                "npmi": [run.topics.npmi[own[0]] if len(own) == 1 else np.nan for own in members],
                "merged": [" ".join(map(str, own[1:])) for own in members],
                "hidden": [topic in self.edits.hide for topic in topics],
                "documents": counts.to_numpy(np.int64),
                "family": pd.Series(run.topics.families, dtype="Int64").reindex(topics).array,
                "language": [self.foreign.get(topic, "") for topic in topics],
                **{name: sizes[name].array for name in ("fewest", "most")},
                **overall.drop(columns=["topic", "share"]).rename(columns={"documents": "base"}),
            }
        )
        return self._entries.applied(table)

    @cached_property
    def family_words(self) -> dict[int, list[str]]:
        """The words that a family's topics share and others lack."""
        run = self.run
        if not run.topics.families:
            return {}
        family = [run.topics.families[self._heirs[topic]] for topic in range(run.num_topics)]
        shown = [self._heirs[topic] not in self.edits.hide for topic in range(run.num_topics)]
        return family_words(run.topics.topic_word, self._sizes * shown, family, run.words.vocabulary)

    @cached_property
    def families(self) -> pd.DataFrame:
        """Each family's `name`, `words` and `topics`, with the sums of their `share` and `documents`."""
        topics, words = self.run.topics, self.family_words
        labels = topics.family_labels or [
            ", ".join(words.get(family, [])[:3]) or f"family {family}"
            for family in sorted(set(topics.families))
        ]
        names = names_of_families(self.edits, topics.families, labels, words) if words else {}
        rows = [
            (
                family,
                names[family],
                _joined(self.family_words[family]),
                " ".join(map(str, own["topic"])),
                own["share"].sum(),
                own["documents"].sum(),
            )
            for family, own in self.topics.groupby("family")
        ]
        return pd.DataFrame(rows, columns=["family", "name", "words", "topics", "share", "documents"])

    @cached_property
    def words(self) -> pd.DataFrame:
        """Each topic's leading words and their `relevance`: p · log(p / the word's overall probability)."""
        rows = [
            (topic, self.run.words.vocabulary[word], float(scores[word]))
            for topic, scores in zip(self.members, self._word_scores, strict=True)
            if topic not in self.absent
            for word in np.argsort(-scores, kind="stable")[:_WORDS]
        ]
        return self._with_names(pd.DataFrame(rows, columns=["topic", "word", "relevance"]))

    @cached_property
    def typical(self) -> pd.DataFrame:
        """Each topic's most typical passages, indexed as in `passages`."""
        tables = []
        for (topic, words), shares in zip(self.top_words.items(), self.passage_shares.T, strict=True):
            best = typical_passages(self.passages, shares, words) if words else []
            tables.append(self.passages.iloc[best].assign(topic=topic, share=shares[best]))
        return self._with_names(pd.concat(tables)[["topic", "row", "passage", "share", "text"]])

    @cached_property
    def quotes(self) -> pd.DataFrame:
        """Two or three short sentences for each topic, by different authors."""
        rows, passages = self.rows, self.passages
        who = rows.get("cluster", rows.get("group", rows.index.to_series()))
        authors, found = pd.factorize(who)[0][passages["row"] - 1], []
        for (topic, words), shares in zip(self.top_words.items(), self.passage_shares.T, strict=True):
            for place, quote in quotes(passages, shares, words, authors) if words else []:
                found.append((topic, passages["row"].iat[place], passages["passage"].iat[place], quote))
        return self._with_names(pd.DataFrame(found, columns=["topic", "row", "passage", "quote"]))

    @cached_property
    def effects(self) -> pd.DataFrame:
        return self._with_names(effects_table(self.contrasts(self.plan.design), self.shares.columns))

    def contrasts(self, design: Design, all_pairs: bool = False) -> list[Effect]:
        """For each of `topics`. An entry of the codebook that codes support has its category's."""
        effects = estimate_contrasts(self.shares, design, all_pairs)
        places = {self.shares.columns.get_loc(topic): code for topic, code in self._entries.corrected.items()}
        return self.coded.within(effects, design, places) if self.coded else effects

    @cached_property
    def groups(self) -> pd.DataFrame:
        if self.plan.groups is None:
            return pd.DataFrame()
        return self._entries.applied(
            self._with_names(shares_by_group(self.shares, self.plan.groups, **self._sampling))
        )

    @cached_property
    def trends(self) -> pd.DataFrame:
        if self.plan.bins is None:
            return pd.DataFrame()
        waves = self.run.waves[self.plan.used]
        table = trends_by_wave(self.shares, waves, self.plan.bins, self.plan.groups, **self._sampling)
        return self._entries.applied(self._with_names(table))

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Each topic's share `before` and `after`, which is in the rows of the last update."""
        run, plan, last = self.run, self.plan, len(self.run.origin.updates)
        if not last:
            return pd.DataFrame()
        new = [
            topic for topic, own in self.members.items() if all(run.topics.waves[one] == last for one in own)
        ]
        return self._with_names(
            share_changes(self.shares, run.waves[plan.used] == last, new, plan.clusters, plan.weights)
        )

    @cached_property
    def together(self) -> pd.DataFrame:
        """The pairs of a `topic` and an `other` that texts raise together more often than chance."""
        if self.mentions is None:
            return pd.DataFrame(columns=["topic", "other", "documents", "lift", "p_adjusted", "name"])
        return self._with_names(raised_together(self.mentions, self.plan.clusters, self.plan.weights))

    @cached_property
    def themes(self) -> pd.DataFrame:
        """Each sub-theme's `weight` on each `label` of each `mode`: group, period and topic."""
        table = self.run.themes.weights
        heirs = {str(own): str(topic) for own, topic in self._heirs.items()}
        table = table.assign(label=table["label"].mask(table["mode"] == "topic", table["label"].map(heirs)))
        keys = ["theme", "subtheme", "mode", "label"]
        table = table.groupby(keys, sort=False, as_index=False)["weight"].sum()
        names = table["label"].map({str(topic): name for topic, name in self.names.items()})
        return table.assign(name=names.where(table["mode"] == "topic", table["label"]))

    @cached_property
    def stability(self) -> pd.DataFrame:
        """A row for each refit and each of the model's topics, merged or not."""
        return self._with_names(
            self.run.refits.stability.assign(words=self.run.refits.stability["words"].map(_joined))
        )

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """A row for each topic of each compared count. Only this run's own topics have a `name`."""
        table = self._with_names(
            self.run.refits.comparison.assign(words=self.run.refits.comparison["words"].map(_joined))
        )
        return table.assign(name=table["name"].where(table["num_topics"] == self.run.num_topics))

    @cached_property
    def counts(self) -> pd.DataFrame:
        """A row for each compared number of topics. `diversity` is the fraction of distinct top words."""
        fits = self.run.refits.comparison.groupby("num_topics")
        table = fits[["npmi", "stability"]].mean()
        table["diversity"] = [own.explode().nunique() / len(own.explode()) for _, own in fits["words"]]
        scores = self.run.refits.held_out
        return scores.join(table, on="num_topics") if len(scores) else scores

    @cached_property
    def added_words(self) -> dict[int, list[str]]:
        """For each entry of the codebook, its topic's leading words that were not among its keywords."""
        return added_words(self.run)

    @cached_property
    def codebook(self) -> pd.DataFrame:
        """For each `keyword`, the `documents` that hold it; and its entry's `added` words, or `absent`."""
        entries = pd.DataFrame({"topic": range(len(self.run.codebook.names))})
        table = self._with_names(entries).merge(
            self.run.codebook.keywords.astype({"topic": int}), "left", "topic"
        )
        return table.astype({"documents": "Int64"}).assign(
            absent=table["topic"].isin(self.run.codebook.absent),
            added=table["topic"].map(lambda topic: _joined(self.added_words[topic])),
        )

    @cached_property
    def coded(self) -> Categories | None:
        return Categories(self.run, self.plan) if self.run.codes.coder else None

    @property
    def categories(self) -> pd.DataFrame:
        """Each category's corrected `share` and its interval. A blank `group` or `period` is all of them."""
        return self.coded.shares if self.coded else pd.DataFrame()

    @property
    def category_effects(self) -> pd.DataFrame:
        return self.coded.effects if self.coded else pd.DataFrame()

    @property
    def coder(self) -> pd.DataFrame:
        """Each category's `precision` and `recall`, and the `more_codes` that would halve its interval."""
        return self.coded.summary if self.coded else pd.DataFrame()

    @property
    def disagreements(self) -> pd.DataFrame:
        return self.coded.disagreements if self.coded else pd.DataFrame()

    @property
    def entry_categories(self) -> dict[int, str]:
        """The code that each entry of the codebook stands for."""
        return self._entries.categories

    @property
    def check(self) -> pd.DataFrame:
        """For each of the people's codes: its topics, how many rows agree, and the error in its size."""
        return self._agreement.codes if self._agreement else pd.DataFrame()

    @property
    def confusions(self) -> pd.DataFrame:
        """How many `documents` with a `code` were `tagged_as` another, the commonest first."""
        return self._agreement.confusions if self._agreement else pd.DataFrame()

    @property
    def agreement(self) -> dict[str, float] | None:
        return self._agreement.overall if self._agreement else None

    @property
    def dropped(self) -> pd.DataFrame:
        """The commonest words that each `filter` dropped, and how many `documents` hold each."""
        return self.run.words.dropped

    @cached_property
    def cautions(self) -> list[str]:
        """The notes that follow from the fitted topics."""
        return fit_notes(self) + self._entries.notes + (self.coded.notes if self.coded else [])

    def similar(self, row: int, n: int = 10) -> pd.DataFrame:
        """The n documents most like the one in `row`, by Σₖ √(aₖ bₖ) over their topic shares."""
        if row not in self.shares.index:
            raise InputError(f"Row {row} was set aside, or is not from 1 to {len(self.plan.used):,}.")
        similarity = (np.sqrt(self.shares) @ np.sqrt(self.shares.loc[row])).drop(row).nlargest(n)
        return similarity.reset_index(name="similarity").join(self.rows["text"], on="row")

    def _with_names(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(name=table["topic"].map(self._heirs).map(self.names))

    @cached_property
    def _entries(self) -> EntrySizes:
        return EntrySizes(self.run, self.naming, self.coded)

    @property
    def _sampling(self) -> dict[str, Any]:
        plan = self.plan
        return {
            "clusters": plan.clusters,
            "weights": plan.weights,
            "mentions": self.mentions,
            "guarded": plan.guarded,
        }

    @cached_property
    def _main(self) -> pd.DataFrame:
        table = self.naming.main_topics(self.model_shares, self.run.documents["placed"].to_numpy())
        return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="row"))

    @cached_property
    def _counted(self) -> np.ndarray:
        passages = self.run.tags.passages
        return self.plan.used[self._owners] & ((passages["known_words"] > 0) | passages["placed"]).to_numpy()

    @cached_property
    def absent(self) -> list[int]:
        """The entries of the codebook that the texts do not discuss."""
        return [topic for topic in self.run.codebook.absent if self.members.get(topic) == [topic]]

    @cached_property
    def foreign(self) -> dict[int, str]:
        """The topics that another language's function words lead, and its code."""
        languages = self.run.asked["language"]
        codes = {topic: foreign_language(words, languages) for topic, words in self.top_words.items()}
        return {topic: code for topic, code in codes.items() if code}

    @cached_property
    def _sizes(self) -> np.ndarray:
        """Of the model's topics, among the rows that each came with. As weights, none is quite 0."""
        shares, waves = self.model_shares[self.plan.used], self.run.waves[self.plan.used]
        own = self.run.topics.waves or [0] * self.run.num_topics
        means = {wave: shares[waves == wave].mean(0) for wave in set(own)}
        return np.array([means[wave][topic] for topic, wave in enumerate(own)]) + 1e-12

    @cached_property
    def _word_scores(self) -> np.ndarray:
        """A merged topic's are its members', weighted by their shares."""
        members, sizes = self.members.values(), self._sizes
        return np.array([np.average(self.run.topics.word_scores[own], 0, sizes[own]) for own in members])

    @cached_property
    def _agreement(self) -> Agreement | None:
        if "code" not in self.rows:
            return None
        coded = self.rows.loc[self.shares.index].dropna(subset="code")
        return compare_with_codes(
            coded["code"],
            coded["main_topic"],
            self.shares.loc[coded.index],
            self.named | self.entry_categories,
        )


def _joined(words: Iterable[str]) -> str:
    return " ".join(word.replace(" ", "_") for word in words)
