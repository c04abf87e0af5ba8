"""Figures for print. They are Matplotlib's, and need the `print` extra."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.figures.hierarchy import CLEAR_PARENT
from lightning_topics.figures.labels import Hierarchy, printable, topic_labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# In inches and points, for a page of one column.
_WIDTH = 7.0
_ROW = 0.19
_TEXT: dict[str, Any] = {"fontsize": 8, "parse_math": False}  # a "$" in a label stays a "$"
_INK = "#2166ac"
_MOST_TICKS = 14


class _Branch(NamedTuple):
    label: str
    size: float
    children: list["_Branch"]
    belonging: float = math.nan  # the part of it that lies in its parent, where that is known


def tree_figure(tables: Hierarchy, words: int = 6) -> "Figure":
    """Each topic under its main parent, with its leading words and its share of the level.

    The last column says how much of a topic lies in that parent. Its line is as thick as that part, and is
    dashed where the topic is divided between parents.
    """
    orphans: list[_Branch] = []
    below: dict[int, list[_Branch]] = {}
    for level in range(len(tables.ranks)):
        topics, children, below = tables.topics(level), below, {}
        for topic, label in enumerate(topic_labels(tables, level, words)):
            share, parent, weight = (topics[name][topic] for name in ("share", "parent", "parent_weight"))
            branch = _Branch(label, share, children.get(topic, []), weight)
            (orphans if pd.isna(parent) else below.setdefault(parent, [])).append(branch)
    return _tree(orphans)


def family_figure(topics: pd.DataFrame, families: pd.DataFrame) -> "Figure":
    """The tree of an exploration, from the tables `topics` and `families`. Hidden topics are left out."""
    shown = topics[~topics["hidden"]] if "hidden" in topics else topics
    names = dict(zip(families["family"], families["name"], strict=True))
    return _tree(
        [
            _Branch(
                names[family],
                own["share"].sum(),
                [_Branch(row.name, row.share, []) for row in own.itertuples()],
            )
            for family, own in shown.groupby("family")
        ]
    )


def profile_figure(tables: Hierarchy, levels: Sequence[int] | None = None, words: int = 5) -> "Figure":
    """A row for each topic of those levels: its words, and how it divides among each other mode's labels."""
    levels = range(len(tables.ranks)) if levels is None else levels
    modes = [mode for mode in tables.modes if mode != tables.topic_mode]
    panels = [[tables.profile(level, mode).T for mode in modes] for level in levels]
    ranks = [len(row[0]) for row in panels]
    figure = _figure(1.7 + _ROW * sum(ranks) + 0.3 * len(ranks))
    grid = figure.subplots(len(ranks), len(modes), height_ratios=ranks, squeeze=False)
    largest = {mode: max(row[place].max(axis=None) for row in panels) for place, mode in enumerate(modes)}
    images = {}
    for level, rank, axes, frames in zip(levels, ranks, grid, panels, strict=True):
        for axis, mode, frame in zip(axes, modes, frames, strict=True):
            images[mode] = axis.pcolormesh(
                frame.to_numpy(), cmap="Blues", vmin=0, vmax=largest[mode], rasterized=frame.size > 5000
            )
            axis.set(xticks=[], yticks=[], ylim=(rank, 0))
            axis.set_title(f"{printable(mode)}, rank {rank}", **_TEXT)
        axes[0].set_yticks(np.arange(rank) + 0.5, topic_labels(tables, level, words), **_TEXT)
    for axis, frame in zip(grid[-1], panels[-1], strict=True):
        ticks = np.arange(0, frame.shape[1], -(-frame.shape[1] // _MOST_TICKS))
        axis.set_xticks(
            ticks + 0.5, [printable(label, 18) for label in frame.columns[ticks]], rotation=90, **_TEXT
        )
    for image, column in zip(images.values(), grid.T, strict=True):
        _colour_bar(figure, image, column, "part of the topic", location="top")
    return figure


def comparison_figure(methods: Mapping[str, Mapping[str, Any]]) -> "Figure":
    """A row of panels for each method, and a column for each title.

    Args:
        methods: by name, the panels by title. A tensor of three modes, such as `reconstruct(level)`, shows
            its largest entries along the last mode. A matrix holds child-to-parent weights, from 0 to 1.
    """
    rows = {name: {title: np.asarray(panel) for title, panel in row.items()} for name, row in methods.items()}
    panels = [panel for row in rows.values() for panel in row.values()]
    if not panels or any(panel.ndim not in (2, 3) for panel in panels):
        raise InputError("A comparison needs one or more panels, each a matrix or a tensor of three modes.")
    titles = list(dict.fromkeys(title for row in rows.values() for title in row))
    largest = max((panel.max() for panel in panels if panel.ndim == 3), default=1)
    figure = _figure(0.3 + len(rows) * min(5.4 / len(titles), 1.5))
    grid = figure.subplots(len(rows), len(titles), squeeze=False)
    images = {}
    for axes, (name, row) in zip(grid, rows.items(), strict=True):
        for axis, title in zip(axes, titles, strict=True):
            axis.set(xticks=[], yticks=[], frame_on=title in row)
            if title in row:
                kind, values, colours, top = (
                    ("entry", row[title].max(2), "viridis", largest)
                    if row[title].ndim == 3
                    else ("weight", row[title], "Blues", 1)
                )
                images[kind] = axis.imshow(
                    values, colours, aspect="auto", interpolation="none", vmin=0, vmax=top
                )
        axes[0].set_ylabel(printable(name), **_TEXT)
    for axis, title in zip(grid[0], titles, strict=True):
        axis.set_title(printable(title), **_TEXT)
    for kind, image in images.items():
        _colour_bar(figure, image, grid, kind)
    return figure


def save_figure(figure: "Figure", path: str | Path) -> None:
    """As PDF, SVG or PNG, by the name's ending. Text stays text, and a PDF embeds its fonts as TrueType."""
    from matplotlib import rc_context

    if Path(path).suffix.lower() not in (".pdf", ".svg", ".png"):
        raise InputError(f"The name {path} must end in .pdf, .svg or .png.")
    with rc_context({"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "lightning-topics"}):
        figure.savefig(
            path, dpi=300, metadata={"Date": None} if Path(path).suffix.lower() == ".svg" else None
        )


def _figure(height: float) -> "Figure":
    try:
        from matplotlib.figure import Figure
    except ModuleNotFoundError:
        raise ImportError(
            "Figures for print need Matplotlib: pip install 'lightning-topics[print]'"
        ) from None
    return Figure((_WIDTH, height), layout="constrained")


def _colour_bar(figure: "Figure", image: Any, grid: np.ndarray, label: str, location: str = "right") -> None:
    bar = figure.colorbar(image, ax=grid, location=location, shrink=0.7, aspect=25, pad=0.015)
    bar.set_label(label, **_TEXT)
    bar.ax.tick_params(labelsize=7)


def _tree(roots: list[_Branch]) -> "Figure":
    """An outline with a line for each branch, the largest first, beside a bar of its size."""
    lines: list[tuple[_Branch, int, int | None]] = []

    def add(branches: list[_Branch], depth: int, parent: int | None) -> None:
        for branch in sorted(branches, key=lambda branch: -branch.size):
            lines.append((branch, depth, parent))
            add(branch.children, depth + 1, len(lines) - 1)

    add(roots, 0, None)
    figure = _figure(0.3 + _ROW * len(lines))
    outline, bars = figure.subplots(1, 2, sharey=True, width_ratios=[3, 1])
    column = {"transform": bars.get_yaxis_transform(), "ha": "right", "va": "center", **_TEXT}
    if weighed := any(not math.isnan(branch.belonging) for branch, _, _ in lines):
        bars.text(0, -1, "share", style="italic", **column | {"ha": "left"})
        bars.text(1, -1, "in its parent", style="italic", **column)
    for row, (branch, depth, parent) in enumerate(lines):
        left = 0.04 * depth
        weight = "normal" if depth else "bold"
        outline.text(left, row, printable(branch.label, 75), va="center", weight=weight, **_TEXT)
        if parent is not None:
            outline.plot([left - 0.035] * 2, [parent + 0.45, row], color="0.55", lw=0.6)
            (link,) = outline.plot([left - 0.035, left - 0.006], [row, row], color="0.55", lw=0.6)
            if not math.isnan(branch.belonging):
                style = (0, (1.5, 1)) if branch.belonging < CLEAR_PARENT else "solid"
                link.set(color=_INK, lw=2.4 * branch.belonging, ls=style, solid_capstyle="butt")
                bars.text(1, row, f"{branch.belonging:.0%}", **column)
        bar = bars.barh(row, branch.size, 0.7, color=_INK, alpha=0.65**depth)
        bars.bar_label(bar, [f"{branch.size:.1%}"], padding=2, **_TEXT)
    outline.set(xlim=(0, 1), ylim=(len(lines) - 0.5, -0.5 - weighed))
    bars.margins(x=0.9 if weighed else 0.35)
    for axis in (outline, bars):
        axis.set_axis_off()
    return figure
