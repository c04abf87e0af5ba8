"""The filters of the list of texts in a run that has tone: by praise or complaint, and by the outcome."""

from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.tone.sides import SIDES
from lightning_topics.run.sides import kinds, side_columns, subjects
from lightning_topics.run.tables.declared import Tables

_MOST_VALUES = 25


def side_label(tables: Tables, kind: str, label: Any, tone: str) -> str:
    subject = f"{label}. {tables.naming.names[label]}" if kind == "topic" else f"the category {label}"
    return f"{'praise of' if tone == 'praise' else 'complaints about'} {subject}"


def side_levels(tables: Tables) -> tuple[list[str], np.ndarray]:
    """Each side of each subject that is shown; and for every row of the input, the positions of its own."""
    levels, rows = list[str](), np.flatnonzero(tables.plan.used)
    cells: list[list[int]] = [[] for _ in tables.plan.used]
    for kind in kinds(tables):
        for tone in reversed(SIDES):
            columns = side_columns(tables, kind)[tone].T
            for label, chosen in zip(subjects(tables, kind).labels.tolist(), columns, strict=True):
                if kind != "topic" or label not in tables.naming.hidden:
                    for row in rows[chosen].tolist():
                        cells[row].append(len(levels))
                    levels.append(side_label(tables, kind, label, tone))
    return levels, pd.Series(cells, dtype=object).to_numpy()


def outcome_levels(tables: Tables) -> tuple[list[str], np.ndarray]:
    """The outcome's values and each row's position among them. One with many values has none."""
    codes, values = pd.factorize(tables.run.documents["outcome"], sort=True)
    labels = {number: label for label, number in tables.run.columns.scale.items()}
    return [labels.get(value, f"{value:g}") for value in values] * (len(values) <= _MOST_VALUES), codes
