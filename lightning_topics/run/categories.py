"""A run's figures in the user's own categories: the model's answers, corrected by people's codes."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import code_table, joined
from lightning_topics.analysis.categories.corrected import (
    CodedSample,
    Margins,
    category_contrasts,
    category_effects,
    category_shares,
    category_summary,
    group_shares,
)
from lightning_topics.analysis.categories.random_sample import why_not_random
from lightning_topics.analysis.categories.spellings import likely_slips
from lightning_topics.analysis.stats.design import Design
from lightning_topics.analysis.stats.effects import Effect
from lightning_topics.notes import Note
from lightning_topics.run.parts import Run
from lightning_topics.run.plan import Plan
from lightning_topics.run.random_part import known_parts
from lightning_topics.storage.old_intervals import OLD_MARGINS

_FIGURES = ("estimate", "reach", "p_value", "p_adjusted")
_NO_SAMPLE = (
    "No coded row is part of a random sample. The codes teach the model, but cannot correct its counts, "
    "so the categories have no share or interval."
)


class Categories:
    """For a run that has a coder. All is about the rows that count."""

    def __init__(self, run: Run, plan: Plan) -> None:
        self.run, self.plan = run, plan
        self.codes = code_table(run.code_cells())[plan.used]
        self.tags = run.codes.tags[plan.used]
        sampled, self.not_random = self._random_part()
        waves, coded = run.waves[plan.used], self.codes.any(axis=1).to_numpy()
        sampled |= ~np.isin(waves, waves[~coded])  # a wave that is coded in full needs no sample
        known = known_parts(run.codes, self.codes.index, sampled, waves)
        probabilities = run.codes.probabilities[plan.used]
        margins = Margins(**OLD_MARGINS.get(run.codes.method, {}))
        self.sample = CodedSample(
            self.codes, probabilities, waves, plan.weights, plan.clusters, not self.not_random, known, margins
        )

    @cached_property
    def shares(self) -> pd.DataFrame:
        return category_shares(self.sample, self.plan.groups, self.plan.bins)

    @cached_property
    def crossed(self) -> pd.DataFrame:
        """As `shares`, for each group in each period."""
        if (groups := self.plan.groups) is None or self.plan.bins is None:
            return self.shares[:0]
        periods = pd.Series(self.plan.periods, groups.index)
        table = group_shares(self.sample, groups.str.cat(periods, sep="\n"))
        parts = table["group"].str.partition("\n")
        return table.assign(group=parts[0], period=parts[2])

    @cached_property
    def effects(self) -> pd.DataFrame:
        return category_effects(self.sample, self.plan.design)

    @cached_property
    def summary(self) -> pd.DataFrame:
        return category_summary(self.sample, self.tags)

    @cached_property
    def disagreements(self) -> pd.DataFrame:
        """The coded rows to which the model, without their own code, gave another."""
        differ = self.codes.any(axis=1) & (self.codes != self.tags).any(axis=1)
        rows = differ.index[differ]
        columns = {"code": joined(self.codes[differ]), "tagged_as": joined(self.tags[differ])}
        return pd.DataFrame({"row": rows + 1, **columns, "text": self.run.documents["text"][rows]}, rows)

    def figures(self, categories: pd.Series, cells: pd.DataFrame) -> np.ndarray:
        """(rows, 3) `share`, `low` and `high` of a category a row, in any `group` and `period` of `cells`."""
        keys, known = ["category", "group", "period"], self.shares
        if "group" in cells and "period" in cells:
            known = pd.concat([known, self.crossed])
        wanted, labels = (
            table.reindex(columns=keys).astype(object).fillna("")
            for table in (cells.assign(category=categories), known)
        )
        figures = known[["share", "low", "high"]].set_axis(pd.MultiIndex.from_frame(labels))
        return figures.reindex(pd.MultiIndex.from_frame(wanted)).to_numpy(float)

    def within(self, effects: list[Effect], design: Design, places: Mapping[int, str]) -> list[Effect]:
        """The topics' `effects`, with those of a category at each of `places`, or none where it has none."""
        columns, known = self.codes.columns.get_indexer(list(places.values())), {}
        for own in category_contrasts(self.sample, design, all_pairs=True) if places else ():
            figures = np.array([getattr(own, name)[columns] for name in _FIGURES])
            known[own.term.covariate, own.term.reference, own.term.level] = figures * [[-1], [1], [1], [1]]
            known[own.term.covariate, own.term.level, own.term.reference] = figures
        for effect in effects:
            term = effect.term
            figures = known.get((term.covariate, term.level, term.reference), np.full(len(_FIGURES), np.nan))
            for name, values in zip(_FIGURES, figures, strict=True):
                getattr(effect, name)[list(places)] = values
        return effects

    @property
    def notes(self) -> list[Note]:
        notes = []
        if self.not_random:
            notes.append(Note(self.not_random, "Code the rows that `sample` draws.", "warning"))
        if slips := likely_slips(self.codes.sum().to_dict()):
            fact = f"Some categories differ by one letter, as do {slips[0][0]!r} and {slips[0][1]!r}."
            notes.append(Note(fact, "If that is a slip, correct those codes.", "detail"))
        return notes + self.sample.notes

    def _random_part(self) -> tuple[np.ndarray, str]:
        """Which rows correct the figures; and why they are no random sample, or "".

        In a stored run, the sample may hold both the check column's codes and drawn rows.
        """
        given, index = self.run.codes.given, self.codes.index
        coded, sampled = index.isin(given.index), index.isin(given.index[given["sampled"]])
        if coded.all():
            return coded, ""
        if not sampled.any():
            return sampled, _NO_SAMPLE
        reason = self._why_not_random(sampled, sampled | ~coded)
        drawn = sampled & index.isin(self.run.codes.drawn)
        if reason and drawn.any() and not self._why_not_random(drawn, drawn | ~coded):
            return drawn, ""
        return sampled, reason

    def _why_not_random(self, coded: np.ndarray, among: np.ndarray) -> str:
        run, plan = self.run, self.plan
        order = pd.Series(coded, self.codes.index).reindex(run.codes.drawn, fill_value=False).to_numpy()
        if order[: coded.sum()].sum() == coded.sum():  # the first rows of the draws, and no others
            return ""
        columns = {str(run.columns.group): plan.groups} if plan.groups is not None else {}
        if plan.bins is not None:
            columns[str(run.columns.time)] = pd.Series(plan.periods)
        rows = np.flatnonzero(plan.used)[among]
        return why_not_random(
            coded[among],
            pd.DataFrame(run.tags.shares[rows]),
            {name: labels[among].reset_index(drop=True) for name, labels in columns.items()},
            run.documents["known_words"].to_numpy()[rows],
            run.waves[rows],
        )
