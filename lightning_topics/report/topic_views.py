"""Topics and families, as the page's scripts read them."""

from collections import defaultdict
from dataclasses import asdict
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.stability import COLUMNS, STEADY, size_range
from lightning_topics.report.library import origins
from lightning_topics.report.news_views import change_views
from lightning_topics.report.packing import Rows, View, all_rounded, bands, figures, parted, rounded
from lightning_topics.run.listed import listed_topics, raising_any
from lightning_topics.run.news import news_quotes
from lightning_topics.run.peaks import leading_groups, marked_trends
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.tables.shaping import remedies
from lightning_topics.run.tables.topics import quotes


class Breakdown(NamedTuple):
    """Each topic's figures by group and by period. Either is empty in a run that lacks that column."""

    groups: dict[int, Rows]
    lines: dict[int, list[Rows]]  # of `marked_trends`: for all documents, and then for each group

    @classmethod
    def of(cls, tables: Tables, groups: list[str]) -> Self:
        """With the groups in this order."""

        def numbered(table: pd.DataFrame) -> pd.DataFrame:
            return table.assign(line=pd.Index(groups, object).get_indexer(table["group"]) + 1)

        means = parted(numbered(tables.groups).sort_values("line"), "topic") if groups else {}
        if tables.plan.bins is None:
            return cls(means, {})
        rows, lines = parted(numbered(marked_trends(tables)), "topic", "line"), range(len(groups) + 1)
        return cls(means, {topic: [rows[topic, line] for line in lines] for topic in tables.shares})


def shown_topics(tables: Tables) -> pd.DataFrame:
    """`tables.topics` without the hidden ones, the largest first.

    It adds `unsteady`, and `passages`: the number of listed texts that each topic leads.
    """
    table, led = tables.topics, listed_topics(tables).value_counts()
    table = table.assign(
        passages=led.reindex(table["topic"], fill_value=0).to_numpy(), unsteady=table["stability"] < STEADY
    )
    return table[~table["hidden"]].sort_values("share", ascending=False, kind="stable")


def topic_views(tables: Tables, by: Breakdown) -> list[View]:
    naming, contents, table = tables.naming, tables.contents, shown_topics(tables)
    said, news = (quote_views(tables, own(tables)) for own in (quotes, news_quotes))
    words, together = parted(tables.words, "topic"), _records(tables.together)
    leaders, to_do, changes = leading_groups(tables), remedies(tables), change_views(tables)
    refits, views = _refits(tables, table.set_index("topic")), []
    for row in table.to_dict("records"):
        topic, absent = row["topic"], row["topic"] in contents.absent
        own = {} if absent else words[topic]  # an absent topic's words are noise
        view = {name: row[name] for name in ("topic", "name", "documents", "passages", "unsteady", "basis")}
        view |= refits[topic] | figures(row, ("share", "low", "high", "mentions"))
        view |= {
            "suggestion": asdict(naming.written[topic]) if topic in naming.written else None,
            "words": [] if absent else contents.top_words[topic],
            "relevance": list(zip(own["word"], all_rounded(own["relevance"]), strict=True)) if own else [],
            "family": None if pd.isna(row["family"]) else row["family"],
            "members": contents.members[topic],
            "absent": absent,
            "quotes": said.get(topic, []),
            "together": [
                {"topic": one["other"], "documents": one["documents"], "lift": rounded(one["lift"])}
                for one in together[topic]
            ],
            "leading_group": leaders.get(topic),
            "remedy": to_do.get(topic),
        }
        if change := changes.get(topic):
            view |= {"new": change["verdict"] == "new", "news": news.get(topic, []), "change": change}
        if by.groups:
            view |= {"groups": bands(by.groups[topic]), "group_mentions": bands(by.groups[topic], "mentions")}
        if by.lines:
            view["trends"] = [_line(rows, absent) for rows in by.lines[topic]]
        views.append(view)
    return views


def quote_views(tables: Tables, quotes: pd.DataFrame) -> dict[int, list[View]]:
    about = origins(tables, quotes["row"].to_numpy(int) - 1)
    table = quotes.assign(origin=[[own[i] for own in about.values() if own[i]] for i in range(len(quotes))])
    columns = ["quote", "origin", "row", "passage"]
    return {
        topic: [{name: one[name] for name in columns} for one in own]
        for topic, own in _records(table).items()
    }


def family_views(tables: Tables, topics: list[View]) -> list[View]:
    """Each holds its `topics` that are shown, and its share is theirs."""
    views: list[View] = []
    for number, family in tables.naming.families.items():
        if number in tables.naming.shown_families:
            shares = {topic["topic"]: topic["share"] for topic in topics if topic["family"] == number}
            views.append(
                {
                    "family": number,
                    "name": family.name,
                    "suggestion": family.written and asdict(family.written),
                    "topics": list(shares),
                    "share": rounded(sum(shares.values())),
                    "mentions": rounded(raising_any(tables, list(shares))),
                }
            )
    return sorted(views, key=lambda view: -view["share"])


def _records(table: pd.DataFrame) -> dict[int, list[View]]:
    """By topic. One that has no row gets an empty list."""
    rows = defaultdict[int, list[View]](list)
    for row in table.to_dict("records"):
        rows[row["topic"]].append(row)
    return rows


def _refits(tables: Tables, topics: pd.DataFrame) -> dict[int, View]:
    """The refits knew nothing of a merge, so a merged topic has only its weakest member's `returns`."""
    as_fitted = topics.index[topics["merged"] == ""].difference(list(tables.contents.reshaped))
    table = tables.run.refits.stability.reindex(columns=COLUMNS)
    table = table[table["topic"].isin(as_fitted)]
    refits, ranges = _records(table), size_range(table, topics["passages"]).dropna().T.to_dict("list")
    return {
        topic: {
            "returns": None if np.isnan(stability) else round(stability * tables.run.asked["refits"]),
            "sizes": ranges.get(topic),
            "refits": [_refit(one, passages) for one in refits[topic]],
        }
        for topic, stability, passages in topics[["stability", "passages"]].itertuples()
    }


def _refit(row: View, passages: int) -> View:
    return {
        # An older run recorded no overlap. There, a topic that did not return was paired with a leftover.
        "words": list(row["words"]) if row["returned"] or not np.isnan(row["overlap"]) else [],
        "returned": bool(row["returned"]),
        "overlap": rounded(row["overlap"]),
        "size": None if np.isnan(row["size"]) else round(row["size"] * passages),
    }


def _line(rows: Rows, absent: bool) -> View:
    peak = None if absent or not rows["peak"].any() else int(rows["peak"].argmax())
    return bands(rows) | {
        "usual": rounded(rows["usual"][0]),
        "unsure": np.flatnonzero(~rows["sure"] & (rows["documents"] >= rows["fewest"])).tolist(),
        "peak": peak,
        "peak_texts": None if peak is None else int(rows["texts"][peak]),
    }
