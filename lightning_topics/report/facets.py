"""The columns by which the page's list of texts can be filtered."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import SEPARATOR
from lightning_topics.analysis.stats.pooling import OTHER, in_order
from lightning_topics.analysis.tone.sides import SIDES
from lightning_topics.run.memo import derived
from lightning_topics.run.sides import kinds, side_columns, subjects
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.waves import wave_name

_MOST_VALUES = 25


class Facet(NamedTuple):
    key: str  # its name in the page's address
    name: str
    levels: list[str]
    codes: np.ndarray  # (every row of the input,) a position in `levels`, or −1; or a list of positions


@derived
def facets_of(tables: Tables) -> list[Facet]:
    """The group, the period, each other covariate that has levels, the update, categories and tone."""
    run, plan, facets = tables.run, tables.plan, []
    if plan.groups is not None:
        facets.append(_labelled("group", str(run.columns.group), run.documents["group"], plan.groups))
    if plan.bins is not None:
        facets.append(Facet("period", "period", plan.bins.labels, _periods(tables)))
    levels: dict[str, list[str | None]] = {}
    for term in plan.design.terms:
        if term.level is not None and term.covariate != run.columns.group:
            levels.setdefault(term.covariate, [term.reference]).append(term.level)
    for number, (name, own) in enumerate(levels.items(), start=1):
        facets.append(_labelled(f"column{number}", name, run.rows.covariates[name], pd.Series(own)))
    if run.origin.updates:
        facets.append(Facet("wave", "batch", list(map(wave_name, range(run.waves[-1] + 1))), run.waves))
    if tables.coded:
        facets.append(_categories(run.codes.answers["category"], tables.coded.codes.columns))
    if run.has_tone:
        facets.append(Facet("tone", "Praise or complaint", *_sides(tables)))
    if (outcome := run.columns.outcome) and outcome not in [facet.name for facet in facets]:
        facets.append(Facet("outcome", outcome, *_outcomes(tables)))
    return [facet for facet in facets if facet.levels]


def _categories(answers: pd.Series, categories: pd.Index) -> Facet:
    places = {category: place for place, category in enumerate(categories)}
    codes, cells = pd.factorize(answers.fillna(""))
    lists = [[places[one] for one in cell.split(SEPARATOR) if one in places] for cell in cells]
    return Facet(
        "category", "category", categories.tolist(), pd.Series(lists, dtype=object).to_numpy()[codes]
    )


def side_label(tables: Tables, kind: str, label: Any, tone: str) -> str:
    subject = f"{label}. {tables.naming.names[label]}" if kind == "topic" else f"the category {label}"
    return f"{'praise of' if tone == 'praise' else 'complaints about'} {subject}"


def _sides(tables: Tables) -> tuple[list[str], np.ndarray]:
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


def _outcomes(tables: Tables) -> tuple[list[str], np.ndarray]:
    """The outcome's values and each row's position among them. One with many values has none."""
    codes, values = pd.factorize(tables.run.documents["outcome"], sort=True)
    labels = {number: label for label, number in tables.run.columns.scale.items()}
    return [labels.get(value, f"{value:g}") for value in values] * (len(values) <= _MOST_VALUES), codes


def _labelled(key: str, name: str, labels: pd.Series, kept: pd.Series) -> Facet:
    levels = in_order(kept)
    codes = pd.Index(levels).get_indexer(labels)
    if OTHER in levels:
        codes[(codes < 0) & labels.notna().to_numpy()] = levels.index(OTHER)
    return Facet(key, name, levels, codes)


def _periods(tables: Tables) -> np.ndarray:
    """The bins were laid over the rows that count, so a row that was set aside can lie outside them."""
    plan, dates = tables.plan, tables.run.documents["date"]
    assert plan.bins is not None
    kind = "float64" if pd.api.types.is_float_dtype(dates) else "datetime64[us]"
    starts, moments = plan.bins.starts.to_numpy(kind), dates.to_numpy(kind)
    inside = moments < starts[-1] + np.diff(starts).min()
    codes = np.where(inside, np.searchsorted(starts, moments, "right") - 1, -1)
    codes[plan.used] = plan.bins.codes
    return codes
