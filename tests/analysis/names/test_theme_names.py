import pandas as pd
import pytest

from lightning_topics.analysis.names.theme_names import theme_coverage, theme_names, theme_topics

LABELS = {
    "group": ["Ada", "Bo", "Cy", "Di, Jr."],
    "period": list(map(str, range(2001, 2008))),
    "topic": "0123",
}


def table(*subthemes):
    rows = [
        (theme, number, mode, label, weight / sum(weights))
        for number, (theme, *modes) in enumerate(subthemes, start=1)
        for (mode, labels), weights in zip(LABELS.items(), modes, strict=True)
        for label, weight in zip(labels, weights, strict=True)
    ]
    return pd.DataFrame(rows, columns=["theme", "subtheme", "mode", "label", "weight"])


THEMES = table(
    (1, [1, 2, 0, 0.01], [1, 1, 0, 0, 0, 0, 0], [9, 3, 0.01, 0]),
    (1, [1, 2, 0, 0], [1, 1, 0, 0, 0, 0, 0], [0, 1, 0, 0]),
    (2, [0, 0, 1, 0], [1, 0, 0, 0, 0, 0, 1], [0, 0, 0, 1]),
)


def test_a_theme_is_named_by_its_groups_and_periods():
    assert theme_names(THEMES) == {
        (1, None): "Bo and Ada, 2001 to 2002",
        (1, 1): "Bo and Ada, 2001 to 2002",
        (1, 2): "Bo and Ada, 2001 to 2002 (2)",
        (2, None): "Cy, 2001 and 2007",
        (2, 3): "Cy, 2001 and 2007",
    }
    scattered = table((1, [1, 1, 1, 1], [0, 1, 0, 1, 0, 1, 0], [1, 0, 0, 0]))
    assert theme_names(scattered)[1, 1] == "All groups, at times from 2002 to 2006"


def test_no_topic_is_listed_at_nought_percent():
    listed = dict(theme_topics(THEMES[THEMES["subtheme"] == 1]))
    assert listed == pytest.approx({0: 0.75, 1: 0.25}, abs=1e-3)


def test_coverage_names_what_has_documents_and_no_theme():
    trends = pd.DataFrame(
        {"group": "Di, Jr.", "period": LABELS["period"], "documents": [1, 1, 1, 1, 0, 1, 1]}
    )
    assert theme_coverage(THEMES, 0.6, trends) == (0.64, ["Di, Jr."], ["2003 to 2004", "2006"], [2])
