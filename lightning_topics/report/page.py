"""The report as one HTML file that needs no network."""

from dataclasses import asdict
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from lightning_topics.analysis import stability
from lightning_topics.analysis.exploration import Exploration
from lightning_topics.report import summaries
from lightning_topics.report.library import pack, pack_library

MAX_PAGE_BYTES = 14_000_000

_SCRIPTS = ("page.js", "figures.js", "documents.js", "topic.js", "overall.js", "start.js")
_FEWEST_LIBRARY_BYTES = 1_000_000


def render_page(exploration: Exploration) -> str:
    """Users' text enters the markup only through autoescape, and the scripts only as packed data."""
    from plotly.offline import get_plotlyjs

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {"number": "{:,}".format, "percent": _percent, "points": _points}
    environment.tests["known"] = pd.notna
    assets = files(__package__) / "templates"
    topics = summaries.topic_views(exploration)
    context: dict[str, Any] = {
        "exploration": exploration,
        "run": exploration.run,
        "settings": exploration.run.settings,
        "settings_given": {
            key: value for key, value in asdict(exploration.run.settings).items() if value not in (None, [])
        },
        "plan": exploration.plan,
        "stability": stability,
        "topics": topics,
        "terms": summaries.term_views(exploration),
        "themes": summaries.theme_views(exploration, topics),
        "comparison": summaries.comparison_views(exploration),
        "unit": "passage" if exploration.run.settings.passage_words else "document",
        "style": (assets / "report.css").read_text("utf-8"),
        "script": "\n".join((assets / name).read_text("utf-8") for name in _SCRIPTS),
        "plotly": get_plotlyjs(),
    }
    context["data"] = pack(_data(exploration, context))
    # The markup takes about 2 kB a topic; the texts get the room that is left.
    taken = sum(len(context[part]) for part in ("style", "script", "plotly", "data")) + 2_000 * (
        len(topics) + 100
    )
    context["library"] = pack_library(exploration, max(MAX_PAGE_BYTES - taken, _FEWEST_LIBRARY_BYTES))
    return environment.get_template("report.html").render(context)


def _data(exploration: Exploration, context: dict[str, Any]) -> dict[str, Any]:
    """What the scripts draw from."""
    bins, trends = exploration.plan.bins, exploration.trends
    topics = pd.DataFrame(context["topics"].values()).drop(columns="spark", errors="ignore")
    tables = {
        name: summaries.visible(getattr(exploration, name), exploration)
        for name in ("words", "effects", "groups", "stability")
    }
    tables["trends"] = summaries.visible(trends.drop(columns="start", errors="ignore"), exploration)
    return {
        "tables": {name: _columns(table) for name, table in (tables | {"topics": topics}).items()},
        "order": exploration.topics["topic"].tolist(),
        "periods": bins.labels if bins else [],
        "terms": context["terms"],
        "themes": context["themes"],
        "unit": context["unit"],
        "settings": asdict(exploration.run.settings),
    }


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    """Lists for JSON: null for a missing value, and five significant digits."""
    return {
        str(name): [
            None if absent else float(f"{value:.5g}") if isinstance(value, float) else value
            for value, absent in zip(column.tolist(), column.isna(), strict=True)
        ]
        for name, column in table.items()
    }


def _percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if np.isfinite(share) else "–"


def _points(difference: float) -> str:
    return f"{100 * difference:+.{1 if abs(difference) >= 0.001 else 2}f}".replace("-", "−")
