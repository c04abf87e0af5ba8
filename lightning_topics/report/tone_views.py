"""Praise, complaints and what moves the outcome, as `scripts/drivers.js` and `scripts/sides.js` read them."""

from lightning_topics.analysis.stats.holm import CLEAR
from lightning_topics.analysis.tone.sides import SIDES
from lightning_topics.report.facets import side_label
from lightning_topics.report.packing import View, bands, figures, parted, rounded
from lightning_topics.report.topic_views import Breakdown, quote_views
from lightning_topics.run.sides import kinds, side_columns, side_shares, subjects
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.tables.drivers import basis, drivers_of, outcomes
from lightning_topics.run.tables.side_words import side_quotes

_FIGURES = ("mentions", "estimate", "low", "high", "impact", "p_adjusted")


def tone_view(tables: Tables, by: Breakdown) -> View | None:
    if not tables.run.has_tone:
        return None
    view = {kind: _subjects(tables, kind) for kind in kinds(tables)}
    phrases = parted(tables.tone_phrases, "topic", "tone")
    for tone, sign in SIDES.items():
        said = quote_views(tables, side_quotes(tables, sign))
        for subject in view["topic"]:
            topic, side = subject["topic"], subject[tone]
            side["quotes"] = said.get(topic, [])
            side["phrases"] = phrases[topic, tone]["phrase"].tolist() if (topic, tone) in phrases else []
            if by.groups:
                side["groups"] = bands(by.groups[topic], tone)
            if by.lines:
                side["trend"] = bands(by.lines[topic][0], tone)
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
    parts = side_shares(tables, kind)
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
    verdict = {"clear": row["p_adjusted"] < CLEAR, "lacking": row["no_estimate"]}
    return figures(row, _FIGURES) | verdict | {"documents": row["documents"]}
