"""The numbers that the page's scripts draw from. `scripts/data.js` reads them."""

import numpy as np

from lightning_topics.analysis.stats.pooling import has_order
from lightning_topics.report.category_views import category_views, disagreement_views
from lightning_topics.report.comparisons import covariate_views
from lightning_topics.report.facets import Facet
from lightning_topics.report.library import LONGEST_SAMPLED_TEXT
from lightning_topics.report.news_views import update_view
from lightning_topics.report.packing import Rows, View, all_rounded, base_view, rounded
from lightning_topics.report.patterns import theme_views
from lightning_topics.report.tone_views import tone_view
from lightning_topics.report.topic_views import Breakdown, family_views, topic_views
from lightning_topics.run.listed import lists_passages
from lightning_topics.run.peaks import early_and_late
from lightning_topics.run.periods import axis_note, period_words, short_periods, span
from lightning_topics.run.tables.categories import disagreements
from lightning_topics.run.tables.declared import Tables


def page_content(tables: Tables, facets: list[Facet]) -> View:
    """Topics, families and groups with no order come the largest first. Hidden topics are left out."""
    run, plan = tables.run, tables.plan
    groups = _groups(tables)
    order = [group["name"] for group in groups]
    by = Breakdown.of(tables, order)
    topics = topic_views(tables, by)
    shown = [topic["topic"] for topic in topics]
    if ends := early_and_late(tables):
        moves = ends[1].map(rounded).to_dict("index")
        topics = [topic | moves.get(topic["topic"], {}) for topic in topics]
    return {
        "source": run.asked["title"] or run.origin.source,
        "sources": [name for name in dict.fromkeys([run.origin.source, *run.origin.updates]) if name],
        "unit": "passage" if lists_passages(run) else "document",
        "columns": {"group": run.columns.group, "cluster": run.columns.cluster, "weight": run.columns.weight},
        "base": base_view(tables, tables.topics["base"].iloc[0], tables.topics["effective"].iloc[0]),
        "refits": run.asked["refits"],
        "judged_by_texts": any(one["overlap"] is not None for topic in topics for one in topic["refits"]),
        "longest": LONGEST_SAMPLED_TEXT,
        "order": tables.topics["topic"].tolist(),
        "topics": topics,
        "hidden": [own for topic in tables.naming.hidden for own in tables.contents.members[topic]],
        "families": family_views(tables, topics),
        "groups": groups,
        "groups_in_order": has_order(plan.groups),
        "periods": plan.bins.labels if plan.bins else [],
        "periods_in_words": period_words(tables),
        "axis_note": axis_note(tables),
        "short_periods": np.flatnonzero(short_periods(tables)).tolist() if plan.bins else [],
        "span": plan.bins and span(tables),
        "series": [_series(tables, rows) for rows in next(iter(by.lines.values()), [])],
        "early_and_late": ends and [span(tables, rows) for rows in ends[0]],
        "facets": [{"key": facet.key, "name": facet.name, "levels": facet.levels} for facet in facets],
        "covariates": covariate_views(tables, facets, shown),
        "themes": theme_views(tables),
        "categories": category_views(tables, order),
        "disagreements": disagreement_views(tables),
        "all_disagreements": len(disagreements(tables)),
        "tone": tone_view(tables, by),
        "update": update_view(tables),
    }


def _groups(tables: Tables) -> list[View]:
    if tables.groups.empty:
        return []
    table = tables.groups.drop_duplicates("group")
    if not has_order(tables.plan.groups):
        table = table.sort_values("documents", ascending=False, kind="stable")
    return [
        {"name": row.group, "clustered": row.clustered} | base_view(tables, row.documents, row.effective)
        for row in table.itertuples()
    ]


def _series(tables: Tables, rows: Rows) -> View:
    """One line's documents by period, and how many a peak needs. They are the same for every topic."""
    return {
        "documents": rows["documents"].tolist(),
        "effective": all_rounded(rows["effective"]) if tables.run.columns.weight else None,
        "fewest": int(rows["fewest"][0]),
        "clustered": bool(rows["clustered"][0]),
    }
