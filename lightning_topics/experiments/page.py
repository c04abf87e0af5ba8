"""A study's tables and verdicts as Markdown, and its figures as one page."""

import html
import re

import pandas as pd

from lightning_topics.experiments.differences import SETTING, References
from lightning_topics.experiments.scores import npmi_lead
from lightning_topics.figures.labels import plotted, printable

_HEADINGS = {
    "npmi": "NPMI",
    "npmi_strict": "strict NPMI",
    "diversity": "diversity",
    "f1": "F1",
    "nmi": "NMI",
    "perplexity": "perplexity",
    "seconds": "seconds",
}
_DIGITS = {"perplexity": 0, "seconds": 0, "diversity": 2}


def markdown(summary: pd.DataFrame, found: pd.DataFrame, references: References) -> str:
    """The scores, their differences from the baseline's, and how each model fares against the control."""
    scores = [name for name in _HEADINGS if name in summary and summary[name].notna().any()]
    means = summary[[*SETTING, "model", "seeds"]].assign(
        **{_HEADINGS[name]: [_mean(row, name) for _, row in summary.iterrows()] for name in scores}
    )
    parts = [_table(means), "Mean ± standard deviation over seeds."]
    if len(against := found[(found["against"] == references.baseline) & (found["verdict"] != "")]):
        test = "a t-test that pairs the runs by seed" if references.paired else "Welch's t-test"
        parts += [
            f"Against {_text(references.baseline)}:",
            _table(_differences(against)),
            f"The 95% interval and p are from {test}. The verdict follows the corrected p, which allows for "
            f"all {len(against)} comparisons by Holm's method. More seeds may settle an unclear one.",
        ]
    if len(against := found[found["against"] == references.control]):
        models = against.groupby([*SETTING, "model"], sort=False)
        verdicts = [
            f"- {_text(f'{c}, {k} topics: {model}')} {_verdict(own)}" for (c, k, model), own in models
        ]
        parts += [f"Against the control, {_text(references.control)}:", "\n".join(verdicts)]
    return "\n\n".join(parts) + "\n"


def failed_runs(failures: pd.DataFrame) -> str:
    return f"\nThese runs failed:\n\n{_table(failures)}\n" if len(failures) else ""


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


def _mean(row: pd.Series, name: str) -> str:
    figures = row[[name, f"{name}_sd"]].dropna()
    return " ± ".join(f"{figure:.{_DIGITS.get(name, 3)}f}" for figure in figures)


def _differences(found: pd.DataFrame) -> pd.DataFrame:
    def signed(column: str) -> list[str]:
        pairs = zip(found[column], found["score"], strict=True)
        return [f"{value:+z.{_DIGITS.get(score, 3) + 1}f}" for value, score in pairs]

    columns = {
        "score": found["score"].map(_HEADINGS),
        "difference": signed("difference"),
        "interval": [f"{low} to {high}" for low, high in zip(signed("low"), signed("high"), strict=True)],
        "p": found["p_value"].map("{:.2g}".format),
        "corrected p": found["p_adjusted"].map("{:.2g}".format),
        "verdict": found["verdict"],
    }
    return found[[*SETTING, "model"]].assign(**columns)


def _verdict(found: pd.DataFrame) -> str:
    """From a model's differences from the control. NPMI leads, so a tiny gain elsewhere hides nothing."""
    judged = found[found["verdict"] != ""]
    if not len(judged):
        return "cannot be judged from one seed."
    verdicts = judged.set_index("score")["verdict"]
    if verdicts.get("npmi") == "better":
        opening = "beats it."
    else:
        scope = "NPMI" if (verdicts == "better").any() else "any score"
        opening = f"**does not beat the untrained control** on {scope}."
    lists = _differences(judged).assign(text=lambda table: table["score"] + " " + table["difference"])
    return opening + "".join(
        f" {verdict.capitalize()}: {', '.join(own)}." for verdict, own in lists.groupby("verdict")["text"]
    )


def _table(table: pd.DataFrame) -> str:
    rows = map(_row, table.to_numpy().tolist())
    return "\n".join([_row(list(table)), "|---" * table.shape[1] + "|", *rows])


def _row(cells: list[object]) -> str:
    return "| " + " | ".join(map(_text, cells)) + " |"


def _text(cell: object) -> str:
    return re.sub(r"([\\|*`\[\]])", r"\\\1", html.escape(printable(cell, 300), quote=False))
