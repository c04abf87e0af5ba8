"""A run's sizes, trends and groups as plotly figures. Each takes a table with a `name` and a `share`."""

from itertools import cycle

import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb, qualitative

from lightning_topics.figures.labels import plotted

_COLOURS = qualitative.D3
_ROW_PIXELS = 24
_LONGEST = 200  # characters of a label


def size_figure(topics: pd.DataFrame) -> go.Figure:
    """A bar for each topic, in the table's order."""
    bars = go.Bar(x=topics["share"], y=_names(topics), orientation="h", error_x=_intervals(topics))
    return _by_topic(go.Figure(bars, {"colorway": _COLOURS}), len(topics), 1)


def group_figure(groups: pd.DataFrame) -> go.Figure:
    """A row for each topic, with a bar for each `group`."""
    bars = [
        go.Bar(
            x=rows["share"],
            y=_names(rows),
            name=plotted(group, _LONGEST),
            orientation="h",
            error_x=_intervals(rows),
        )
        for group, rows in groups.groupby("group", sort=False)
    ]
    figure = go.Figure(bars, {"colorway": _COLOURS, "barmode": "group"})
    return _by_topic(figure, groups["topic"].nunique(), len(bars))


def trend_figure(trends: pd.DataFrame) -> go.Figure:
    """A line for each topic over the `period`s, in its band. A period with no texts is a gap."""
    figure = go.Figure()
    for (topic, rows), colour in zip(trends.groupby("topic", sort=False), cycle(_COLOURS)):
        name, shade = _names(rows)[0], "rgba({}, {}, {}, 0.15)".format(*hex_to_rgb(colour))
        banded = rows["low"].notna()
        outline: list[tuple[str | None, float | None]] = []
        for _, own in rows[banded].groupby((~banded).cumsum()[banded]):
            outline += [*zip(own["period"], own["low"], strict=True)]
            outline += [*zip(own["period"][::-1], own["high"][::-1], strict=True), (None, None)]
        line = {"name": name, "legendgroup": str(topic), "line": {"color": colour}}
        figure.add_scatter(x=rows["period"], y=rows["share"], mode="lines+markers", **line)
        if outline:
            band = {"fill": "toself", "fillcolor": shade, "showlegend": False, "hoverinfo": "skip"}
            periods, limits = zip(*outline, strict=True)
            figure.add_scatter(x=periods, y=limits, mode="none", **line, **band)
    figure.update_xaxes(type="category", categoryarray=trends["period"].unique())
    figure.update_yaxes(title="Share, with 95% intervals", tickformat=".0%", rangemode="tozero")
    return figure.update_layout(template="simple_white")


def _by_topic(figure: go.Figure, topics: int, bars: int) -> go.Figure:
    figure.update_xaxes(title="Share, with 95% intervals", tickformat=".1~%")
    figure.update_yaxes(type="category", autorange="reversed", automargin=True)
    height = 120 + topics * max(_ROW_PIXELS, 10 * bars + 8)
    return figure.update_layout(template="simple_white", height=height, margin={"t": 30})


def _intervals(rows: pd.DataFrame) -> dict[str, object]:
    above, below = rows["high"] - rows["share"], rows["share"] - rows["low"]
    return {"array": above, "arrayminus": below, "thickness": 1, "width": 0}


def _names(rows: pd.DataFrame) -> list[str]:
    """Two topics of one name get their numbers, or their bars would pile up."""
    shared = rows.groupby("name")["topic"].transform("nunique") > 1
    names = rows["name"].mask(shared, rows["name"] + " " + rows["topic"].astype(str))
    return [plotted(name, _LONGEST) for name in names]
