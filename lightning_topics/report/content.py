"""The numbers that the page's scripts draw from. `scripts/data.js` reads them."""

import hashlib
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.exploration import Exploration
from lightning_topics.analysis.stability import leading_words
from lightning_topics.analysis.trends import fewest_documents
from lightning_topics.report.comparisons import covariate_views
from lightning_topics.report.facets import Facet
from lightning_topics.report.library import LONGEST_SAMPLED_TEXT
from lightning_topics.report.packing import all_rounded, rounded
from lightning_topics.report.patterns import theme_views

View = dict[str, Any]


def page_content(exploration: Exploration, facets: list[Facet]) -> View:
    """Topics, families and groups come the largest first. Hidden topics are left out."""
    run, plan, edits = exploration.run, exploration.plan, asdict(exploration.edits)
    groups = _groups(exploration)
    order = [group["name"] for group in groups]
    topics = _topics(exploration, order)
    shown = [topic["topic"] for topic in topics]
    return {
        # Names the browser's copy of unsaved edits, which lapses once `report` has applied any.
        "id": hashlib.sha256(run.topics.word_scores.tobytes() + repr(edits).encode()).hexdigest()[:16],
        "source": run.origin.source,
        "unit": "passage" if run.tags.passage_words else "document",
        "columns": {"group": run.columns.group, "cluster": run.columns.cluster},
        "refits": run.asked["refits"],
        "longest": LONGEST_SAMPLED_TEXT,
        "order": exploration.topics["topic"].tolist(),
        "topics": topics,
        "model_topics": _model_topics(exploration),
        "families": _families(exploration, topics),
        "groups": groups,
        "periods": plan.bins.labels if plan.bins else [],
        "periods_in_words": _in_words(exploration),
        "series": _series(exploration, order),
        "facets": [{"key": facet.key, "name": facet.name, "levels": facet.levels} for facet in facets],
        "covariates": covariate_views(exploration, facets, shown),
        "themes": theme_views(exploration.themes, shown),
        "edits": edits,
    }


def _topics(exploration: Exploration, groups: list[str]) -> list[View]:
    run, table = exploration.run, exploration.topics
    means, trends = (
        dict(iter(own.groupby("topic"))) if len(own) else {}
        for own in (exploration.groups, exploration.trends)
    )
    lone = _lone_periods(exploration, groups)
    placed = exploration.passage_shares[exploration.passages["placed"]]
    table = table.assign(passages=np.bincount(placed.argmax(1), minlength=len(table)))
    views = []
    for row in (
        table[~table["hidden"]].sort_values("share", ascending=False, kind="stable").to_dict("records")
    ):
        topic, members = row["topic"], exploration.members[row["topic"]]
        words = exploration.words[exploration.words["topic"] == topic]
        refits = run.refits.stability[run.refits.stability["topic"] == topic]
        view = {name: row[name] for name in ("topic", "name", "documents", "passages", "language")} | {
            "own_name": _own_name(exploration, topic, exploration.top_words[topic]),
            "words": exploration.top_words[topic],
            "relevance": list(zip(words["word"], all_rounded(words["relevance"]), strict=True)),
            "share": rounded(row["share"]),
            "family": None if pd.isna(row["family"]) else row["family"],
            "members": members,
            "absent": all(member in run.codebook.absent for member in members),
            "returns": None if np.isnan(row["stability"]) else round(row["stability"] * run.asked["refits"]),
            "refits": [
                {"words": list(one.words), "returned": bool(one.returned)} for one in refits.itertuples()
            ],
        }
        if view["absent"]:  # its words are noise
            view |= {"words": [], "relevance": []}
        if means:
            view["groups"] = _bands(means[topic].set_index("group").loc[groups])
        if trends:
            view["trends"] = [
                _bands(rows) | {"lone": np.flatnonzero(own[topic]).tolist()}
                for rows, own in zip(_by_series(trends[topic], groups), lone, strict=True)
            ]
        views.append(view)
    return views


def _lone_periods(exploration: Exploration, groups: list[str]) -> list[pd.DataFrame]:
    """For all documents and each group, periods × topics: whether one document of several gives most."""
    plan, tables = exploration.plan, []
    if plan.bins is None:
        return []
    for rows in [
        np.ones(len(plan.bins.codes), bool),
        *(np.asarray(plan.groups == group) for group in groups),
    ]:
        periods = exploration.shares[rows].groupby(plan.bins.codes[rows])
        lone = (2 * periods.max() > periods.sum())[periods.size() > 2]
        tables.append(lone.reindex(range(len(plan.bins.labels)), fill_value=False))
    return tables


def _own_name(exploration: Exploration, topic: int, words: list[str]) -> str:
    """What a topic is called where no edit names it."""
    entries = exploration.run.codebook.names
    return entries[topic] if topic < len(entries) else ", ".join(words[:3])


def _model_topics(exploration: Exploration) -> list[View]:
    """For the editor: the topics as fitted, with those that were merged away. A hidden one has no words."""
    run = exploration.run
    hidden = {member for topic in exploration.edits.hide for member in exploration.members[topic]}
    views = []
    for topic, share in enumerate(exploration.model_shares[exploration.plan.used].mean(0)):
        words = (
            []
            if topic in hidden or topic in run.codebook.absent
            else leading_words(run.topics.word_scores[topic], run.words.vocabulary)
        )
        name = "(hidden)" if topic in hidden else _own_name(exploration, topic, words)
        views.append({"topic": topic, "own_name": name, "words": words, "share": rounded(share)})
    return views


def _families(exploration: Exploration, topics: list[View]) -> list[View]:
    views = []
    for family, name in zip(exploration.families["family"], exploration.families["name"], strict=True):
        words = exploration.family_words[family]
        if members := [topic for topic in topics if topic["family"] == family]:
            views.append(
                {
                    "family": family,
                    "name": name,
                    "own_name": ", ".join(words[:3]) if family in exploration.edits.families else name,
                    "words": words,
                    "topics": [topic["topic"] for topic in members],
                    "share": rounded(sum(topic["share"] for topic in members)),
                }
            )
    return sorted(views, key=lambda view: -view["share"])


def _groups(exploration: Exploration) -> list[View]:
    if exploration.groups.empty:
        return []
    table = exploration.groups.drop_duplicates("group").sort_values(
        "documents", ascending=False, kind="stable"
    )
    return table[["group", "documents", "clustered"]].rename(columns={"group": "name"}).to_dict("records")


def _in_words(exploration: Exploration) -> list[str]:
    """Each period as a sentence names it: 2016-07, the 1860s, or wave 3."""
    run, bins = exploration.run, exploration.plan.bins
    if bins is None:
        return []
    if pd.api.types.is_float_dtype(run.documents["date"]):
        return [f"{run.columns.time} {label}" for label in bins.labels]
    return [f"the {label}" if label.endswith("0s") else label for label in bins.labels]


def _series(exploration: Exploration, groups: list[str]) -> list[View]:
    """For all documents and then each group: its documents by period, and how many a peak needs."""
    trends = exploration.trends
    if trends.empty:
        return []
    series = _by_series(trends[trends["topic"] == trends["topic"].iloc[0]], groups)
    return [
        {
            "documents": rows["documents"].tolist(),
            "fewest": fewest_documents(rows["documents"].to_numpy(), series[0]["documents"].to_numpy()),
            "clustered": bool(rows["clustered"].iloc[0]),
        }
        for rows in series
    ]


def _by_series(trends: pd.DataFrame, groups: list[str]) -> list[pd.DataFrame]:
    by_group = dict(iter(trends.groupby("group")))
    return [trends[trends["group"].isna()], *(by_group[group] for group in groups)]


def _bands(rows: pd.DataFrame) -> View:
    return {name: all_rounded(rows[name]) for name in ("share", "low", "high")}
