import pandas as pd
import pytest

from lightning_topics.analysis.names.theme_names import theme_labels, theme_topics

WEIGHTS = {"group": {"Ada": 1, "Bo": 2, "Cy": 0, "Di": 0.01}, "topic": {"0": 9, "1": 3, "2": 0.01, "3": 0}}
THEME = pd.DataFrame(
    [(mode, *one) for mode, own in WEIGHTS.items() for one in own.items()],
    columns=["mode", "label", "weight"],
)


def test_a_theme_is_of_its_weighty_groups():
    assert theme_labels(THEME, "group") == ["Bo", "Ada"]


def test_no_topic_is_listed_at_nought_percent():
    assert dict(theme_topics(THEME)) == pytest.approx({0: 0.75, 1: 0.25}, abs=1e-3)
