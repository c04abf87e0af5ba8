import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from lightning_topics.figures.printing import (
    comparison_figure,
    family_figure,
    profile_figure,
    save_figure,
    tree_figure,
)

pytest.importorskip("matplotlib")


def outline(figure):
    names, bars = figure.axes
    return [
        (text.get_text(), text.get_position()[0] > 0, pytest.approx(bar.get_width()))
        for text, bar in zip(names.texts, bars.patches, strict=True)
    ]


def test_the_tree_puts_each_topic_under_its_parent_with_its_words_and_size(tables):
    fine, coarse = tables.topics(0, 2), tables.topics(1, 2)
    expected = [
        (", ".join(row["top_word"]), row is not parent, row["share"])
        for number, parent in coarse.iterrows()
        for row in (parent, *(child for _, child in fine[fine["parent"] == number].iterrows()))
    ]
    assert outline(tree_figure(tables, words=2)) == expected and len(expected) == 5


def test_the_tree_shows_how_much_of_each_child_lies_in_its_parent(tables):
    weights = tables.topics(0).sort_values("parent", kind="stable")["parent_weight"]
    names, bars = tree_figure(tables).axes
    links = names.lines[1::2]
    assert [link.get_linewidth() / 2.4 for link in links] == pytest.approx(list(weights))
    assert [link.is_dashed() for link in links] == list(weights < 0.75)
    column = [text.get_text() for text in bars.texts if text.get_position()[0] == 1]
    assert column == ["in its parent", *(f"{weight:.0%}" for weight in weights)]


def test_a_family_is_as_large_as_its_shown_topics():
    topics = pd.DataFrame({"name": list("abcd"), "share": [0.1, 0.2, 0.3, 0.4], "family": [0, 1, 1, 0]})
    figure = family_figure(
        topics.assign(hidden=topics["name"] == "d"), pd.DataFrame({"family": [0, 1], "name": ["X", "Y, Z"]})
    )
    assert outline(figure) == [
        ("Y, Z", False, 0.5),
        ("c", True, 0.3),
        ("b", True, 0.2),
        ("X", False, 0.1),
        ("a", True, 0.1),
    ]


def test_profiles_hold_the_tables_numbers_and_save_with_labels_as_text(tables, tmp_path):
    figure = profile_figure(tables, levels=[1])
    np.testing.assert_allclose(figure.axes[1].collections[0].get_array(), tables.profile(1, "time").T)
    for name in ("figure.svg", "figure.pdf"):
        save_figure(figure, tmp_path / name)
    texts = [node.text for node in ElementTree.parse(tmp_path / "figure.svg").iterfind(".//{*}text")]
    assert tables.modes[0] in texts and ", ".join(tables.topics(1, 5)["top_word"][0]) in texts
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(ValueError, match="must end in"):
        save_figure(figure, tmp_path / "figure")


def test_a_comparison_has_one_scale_and_may_lack_panels():
    values = np.random.default_rng(0).random((3, 4, 5))
    axes = comparison_figure({"data": {"x": values}, "ours": {"x": values / 2, "parents": np.eye(2)}}).axes
    np.testing.assert_allclose(axes[2].images[0].get_array(), values.max(2) / 2)
    assert axes[2].images[0].get_clim() == (0, values.max()) and not axes[1].images
    with pytest.raises(ValueError, match="three modes"):
        comparison_figure({"data": {"x": values[0, 0]}})


def test_without_the_extra_the_message_names_it(tables, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(ImportError, match=r"lightning-topics\[print\]"):
        tree_figure(tables)
