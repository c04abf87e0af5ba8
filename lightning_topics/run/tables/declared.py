"""The one list of a run's tables. The Python result, the folder and the workbook follow from it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from lightning_topics.run.state import RunState
from lightning_topics.run.tables import (
    categories,
    changes,
    comparisons,
    drivers,
    fits,
    rows,
    shaping,
    side_words,
    topics,
)


class Table(NamedTuple):
    """Its name is that of its function, and its file is NAME.csv."""

    compute: Callable[[RunState], pd.DataFrame]
    # Whether a run has the file. No edit changes that, so any other file in its folder is the user's.
    held: Callable[[RunState], Any] = lambda state: True
    needs: tuple[str, ...] = ()  # settings of `explore`, without which it does not write the file


def _updated(state: RunState) -> Any:
    return state.run.origin.updates


def _coded(state: RunState) -> Any:
    return state.codes.coder


def _by_several(state: RunState) -> Any:
    return state.codes.entered["person"].nunique() > 1


_DECLARED = [
    Table(topics.topics),
    Table(topics.words),
    Table(topics.typical),
    Table(topics.families, lambda state: state.run.topics.families),
    Table(topics.together, lambda state: state.run.tags.counts is not None),
    Table(topics.codebook, lambda state: state.run.codebook.names, ("codebook",)),
    Table(shaping.suggestions, lambda state: False, ("never",)),
    Table(rows.documents),
    Table(rows.passages, lambda state: state.run.split or state.run.has_tone),
    Table(drivers.drivers, lambda state: state.run.columns.outcome, ("outcome_column",)),
    Table(side_words.tone_phrases, lambda state: state.run.has_tone),
    Table(comparisons.effects),
    Table(comparisons.groups, lambda state: state.plan.groups is not None, ("group_column",)),
    Table(comparisons.trends, lambda state: state.plan.bins is not None, ("time_column",)),
    Table(comparisons.themes, lambda state: len(state.run.themes.weights), ("group_column", "time_column")),
    Table(changes.changes, _updated, ("update",)),
    Table(fits.dropped, lambda state: len(state.run.words.dropped)),
    Table(fits.stability, lambda state: len(state.run.refits.stability), ("refits",)),
    Table(fits.comparison, lambda state: len(state.run.refits.comparison), ("compare_topics",)),
    Table(fits.counts, lambda state: len(state.run.refits.held_out), ("compare_topics",)),
    Table(categories.categories, _coded, ("check_column",)),
    Table(categories.category_effects, _coded, ("check_column",)),
    Table(categories.category_changes, lambda state: _coded(state) and _updated(state), ("update",)),
    Table(categories.reliability, _by_several, ("codes",)),
    Table(categories.unsettled, _by_several, ("codes",)),
    Table(
        drivers.category_drivers,
        lambda state: _coded(state) and state.run.columns.outcome,
        ("check_column", "outcome_column"),
    ),
    Table(categories.coder, _coded, ("check_column",)),
    Table(categories.check, lambda state: len(state.codes.given), ("check_column",)),
    Table(categories.confusions, lambda state: len(state.codes.given), ("check_column",)),
]
TABLES = {table.compute.__name__: table for table in _DECLARED}


class Tables(RunState):
    """A run's state with each of its tables as an attribute. One with no data is empty."""

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in TABLES:
            return super().__getattribute__(name)  # so that the error names what is really missing
        return TABLES[name].compute(self)

    def held(self) -> list[str]:
        """The names of those that this run has as files."""
        return [name for name, table in TABLES.items() if table.held(self)]
