"""Neural NCPD's themes, as the page tells them: who stressed what, and when."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from lightning_topics.analysis.names.theme_names import theme_labels, theme_names, theme_topics, theme_weights
from lightning_topics.report.packing import all_rounded


def theme_views(themes: pd.DataFrame, shown: Collection[int], periods: list[str]) -> list[dict[str, Any]]:
    """Each theme with its `parts`, the sub-themes. Only the topics of `shown` are listed."""
    names = theme_names(themes)
    return [
        {
            "number": theme,
            "title": names[theme, None],
            "parts": [
                {"number": f"{theme}.{place}", "title": names[theme, subtheme]} | _part(own, shown, periods)
                for place, (subtheme, own) in enumerate(rows.groupby("subtheme"), start=1)
            ],
        }
        for theme, rows in themes.groupby("theme")
    ]


def _part(rows: pd.DataFrame, shown: Collection[int], periods: list[str]) -> dict[str, Any]:
    leading, when = (
        theme_weights(rows, "group").nlargest(3),
        theme_weights(rows, "period").reindex(periods, fill_value=0),
    )
    return {
        "topics": [(topic, weight) for topic, weight in theme_topics(rows) if topic in shown],
        "who": list(leading[leading >= min(0.1, leading.max())].items()),
        "periods": all_rounded(when),
        "groups": theme_labels(rows, "group"),
        "when": when.index.get_indexer(theme_labels(rows, "period")).tolist(),
    }
