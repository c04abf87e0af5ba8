import json

import numpy as np
import pytest
import torch

from lightning_topics.figures.hierarchy import approximation_heatmaps, hierarchy_figures


def test_heat_maps_hold_the_tables_numbers(tables):
    figures = hierarchy_figures(tables)
    assert list(figures) == ["factors_0", "factors_1", "parents"]
    _, times, words = figures["factors_1"].data
    np.testing.assert_allclose(times.z, tables.factor(1, "time"), atol=1e-4)
    leader = tables.top(1, n=1)["label"][0]
    assert len(words.z) <= 10 and words.text[0][0] == str(leader)
    np.testing.assert_allclose(words.z[0], tables.factor(1, "word").loc[leader], atol=1e-4)
    assert figures["parents"].layout.xaxis.ticktext[0] == ", ".join(tables.top(1, n=2)["label"][:2])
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
