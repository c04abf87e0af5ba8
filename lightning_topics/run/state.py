"""A run as its edits and codes show it. Every table is a function of this."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from lightning_topics.run.assignment import Assignment, Naming, assign
from lightning_topics.run.categories import Categories
from lightning_topics.run.contents import Contents
from lightning_topics.run.edits import Edits
from lightning_topics.run.masking import Shown, label_mask, shown_texts
from lightning_topics.run.memo import Memo, derived
from lightning_topics.run.parts import Codes, Run, Shaping, numbered
from lightning_topics.run.placement import NO_TOPIC
from lightning_topics.run.plan import Plan, plan_of, set_aside


class RunState(Memo):
    """Only `contents`, `naming` and `codes` ever change. Read the codes here and not from `run`, or a
    `derived` value outlives them.

    A `row` counts the input's rows from 1, and a `passage` counts from 1 within its row.
    """

    def __init__(self, run: Run, edits: Edits | None = None, plan: Plan | None = None) -> None:
        super().__init__()
        self.run, self.plan = run, plan or plan_of(run)
        self._set(codes=run.codes)
        self._assign(edits or Edits(), None)

    def edit(self, edits: Edits) -> None:
        """Edits that are refused change nothing."""
        self._assign(edits, Assignment(self.contents, self.naming))

    def _assign(self, edits: Edits, earlier: Assignment | None) -> None:
        edits = edits.checked(self.run)
        assignment = assign(self.run, edits, self.plan.used, earlier)
        self._set(**assignment._asdict())
        self.run, self.edits = replace(self.run, shaping=Shaping(assignment.contents.lessons)), edits

    def recode(self, codes: Codes) -> None:
        self.run = self.run.with_codes(codes)
        self._set(codes=codes)

    @property
    def contents(self) -> Contents:
        return self._read("contents")

    @property
    def naming(self) -> Naming:
        return self._read("naming")

    @property
    def codes(self) -> Codes:
        return self._read("codes")

    @property
    @derived
    def shares(self) -> pd.DataFrame:
        """The rows that count × the topics that remain."""
        texts, rows = self.contents.placement.texts, pd.Index(np.flatnonzero(self.plan.used) + 1, name="row")
        return pd.DataFrame(texts.shares[self.plan.used], rows, texts.topics, copy=False)

    @property
    @derived
    def mentions(self) -> pd.DataFrame:
        """As `shares`: whether each text raises each topic."""
        raised = self.contents.placement.mentions[self.plan.used]
        return pd.DataFrame(raised, self.shares.index, self.shares.columns, copy=False)

    @property
    @derived
    def main_topic(self) -> pd.Series:
        """By row, for every row: its largest topic, or a missing value where it has none."""
        main = self.contents.placement.texts.main_or_blank.rename("main_topic")
        return main.set_axis(pd.RangeIndex(1, len(main) + 1, name="row"))

    @property
    def unplaced(self) -> int:
        """How many of the rows that count fit no topic."""
        return int(self.main_topic[self.plan.used].isna().sum())

    @property
    @derived
    def shown(self) -> Shown:
        """Only documents.csv, passages.csv and a sheet to code have the texts as they came."""
        return shown_texts(self.run)

    @property
    @derived
    def mask(self) -> Callable[[str], str]:
        return label_mask(self.run)

    @property
    @derived
    def texts(self) -> pd.DataFrame:
        """By row, for every row: its masked `text`, `known_words`, roles, and why it is `set_aside`."""
        table = self.run.documents.assign(text=self.shown.texts, set_aside=set_aside(self.run.documents))
        table = table.drop(columns=["duplicate", "placeholder", "no_answer", "placed"], errors="ignore")
        return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="row"))

    @property
    @derived
    def counted(self) -> np.ndarray:
        """(all passages,) which of them count."""
        return self.run.tags.counted(self.plan.used)

    @property
    @derived
    def counted_passages(self) -> pd.DataFrame:
        """Those that count, `numbered`, as the `shown` texts have them, and whether each is `placed`."""
        placed = self.contents.placement.passages.main != NO_TOPIC
        return numbered(self.shown.passages).assign(placed=placed)[self.counted].reset_index(drop=True)

    @property
    @derived
    def passage_shares(self) -> np.ndarray:
        """(`counted_passages`, topics that remain)."""
        return self.contents.placement.passages.shares[self.counted]

    @property
    @derived
    def coded(self) -> Categories | None:
        return Categories(self.run, self.plan) if self.codes.coder else None

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """With the `name` of each row's `topic`, or of the topic that it was merged into."""
        return table.assign(name=table["topic"].map(self.contents.heirs).map(self.naming.names))
