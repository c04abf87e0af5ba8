"""The tables, cut down to what the page shows: topics that are not hidden, summaries, and the tree."""

import math
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.exploration import Exploration

View = dict[str, Any]

_SIGNIFICANT = 0.05
_HEADLINES = 3


def visible(table: pd.DataFrame, exploration: Exploration) -> pd.DataFrame:
    return table[~table["topic"].isin(exploration.edits.hide)] if len(table) else table


def topic_views(exploration: Exploration) -> dict[int, View]:
    """By number, the largest topic first."""
    topics = visible(exploration.topics, exploration).sort_values("share", ascending=False, kind="stable")
    views = {view["topic"]: view for view in topics.to_dict("records")}
    trends = visible(exploration.trends, exploration)
    for topic, series in trends[trends["group"].isna()].groupby("topic") if len(trends) else ():
        # A period with a handful of documents would win by chance.
        solid = series[series["documents"] >= series["documents"][series["documents"] > 0].median() / 4]
        peak = solid.loc[solid["share"].idxmax()]
        views[topic] |= {
            "peak": peak["period"],
            "peak_place": series["period"].tolist().index(peak["period"]),
            "peak_share": peak["share"],
            "spark": _spark(series["share"].to_numpy()),
        }
    return views


def term_views(exploration: Exploration) -> list[View]:
    """By covariate, the largest level first. `step` scales a number's slope for display."""
    effects, views = visible(exploration.effects, exploration), []
    for term in exploration.plan.design.terms:
        rows = effects[effects["term"] == term.name]
        step = 1.0 if term.level is not None else 10.0 ** round(math.log10(term.spread))
        amount = np.format_float_positional(step, trim="-")
        if term.level is not None:
            label = f"{term.covariate}: {term.level} against {term.reference}"
        elif term.covariate == exploration.run.settings.time_column:
            label = f"{term.covariate}: {amount} year{'s' * (step != 1)} later"
        else:
            label = f"{term.covariate}: {amount} more"
        clear = rows[rows["p_adjusted"] < _SIGNIFICANT].sort_values("estimate", key=np.abs, ascending=False)
        freedom = rows["degrees_of_freedom"].iloc[0]
        views.append(
            term._asdict()
            | {
                "label": label,
                "step": step,
                "freedom": None if np.isnan(freedom) else float(freedom),
                "num_clear": len(clear),
                "signs": rows.nsmallest(_HEADLINES, "p_value")[["topic", "estimate"]].to_dict("records"),
                "higher": clear[clear["estimate"] > 0]
                .head(_HEADLINES)[["topic", "estimate"]]
                .to_dict("records"),
                "lower": clear[clear["estimate"] < 0]
                .head(_HEADLINES)[["topic", "estimate"]]
                .to_dict("records"),
            }
        )
    covariates = [view["covariate"] for view in views]
    return sorted(views, key=lambda view: (covariates.index(view["covariate"]), -view["documents"]))


def theme_views(exploration: Exploration, topics: dict[int, View]) -> list[View]:
    """Themes with their `children`. A topic is listed where it is prominent, and where most of it lies."""
    table = exploration.themes
    if table.empty:
        return []
    weights = table[table["mode"] == "topic"]
    homes = weights.loc[weights.groupby("label")["weight"].idxmax()].query("weight > 0")
    themes = []
    for theme, rows in table.groupby("theme"):
        children = []
        for place, (subtheme, own) in enumerate(rows.groupby("subtheme"), start=1):
            child: View = _node(own, topics) | {"number": f"{theme}.{place}"}
            at_home = set(homes["label"][homes["subtheme"] == subtheme].astype(int))
            child["listed"] = [
                (topic, weight) for topic, weight in child["topics"] if weight >= 0.08 or topic in at_home
            ] or child["topics"][:1]
            children.append(child)
        themes.append(_node(rows, topics) | {"number": str(theme), "children": children})
    return themes


def comparison_views(exploration: Exploration) -> list[View]:
    return [
        {
            "count": count,
            "npmi": rows["npmi"].mean(),
            "stability": rows["stability"].mean(),
            "diversity": len(set(words := " ".join(rows["words"]).split())) / len(words),
            "words": rows["words"].tolist(),
        }
        for count, rows in exploration.comparison.groupby("num_topics")
    ]


def _node(rows: pd.DataFrame, topics: dict[int, View]) -> View:
    weight = rows["weight"][rows["mode"] == "topic"].sum()
    who, when, what = (
        rows[rows["mode"] == mode].groupby("label", sort=False)["weight"].sum() / weight
        for mode in ("group", "period", "topic")
    )
    leading = [
        (int(label), share) for label, share in what.nlargest(len(what)).items() if int(label) in topics
    ]
    first, last = when.index[np.searchsorted(when.cumsum(), [0.1, 0.9])]
    return {
        "title": " · ".join(
            topics[topic]["name"].split(", ")[0] for topic, share in leading[:3] if share >= leading[0][1] / 8
        ),
        "weight": weight,
        "topics": leading,
        "who": [(label, share) for label, share in who.nlargest(3).items() if share >= min(0.1, who.max())],
        "when": first if first == last else f"{first} to {last}",
        "spark": _spark(when.to_numpy()),
        "groups": list(who.round(5).items()),
        "periods": when.round(5).tolist(),
    }


def _spark(values: np.ndarray) -> str:
    """An SVG path of bars in a box of 100 × 20, from zero to the largest value."""
    heights, width = 20 * np.nan_to_num(values) / max(np.nanmax(values), 1e-12), 100 / len(values)
    return "M0 20" + "".join(f"V{20 - height:.1f}h{width:.3f}" for height in heights) + "V20z"
