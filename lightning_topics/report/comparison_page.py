"""A comparison's table as Markdown, and its figures as one page."""

import html
import re

import numpy as np
import pandas as pd

from lightning_topics.analysis.run_scores import SETTING, npmi_lead
from lightning_topics.figures.labels import plotted, printable

_HEADINGS = {
    "npmi": "NPMI",
    "npmi_p": "p",
    "npmi_strict": "strict NPMI",
    "diversity": "diversity",
    "f1": "F1",
    "f1_p": "p (F1)",
    "nmi": "NMI",
    "perplexity": "perplexity",
    "seconds": "seconds",
}


def markdown(summary: pd.DataFrame, baseline: str, failures: pd.DataFrame) -> str:
    lines = []
    if len(summary):
        scores = [name for name in _HEADINGS if name in summary and summary[name].notna().any()]
        header = [*SETTING, "model", "seeds"]
        lines += [_row([*header, *map(_HEADINGS.get, scores)]), "|---" * (len(header) + len(scores)) + "|"]
        for _, row in summary.iterrows():
            lines.append(_row([*row[header], *(_score(row, name) for name in scores)]))
        lines += ["", f"Mean ± standard deviation over seeds. p is Welch's test against {_text(baseline)}."]
    if len(failures):
        lines += ["", "These runs failed:", "", _row(list(failures)), "|---" * failures.shape[1] + "|"]
        lines += [_row(row) for row in failures.to_numpy().tolist()]
    return "\n".join(lines) + "\n"


def figures(summary: pd.DataFrame, links: pd.DataFrame, baseline: str) -> str:
    """NPMI by model, and each model's topics beside the baseline's: one HTML page that works offline."""
    import plotly.graph_objects as go
    from plotly.subplots import make_subplots

    settings = list(summary.groupby(SETTING, sort=False))
    kinds = ["NPMI"]
    if len(links):
        kinds += ["divergence of linked topics", f"linked topics that beat {plotted(baseline)}"]
    titles = [
        f"{plotted(corpus)}, {topics} topics: {kind}" for (corpus, topics), _ in settings for kind in kinds
    ]
    page = make_subplots(len(settings), len(kinds), subplot_titles=titles)
    for row, ((corpus, topics), scores) in enumerate(settings, start=1):
        names = [plotted(model) for model in scores["model"]]
        bars = {"type": "data", "array": scores["npmi_sd"].fillna(0)}
        page.add_trace(
            go.Scatter(x=names, y=scores["npmi"], error_y=bars, mode="markers", showlegend=False), row, 1
        )
        page.update_xaxes(type="category", row=row, col=1)
        if not len(links):
            continue
        for model, pairs in links[(links["corpus"] == corpus) & (links["topics"] == topics)].groupby(
            "model", sort=False
        ):
            place = pairs.groupby("seed").cumcount() + 1
            wins = (npmi_lead(pairs) > 0).groupby(pairs["seed"]).cumsum()
            colour = page.layout.template.layout.colorway[list(summary["model"].unique()).index(model) % 10]
            for column, values in ((2, pairs["divergence"]), (3, wins)):
                mean = values.groupby(place).mean()
                style = {"name": plotted(model), "legendgroup": plotted(model), "line_color": colour}
                page.add_trace(
                    go.Scatter(x=mean.index, y=mean, showlegend=(row, column) == (1, 2), **style), row, column
                )
                page.update_xaxes(title="pairs, closest first", row=row, col=column)
    page.update_annotations(font_size=13).update_layout(
        template="plotly_white", height=100 + 420 * len(settings)
    )
    return page.to_html(config={"displaylogo": False, "toImageButtonOptions": {"format": "svg"}})


def _score(row: pd.Series, name: str) -> str:
    if np.isnan(row[name]):
        return ""
    if name.endswith("_p"):
        return f"{row[name]:.2g}"
    digits = {"perplexity": 0, "seconds": 0, "diversity": 2}.get(name, 3)
    deviation = row[f"{name}_sd"]
    return f"{row[name]:.{digits}f}" + ("" if np.isnan(deviation) else f" ± {deviation:.{digits}f}")


def _row(cells: list[object]) -> str:
    return "| " + " | ".join(map(_text, cells)) + " |"


def _text(cell: object) -> str:
    return re.sub(r"([\\|*`\[\]])", r"\\\1", html.escape(printable(cell, 300), quote=False))
