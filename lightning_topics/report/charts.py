"""The workbook's charts of the main figures. They are Excel's own, so a client can restyle them."""

from collections.abc import Iterator

import pandas as pd

from lightning_topics.analysis.stats.holm import CLEAR
from lightning_topics.report.sheets import SMALL_BASE, Book, Chart
from lightning_topics.run.listed import lists_passages
from lightning_topics.run.peaks import marked_trends
from lightning_topics.run.periods import axis_note
from lightning_topics.run.tables.declared import Tables

_BARS = 10
_SERIES = 5


def write_charts(book: Book, tables: Tables, topics: pd.DataFrame) -> None:
    book.charts("Charts", [chart for chart in _charts(tables, topics) if chart.table.notna().any(axis=None)])


def _charts(tables: Tables, topics: pd.DataFrame) -> Iterator[Chart]:
    if tables.coded:
        largest = tables.coder.set_index("category")["share"].dropna().nlargest(_BARS)
        yield Chart("bar", "The largest categories: part of the documents", largest.to_frame("Share"))
    # Nearly every long document raises nearly every topic, so there the share says more.
    size, heading, meaning = (
        ("share", "Share", "share of the average document")
        if lists_passages(tables.run)
        else ("mentions", "Raised in", "part of the documents that raise each")
    )
    ranked = topics.nlargest(_BARS, size)
    yield Chart("bar", f"The largest topics: {meaning}", ranked.set_index("label")[size].to_frame(heading))
    if outcome := tables.run.columns.outcome:
        clear = tables.drivers[
            (tables.drivers["p_adjusted"] < CLEAR) & tables.drivers["topic"].isin(topics.index)
        ]
        clear = clear.loc[clear["impact"].abs().nlargest(_BARS).index].sort_values("impact")
        labels = clear["topic"].map(topics["label"]).astype(str) + ": " + clear["tone"].astype(str)
        title = f"The clear drivers of {outcome}: how often, times how much"
        yield Chart("bar", title, clear["impact"].set_axis(labels).to_frame("Impact"), "decimal")
    first = ranked["label"][:_SERIES]
    if len(groups := tables.groups):
        kept = (
            groups[groups["effective"] >= SMALL_BASE].drop_duplicates("group").nlargest(_SERIES, "documents")
        )
        table = groups.pivot(index="topic", columns="group", values=size).loc[
            first.index, kept["group"].sort_index()
        ]
        which = f", for its {len(kept)} largest groups" * (len(kept) < groups["group"].nunique())
        if len(kept) > 1:
            yield Chart("bar", f"By {tables.run.columns.group}{which}: {meaning}", table.set_axis(first))
    if (bins := tables.plan.bins) is not None and len(bins.labels) > 1:
        lines = marked_trends(tables).query("group.isna()")
        table = lines.assign(share=lines["share"].where(lines["sure"])).pivot(
            index="period", columns="topic", values="share"
        )
        title = (
            f"Over time: share of the average document. A gap has too little to go on. {axis_note(tables)}"
        )
        yield Chart("line", title.strip(), table.loc[bins.labels, first.index].set_axis(first, axis=1))
