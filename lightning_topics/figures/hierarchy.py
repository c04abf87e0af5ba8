"""Figures of a hierarchy: its factors, its child-to-parent weights and its approximations."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.figures.labels import Hierarchy, plotted, topic_labels

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# A topic with less than this part in its main parent is shown as divided between parents.
CLEAR_PARENT = 0.75

# A mode with more rows than this shows only each topic's leading labels. The topic mode has the lower limit,
# since the order of its rows means nothing.
_MOST_ROWS = 400
_MOST_TOPIC_ROWS = 50
_MOST_TICKS = 50
_ROW_PIXELS = 16
_GAP_PIXELS = 130  # room for slanted labels
_LABEL_WORDS = 2


def hierarchy_figures(tables: Hierarchy) -> dict[str, "Figure"]:
    """Every figure of a fit, by name: "factors_0", "factors_1", …, and "parents" if it has two levels."""
    figures = {f"factors_{level}": factor_heatmaps(tables, level) for level in range(len(tables.ranks))}
    return figures | ({"parents": parent_heatmaps(tables)} if len(tables.ranks) > 1 else {})


def factor_heatmaps(tables: Hierarchy, level: int, words: int = 5) -> "Figure":
    """A heat map for each mode's factor. A long mode shows only `words` leading labels for each topic."""
    level = range(len(tables.ranks))[level]
    panels = {}
    for mode in tables.modes:
        factor = tables.factor(level, mode)
        if len(factor) > (_MOST_TOPIC_ROWS if mode == tables.topic_mode else _MOST_ROWS):
            leading = [label for topic in factor for label in factor[topic].nlargest(words).index]
            factor = factor.loc[list(dict.fromkeys(leading))]
        panels[mode] = factor.set_axis(topic_labels(tables, level, _LABEL_WORDS), axis=1)
    title = f"Level {level}: {tables.ranks[level]} topics, relative error {tables.errors[level]:.3f}"
    return _heatmaps([panels], title, "loading", "topic")


def parent_heatmaps(tables: Hierarchy) -> "Figure":
    """How each topic (row) divides among the next level's (columns), in every mode."""
    labels = [topic_labels(tables, level, _LABEL_WORDS) for level in range(len(tables.ranks))]
    rows = [
        {
            mode: pd.DataFrame(tables.parents(level, mode).to_numpy(), labels[level], labels[level + 1])
            for mode in tables.modes
        }
        for level in range(len(tables.ranks) - 1)
    ]
    return _heatmaps(rows, "Children and their parents", "weight", "parent")


def approximation_heatmaps(tensors: Mapping[str, Any]) -> "Figure":
    """Dense tensors side by side, by name. Row m shows each one's largest entries along mode m.

    Args:
        tensors: arrays of three modes and one shape, such as the data and each level's `reconstruct`.
    """
    arrays = {name: np.asarray(tensor) for name, tensor in tensors.items()}
    if not arrays or any(array.ndim != 3 for array in arrays.values()):
        raise InputError("Approximations can be drawn only for one or more tensors of three modes.")
    rows = [{name: pd.DataFrame(array.max(mode)) for name, array in arrays.items()} for mode in range(3)]
    figure = _heatmaps(rows, "The largest entry along each mode", "value", "")
    figure.update_xaxes(showticklabels=False).update_yaxes(showticklabels=False)
    for mode in range(3):
        figure.update_yaxes(title_text=f"along mode {mode}", row=mode + 1, col=1)
    return figure.update_layout(height=900)


def rank_figure(table: pd.DataFrame, ranks: Sequence[int]) -> "Figure":
    """The errors and the agreement at each rank, from the table of `advise_ranks`. Lines mark `ranks`."""
    from plotly.subplots import make_subplots

    score = "deviance" if "val_deviance" in table else "error"
    figure = make_subplots(2, 1, shared_xaxes=True, vertical_spacing=0.06)
    for row, column, name in (
        (1, f"train_{score}", "fitted entries"),
        (1, f"val_{score}", "held-out entries"),
        (2, "agreement", "agreement"),
    ):
        figure.add_scatter(x=table.index, y=table[column], name=name, showlegend=row == 1, row=row, col=1)
    for rank in ranks:
        figure.add_vline(rank, line_dash="dot", line_color="grey")
    figure.update_yaxes(title_text=f"relative {score}", row=1)
    figure.update_yaxes(title_text="agreement between starts", range=[0, 1.05], row=2)
    figure.update_xaxes(title_text="rank", dtick=1, row=2)
    title = f"Suggested ranks: {', '.join(map(str, ranks))}"
    return figure.update_traces(mode="lines+markers").update_layout(title_text=title, template="plotly_white")


def _heatmaps(rows: Sequence[Mapping[str, pd.DataFrame]], title: str, quantity: str, across: str) -> "Figure":
    from plotly.subplots import make_subplots

    columns = len(rows[0])
    heights = [max(160, _ROW_PIXELS * min(max(map(len, row.values())), _MOST_TICKS)) for row in rows]
    total = sum(heights) + _GAP_PIXELS * (len(rows) - 1)
    figure = make_subplots(
        len(rows),
        columns,
        column_titles=[plotted(name) for name in rows[0]],
        row_heights=heights,
        horizontal_spacing=(0.45 if across else 0.15) / columns,
        vertical_spacing=_GAP_PIXELS / total,
    )
    for row, panels in enumerate(rows, start=1):
        for column, frame in enumerate(panels.values(), start=1):
            # Cells sit at positions, not at labels: plotly would take "2016" for a number, or merge two.
            labels = [plotted(label) for label in frame.index]
            figure.add_heatmap(
                z=frame.to_numpy().round(4),
                text=[[label] * frame.shape[1] for label in labels],
                hovertemplate="%{text}: %{z}<extra></extra>",
                coloraxis="coloraxis",
                row=row,
                col=column,
            )
            ticks = range(0, len(frame), -(-len(frame) // _MOST_TICKS))
            short = [plotted(frame.index[tick], 18) for tick in ticks]
            place = {"row": row, "col": column}
            figure.update_yaxes(tickvals=list(ticks), ticktext=short, autorange="reversed", **place)
            names = [plotted(name) for name in frame.columns]
            figure.update_xaxes(tickvals=list(range(len(names))), ticktext=names, title_text=across, **place)
    return figure.update_layout(
        title_text=title,
        height=total + 240,
        template="plotly_white",
        coloraxis={"colorscale": "Blues", "cmin": 0, "colorbar": {"title": quantity, "thickness": 14}},
    )
