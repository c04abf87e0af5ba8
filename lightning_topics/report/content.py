"""The numbers that the page's scripts draw from. `scripts/data.js` reads them."""

import hashlib
from dataclasses import asdict

import pandas as pd

from lightning_topics.report.category_views import category_views, disagreement_views
from lightning_topics.report.comparisons import covariate_views
from lightning_topics.report.facets import Facet
from lightning_topics.report.library import LONGEST_SAMPLED_TEXT
from lightning_topics.report.packing import View, all_rounded, rounded
from lightning_topics.report.patterns import theme_views
from lightning_topics.report.topic_views import by_series, family_views, model_topic_views, topic_views
from lightning_topics.run.exploration import Exploration
from lightning_topics.run.listed import lists_passages
from lightning_topics.run.peaks import early_and_late, marked_trends


def page_content(exploration: Exploration, facets: list[Facet]) -> View:
    """Topics, families and groups come the largest first. Hidden topics are left out."""
    run, plan, edits = exploration.run, exploration.plan, asdict(exploration.edits)
    groups = _groups(exploration)
    order = [group["name"] for group in groups]
    trends = pd.DataFrame() if plan.bins is None else marked_trends(exploration)
    topics = topic_views(exploration, order, trends)
    shown = [topic["topic"] for topic in topics]
    if ends := early_and_late(exploration):
        moves = ends[1].map(rounded).to_dict("index")
        topics = [topic | moves.get(topic["topic"], {}) for topic in topics]
    return {
        # These two name the browser's copy of unsaved edits.
        "id": hashlib.sha256(run.topics.word_scores.tobytes()).hexdigest()[:16],
        "edits_id": hashlib.sha256(repr(edits).encode()).hexdigest()[:16],
        "source": run.origin.source,
        "unit": "passage" if lists_passages(run) else "document",
        "columns": {"group": run.columns.group, "cluster": run.columns.cluster, "weight": run.columns.weight},
        "base": _base(
            exploration, exploration.topics["base"].iloc[0], exploration.topics["effective"].iloc[0]
        ),
        "refits": run.asked["refits"],
        "judged_by_texts": any(topic["sizes"] for topic in topics),
        "longest": LONGEST_SAMPLED_TEXT,
        "order": exploration.topics["topic"].tolist(),
        "topics": topics,
        "model_topics": model_topic_views(exploration),
        "entries": run.codebook.names,
        "families": family_views(exploration, topics),
        "groups": groups,
        "periods": plan.bins.labels if plan.bins else [],
        "periods_in_words": _in_words(exploration),
        "series": _series(exploration, trends, order),
        "early_and_late": ends and [own[[0, -1]].tolist() for own in ends[0]],
        "facets": [{"key": facet.key, "name": facet.name, "levels": facet.levels} for facet in facets],
        "covariates": covariate_views(exploration, facets, shown),
        "themes": theme_views(exploration.themes, shown, plan.bins.labels if plan.bins else []),
        "categories": category_views(exploration, order),
        "disagreements": disagreement_views(exploration),
        "all_disagreements": len(exploration.disagreements),
        "update": _update(exploration),
        "edits": edits,
    }


def _update(exploration: Exploration) -> View | None:
    if exploration.changes.empty:
        return None
    bases, updates = exploration.changes.iloc[0], exploration.run.origin.updates
    return {"source": updates[-1], "wave": f"update {len(updates)}"} | {
        side: _base(exploration, bases[f"documents_{side}"], bases[f"effective_{side}"])
        for side in ("before", "after")
    }


def _groups(exploration: Exploration) -> list[View]:
    if exploration.groups.empty:
        return []
    table = exploration.groups.drop_duplicates("group").sort_values(
        "documents", ascending=False, kind="stable"
    )
    return [
        {"name": row.group, "clustered": row.clustered} | _base(exploration, row.documents, row.effective)
        for row in table.itertuples()
    ]


def _base(exploration: Exploration, documents: int, effective: float) -> View:
    return {
        "documents": int(documents),
        "effective": rounded(effective) if exploration.run.columns.weight else None,
    }


def _in_words(exploration: Exploration) -> list[str]:
    """Each period as a sentence names it: 2016-07, the 1860s, or wave 3."""
    run, bins = exploration.run, exploration.plan.bins
    if bins is None:
        return []
    if pd.api.types.is_float_dtype(run.documents["date"]):
        return [f"{run.columns.time} {label}" for label in bins.labels]
    return [f"the {label}" if label.endswith("0s") else label for label in bins.labels]


def _series(exploration: Exploration, trends: pd.DataFrame, groups: list[str]) -> list[View]:
    """For all documents and then each group: its documents by period, and how many a peak needs."""
    if trends.empty:
        return []
    return [
        {
            "documents": rows["documents"].tolist(),
            "effective": all_rounded(rows["effective"]) if exploration.run.columns.weight else None,
            "fewest": int(rows["fewest"].iloc[0]),
            "clustered": bool(rows["clustered"].iloc[0]),
        }
        for rows in by_series(trends[trends["topic"] == trends["topic"].iloc[0]], groups)
    ]
