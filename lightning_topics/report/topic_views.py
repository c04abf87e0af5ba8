"""Topics and families, as the page's scripts read them."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.stability import COLUMNS, STEADY, size_range
from lightning_topics.report.library import origins
from lightning_topics.report.news_views import change_views
from lightning_topics.report.packing import View, all_rounded, rounded
from lightning_topics.run.cautions import remedies
from lightning_topics.run.listed import listed_topics, raising_any
from lightning_topics.run.news import news_quotes
from lightning_topics.run.peaks import leading_groups
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.tables.topics import quotes

_BANDS = ("share", "low", "high")


def shown_topics(tables: Tables) -> pd.DataFrame:
    """`tables.topics` without the hidden ones, the largest first, with the listed texts that each
    leads as `passages`, and whether it is `unsteady`."""
    table, led = tables.topics, listed_topics(tables).value_counts()
    table = table.assign(
        passages=led.reindex(table["topic"], fill_value=0).to_numpy(), unsteady=table["stability"] < STEADY
    )
    return table[~table["hidden"]].sort_values("share", ascending=False, kind="stable")


def topic_views(tables: Tables, groups: list[str], trends: pd.DataFrame) -> list[View]:
    """`trends` are `marked_trends`. What is given by group is in the order of `groups`."""
    naming = tables.naming
    means, lines = (dict(iter(own.groupby("topic"))) if len(own) else {} for own in (tables.groups, trends))
    said, leaders = quote_views(tables, quotes(tables)), leading_groups(tables)
    changes = change_views(tables)
    to_do = remedies(tables)
    news, views = quote_views(tables, news_quotes(tables)), []
    for row in shown_topics(tables).to_dict("records"):
        topic, members = row["topic"], tables.contents.members[row["topic"]]
        words = tables.words[tables.words["topic"] == topic]
        view = {name: row[name] for name in ("topic", "name", "documents", "passages", "unsteady", "basis")}
        view |= _refits(tables, row) | {
            "suggestion": asdict(naming.written[topic]) if topic in naming.written else None,
            "words": tables.contents.top_words[topic],
            "relevance": list(zip(words["word"], all_rounded(words["relevance"]), strict=True)),
            **{name: rounded(row[name]) for name in _BANDS},
            "mentions": rounded(row["mentions"]),
            "family": None if pd.isna(row["family"]) else row["family"],
            "members": members,
            "absent": topic in tables.contents.absent,
            "quotes": said.get(topic, []),
            "together": [
                {"topic": one.other, "documents": one.documents, "lift": rounded(one.lift)}
                for one in tables.together[tables.together["topic"] == topic].itertuples()
            ],
            "leading_group": leaders.get(topic),
            "remedy": to_do.get(topic),
        }
        if change := changes.get(topic):
            view |= {"new": change["verdict"] == "new", "news": news.get(topic, []), "change": change}
        if view["absent"]:  # its words are noise
            view |= {"words": [], "relevance": []}
        if means:
            own = means[topic].set_index("group").loc[groups]
            view["groups"] = _bands(own)
            view["group_mentions"] = _bands(own, ("mentions", "mentions_low", "mentions_high"))
        if lines:
            view["trends"] = [_line(rows, view["absent"]) for rows in by_series(lines[topic], groups)]
        views.append(view)
    return views


def quote_views(tables: Tables, quotes: pd.DataFrame) -> dict[int, list[View]]:
    about = origins(tables, quotes["row"].to_numpy(int) - 1)
    table = quotes.assign(origin=[[own[i] for own in about.values() if own[i]] for i in range(len(quotes))])
    columns = ["quote", "origin", "row", "passage"]
    return {int(topic): own[columns].to_dict("records") for topic, own in table.groupby("topic")}


def family_views(tables: Tables, topics: list[View]) -> list[View]:
    """Each holds its `topics` that are shown, and its share is theirs."""
    views: list[View] = []
    for number, family in tables.naming.families.items():
        if number in tables.naming.shown_families:
            members = [topic for topic in topics if topic["family"] == number]
            views.append(
                {
                    "family": number,
                    "name": family.name,
                    "suggestion": family.written and asdict(family.written),
                    "topics": [topic["topic"] for topic in members],
                    "share": rounded(sum(topic["share"] for topic in members)),
                    "mentions": rounded(raising_any(tables, [topic["topic"] for topic in members])),
                }
            )
    return sorted(views, key=lambda view: -view["share"])


def by_series(trends: pd.DataFrame, groups: list[str]) -> list[pd.DataFrame]:
    """The rows for all documents, and then those of each group."""
    by_group = dict(iter(trends.groupby("group")))
    return [trends[trends["group"].isna()], *(by_group[group] for group in groups)]


def _refits(tables: Tables, row: View) -> View:
    """The refits knew nothing of a merge, so a merged topic has only its weakest member's `returns`."""
    run, topic = tables.run, row["topic"]
    own = run.refits.stability.reindex(columns=COLUMNS)
    own = own[(own["topic"] == topic) & (not row["merged"] and topic not in tables.contents.reshaped)]
    sizes = size_range(own, pd.Series({topic: row["passages"]})).loc[topic]
    return {
        "returns": None if np.isnan(row["stability"]) else round(row["stability"] * run.asked["refits"]),
        "sizes": None if sizes.isna().any() else list(map(int, sizes)),
        "refits": [
            {
                # Where no overlap is recorded, a topic that did not return has what pairing left over.
                "words": list(one.words) if one.returned or not np.isnan(one.overlap) else [],
                "returned": bool(one.returned),
                "overlap": rounded(one.overlap),
                "size": None if np.isnan(one.size) else round(one.size * row["passages"]),
            }
            for one in own.itertuples()
        ],
    }


def _line(rows: pd.DataFrame, absent: bool) -> View:
    peak = None if absent or not rows["peak"].any() else int(rows["peak"].argmax())
    return _bands(rows) | {
        "usual": rounded(rows["usual"].iloc[0]),
        "unsure": np.flatnonzero(~rows["sure"] & (rows["documents"] >= rows["fewest"])).tolist(),
        "peak": peak,
        "peak_texts": None if peak is None else int(rows["texts"].iloc[peak]),
    }


def _bands(rows: pd.DataFrame, columns: tuple[str, ...] = _BANDS) -> View:
    return {name: all_rounded(rows[column]) for name, column in zip(_BANDS, columns, strict=True)}
