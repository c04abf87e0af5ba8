import json

import numpy as np
import pandas as pd
import pytest
import torch

from lightning_topics.data.hierarchy.results import HierarchyTables
from lightning_topics.figures.hierarchy import approximation_heatmaps, hierarchy_figures
from lightning_topics.functional.hierarchy.greedy import independent_levels
from lightning_topics.functional.hierarchy.levels import arranged

MARKUP = "<b>$x$ %{z}</b>"


@pytest.fixture
def tables():
    torch.manual_seed(0)
    fits = [[torch.rand(size, rank, dtype=torch.float64) for size in (2, 120, 500)] for rank in (3, 2)]
    labels = [
        pd.Index([MARKUP, "2016"], name=MARKUP),
        pd.RangeIndex(120, name="time"),
        pd.RangeIndex(500, name="word"),
    ]
    return HierarchyTables(arranged(independent_levels(fits), 2), labels, 2, [0.1, 0.2])


def test_heat_maps_hold_the_tables_numbers(tables):
    figures = hierarchy_figures(tables)
    assert list(figures) == ["factors_0", "factors_1", "parents"]
    _, times, words = figures["factors_1"].data
    np.testing.assert_allclose(times.z, tables.factor(1, "time"), atol=1e-4)
    leader = tables.top(1, n=1)["label"][0]
    assert len(words.z) <= 10 and words.text[0][0] == str(leader)
    np.testing.assert_allclose(words.z[0], tables.factor(1, "word").loc[leader], atol=1e-4)
    np.testing.assert_allclose(figures["parents"].data[2].z, tables.parents(0), atol=1e-4)


def test_labels_stay_text(tables):
    text = json.dumps(json.loads(hierarchy_figures(tables)["factors_0"].to_json()))
    assert "&lt;b&gt;" in text and not any(mark in text for mark in ("<b>", "$x$", " %{z}&lt;"))


def test_approximations_show_each_modes_maxima():
    values = torch.rand(3, 4, 5)
    figure = approximation_heatmaps({"data": values, "half": values / 2})
    np.testing.assert_allclose(figure.data[3].z, values.amax(1) / 2, atol=1e-4)
    with pytest.raises(ValueError, match="three modes"):
        approximation_heatmaps({"data": values[0]})
