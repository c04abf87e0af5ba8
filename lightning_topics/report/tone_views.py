"""Praise, complaints and what moves the outcome, as `scripts/drivers.js` and `scripts/sides.js` read them."""

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.holm import CLEAR
from lightning_topics.analysis.tone.sides import SIDES
from lightning_topics.report.packing import View, all_rounded, rounded
from lightning_topics.report.tone_facets import side_label
from lightning_topics.report.topic_views import by_series, quote_views
from lightning_topics.run.sides import kinds, side_columns, subjects
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.tables.drivers import basis, drivers_of, outcomes
from lightning_topics.run.tables.side_words import side_quotes

_FIGURES = ("mentions", "estimate", "low", "high", "impact", "p_adjusted")


def tone_view(tables: Tables, groups: list[str]) -> View | None:
    """What is given by group is in the order of `groups`."""
    if not tables.run.has_tone:
        return None
    view = {kind: _subjects(tables, kind) for kind in kinds(tables)}
    for tone, sign in SIDES.items():
        said, phrases = quote_views(tables, side_quotes(tables, sign)), tables.tone_phrases
        for subject in view["topic"]:
            topic = subject["topic"]
            own = phrases[(phrases["topic"] == topic) & (phrases["tone"] == tone)]
            subject[tone] |= _comparisons(tables, topic, tone, groups) | {
                "quotes": said.get(topic, []),
                "phrases": own[["phrase", "documents"]].to_numpy().tolist(),
            }
    return view | {"outcome": _outcome(tables), "learned": not tables.run.tones.model}


def cited_quotes(view: View | None) -> list[View]:
    return [quote for one in view["topic"] for tone in SIDES for quote in one[tone]["quotes"]] if view else []


def _outcome(tables: Tables) -> View | None:
    run = tables.run
    if not run.columns.outcome:
        return None
    found, values = basis(tables), run.documents["outcome"]
    return {name: rounded(value) for name, value in outcomes(tables, None).iloc[0].items()} | {
        "name": run.columns.outcome,
        "better": run.tones.better,
        "yes_or_no": bool(values.dropna().isin([0, 1]).all()),
        "scale": run.columns.scale,
        "documents": int(found.rows.sum()),
        "held": found.held,
        "clustered": found.rated.clusters is not None,
    }


def _subjects(tables: Tables, kind: str) -> list[View]:
    labels, means, sides = subjects(tables, kind).labels, outcomes(tables, kind), side_columns(tables, kind)
    parts = {tone: np.average(values, 0, tables.plan.weights) for tone, values in sides.items()}
    estimated = drivers_of(tables, kind).to_dict("records") if len(means) else []
    drivers = {(row[kind], row["tone"]): _driver(row) for row in estimated}
    return [
        {kind: label}
        | {name: rounded(means[name][place]) for name in means}
        | {
            tone: {
                "level": side_label(tables, kind, label, tone),
                "share": rounded(parts[tone][place]),
                "documents": int(sides[tone][:, place].sum()),
                "driver": drivers.get((label, tone)),
            }
            for tone in SIDES
        }
        for place, label in enumerate(labels.tolist())
        if kind != "topic" or label not in tables.naming.hidden
    ]


def _driver(row: View) -> View:
    figures = {name: rounded(row[name]) for name in _FIGURES}
    return figures | {
        "clear": row["p_adjusted"] < CLEAR,
        "documents": row["documents"],
        "lacking": row["no_estimate"],
    }


def _comparisons(tables: Tables, topic: int, tone: str, groups: list[str]) -> View:
    def bands(rows: pd.DataFrame) -> View:
        return {
            name: all_rounded(rows[tone + end])
            for name, end in (("share", ""), ("low", "_low"), ("high", "_high"))
        }

    view: View = {}
    if groups:
        view["groups"] = bands(tables.groups[tables.groups["topic"] == topic].set_index("group").loc[groups])
    if len(trends := tables.trends):
        view["trend"] = bands(by_series(trends[trends["topic"] == topic], [])[0])
    return view
