"""A run's results as tables, with the user's edits applied."""

from functools import cached_property

import numpy as np
import pandas as pd

from lightning_topics.analysis.edits import Edits
from lightning_topics.analysis.effects import estimate_effects
from lightning_topics.analysis.plan import plan_analysis
from lightning_topics.analysis.run import Run
from lightning_topics.analysis.stability import leading_words
from lightning_topics.analysis.trends import shares_by_group, shares_over_time
from lightning_topics.text.passages import document_proportions

_WORDS = 15
_TYPICAL = 8


class Exploration:
    """What `explore` found. Each table is also a CSV file of that name, and is empty where it has no data.

    A `row` counts the input's rows from 1, and a `passage` counts from 1 within its row.
    """

    def __init__(self, run: Run, edits: Edits | None = None) -> None:
        self.run, self.edits = run, edits or Edits()
        self.plan = plan_analysis(run.documents, run.covariates, run.settings)
        self.notes = run.notes + self.plan.notes
        self._members = self.edits.members(len(run.word_scores))
        self._merger = np.array(
            [np.isin(range(len(run.word_scores)), own) for own in self._members.values()]
        ).T
        self._owners = run.passages["document"].to_numpy()

    @cached_property
    def shares(self) -> pd.DataFrame:
        """rows × topics, for the documents that are not set aside."""
        shares = pd.DataFrame(self._model_shares @ self._merger, columns=list(self._members))
        return shares.set_axis(pd.Index(np.flatnonzero(self.plan.used) + 1, name="row"))

    @cached_property
    def passages(self) -> pd.DataFrame:
        """`row`, `passage`, `text` and `known_words` of those that count. A whole text is one passage."""
        table = self.run.passages
        table = table.assign(row=self._owners + 1, passage=table.groupby("document").cumcount() + 1)
        return table.loc[self._counted, ["row", "passage", "text", "known_words"]].reset_index(drop=True)

    @cached_property
    def passage_shares(self) -> np.ndarray:
        """(passages, topics), in the order of `passages` and `topics`."""
        return self.run.proportions[self._counted] @ self._merger

    @cached_property
    def topics(self) -> pd.DataFrame:
        """`share` is the mean over documents, `leads` the part of them in which the topic is the largest, and
        `stability` the part of the refits in which it returns. A merged topic has its weakest member's."""
        words = [leading_words(scores, self.run.vocabulary) for scores in self._word_scores]
        returns = self.run.stability.groupby("topic")["returned"].mean().reindex(range(len(self._merger)))
        members = self._members.values()
        return pd.DataFrame(
            {
                "topic": list(self._members),
                "name": [
                    self.edits.names.get(topic, ", ".join(leading.split()[:3]))
                    for topic, leading in zip(self._members, words, strict=True)
                ],
                "words": words,
                "share": self.shares.mean().to_numpy(),
                "leads": np.bincount(self.shares.to_numpy().argmax(1), minlength=len(words))
                / len(self.shares),
                "stability": [returns.to_numpy(float)[own].min() for own in members],
                "npmi": [self.run.npmi[own[0]] if len(own) == 1 else np.nan for own in members],
                "merged": [" ".join(map(str, own[1:])) for own in members],
                "hidden": [topic in self.edits.hide for topic in self._members],
            }
        )

    @cached_property
    def words(self) -> pd.DataFrame:
        """Each topic's leading words and their `relevance`: p · log(p / the word's overall probability)."""
        rows = [
            (topic, self.run.vocabulary[word], float(scores[word]))
            for topic, scores in zip(self._members, self._word_scores, strict=True)
            for word in np.argsort(-scores, kind="stable")[:_WORDS]
        ]
        return pd.DataFrame(rows, columns=["topic", "word", "relevance"])

    @cached_property
    def typical(self) -> pd.DataFrame:
        """Each topic's most typical passages, indexed as in `passages`, with no text twice.

        They rank by share × n / (n + half the median n) for n known words, as a few words prove little.
        """
        known = self.passages["known_words"].to_numpy()
        trust = known / (known + np.median(known) / 2)
        tables = []
        for topic, shares in zip(self._members, self.passage_shares.T, strict=True):
            best = np.argsort(-shares * trust, kind="stable")[: 100 * _TYPICAL]
            table = self.passages.iloc[best].assign(topic=topic, share=shares[best])
            table = table[~table["text"].str.casefold().str.strip().str[:80].duplicated()]
            # Passages of one long document come after those of other documents.
            tables.append(table.iloc[np.argsort(table["row"].duplicated(), kind="stable")[:_TYPICAL]])
        return pd.concat(tables)[["topic", "row", "passage", "share", "text"]]

    @cached_property
    def effects(self) -> pd.DataFrame:
        return estimate_effects(self.shares, self.plan.design)

    @cached_property
    def groups(self) -> pd.DataFrame:
        plan = self.plan
        return (
            pd.DataFrame()
            if plan.groups is None
            else shares_by_group(self.shares, plan.groups, plan.clusters)
        )

    @cached_property
    def trends(self) -> pd.DataFrame:
        plan = self.plan
        if plan.bins is None:
            return pd.DataFrame()
        return shares_over_time(self.shares, plan.bins, plan.groups, plan.clusters)

    @cached_property
    def themes(self) -> pd.DataFrame:
        """Each sub-theme's `weight` on each `label` of each `mode`: group, period and topic."""
        table = self.run.themes
        heirs = {str(own): str(topic) for topic, members in self._members.items() for own in members}
        table = table.assign(label=table["label"].mask(table["mode"] == "topic", table["label"].map(heirs)))
        return table.groupby(["theme", "subtheme", "mode", "label"], sort=False, as_index=False)[
            "weight"
        ].sum()

    @property
    def stability(self) -> pd.DataFrame:
        return self.run.stability

    @property
    def comparison(self) -> pd.DataFrame:
        return self.run.comparison

    def similar(self, row: int, n: int = 10) -> pd.DataFrame:
        """The n documents most like the one in `row`, by Σₖ √(aₖ bₖ) over their topic shares."""
        if row not in self.shares.index:
            raise ValueError(f"Row {row} was set aside, or is not from 1 to {len(self.plan.used):,}.")
        similarity = (np.sqrt(self.shares) @ np.sqrt(self.shares.loc[row])).drop(row).nlargest(n)
        passages = self.run.passages[np.isin(self._owners + 1, similarity.index)]
        texts = passages.groupby("document")["text"].agg("".join)
        return similarity.reset_index(name="similarity").assign(text=texts[similarity.index - 1].to_numpy())

    @cached_property
    def _counted(self) -> np.ndarray:
        return self.plan.used[self._owners] & (self.run.passages["known_words"].to_numpy() > 0)

    @cached_property
    def _model_shares(self) -> np.ndarray:
        known_words = self.run.passages["known_words"].to_numpy()
        return document_proportions(self._owners, known_words, self.run.proportions)[self.plan.used]

    @cached_property
    def _word_scores(self) -> np.ndarray:
        """A merged topic's are its members', weighted by their shares."""
        weights = self._merger.T * self._model_shares.mean(0)
        return weights / weights.sum(1, keepdims=True) @ self.run.word_scores
