"""A run in memory, as a notebook holds it."""

import copy
import html

import numpy as np
import pandas as pd
import pytest

from lightning_topics import InputError, apply, explore, open_run
from lightning_topics.run.edits import Edits
from tests.analysis.posts import posts


@pytest.fixture(scope="module")
def frame():
    """Shuffled, with labels of its own and columns of awkward types."""
    table = posts(64).sample(frac=1, random_state=0)
    table.index = pd.Index([f"r{label}" for label in table.index], name="key")
    ids = pd.array([2**62 + 1, None] * 32, dtype="Int64")
    return table.assign(
        reply_to=ids, party=table.party.astype("category"), mixed=[1, "a"] * 32, topics="mine"
    )


@pytest.fixture(scope="module")
def fitted(frame, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(place := tmp_path_factory.mktemp("empty"))
        found = explore(
            frame, group_column="party", time_column="year", num_topics=4, refits=0, progress=False
        )
    assert list(place.iterdir()) == []
    return found


@pytest.fixture
def found(fitted):
    return copy.copy(fitted)


def test_the_callers_table_comes_back_as_it_was(found, frame, tmp_path):
    tagged = apply(found, frame, progress=False).table
    pd.testing.assert_frame_equal(tagged, found.documents, atol=1e-5)
    pd.testing.assert_frame_equal(tagged.iloc[:, : frame.shape[1] - 1], frame.iloc[:, :-1])
    assert set(tagged.iloc[:, frame.shape[1] - 1]) == {"mine"}
    assert (frame.assign(topic=found.documents.main_topic).groupby("subject").topic.nunique() == 1).all()

    again = open_run(found.save(tmp_path / "run").saved.folder)
    assert type(again) is type(found)
    pd.testing.assert_frame_equal(
        again.documents.drop(columns="mixed"), found.documents.drop(columns="mixed")
    )
    pd.testing.assert_frame_equal(again.effects, found.effects)


def test_edits_are_those_of_the_file_and_travel_with_a_copy(found, frame, tmp_path):
    before = found.topics.share
    assert found.rename(2, "Land").merge(2, 0).merge(["Land", 3]).hide(1) is found
    assert found.tables.edits == Edits({2: "Land"}, [[2, 0, 3]], [1])
    assert found.topics.share.tolist() == pytest.approx([before[1], 1 - before[1]])
    open_run(found.save(tmp_path / "a").saved.folder).save(tmp_path / "b")
    assert open_run(tmp_path / "b").tables.edits == found.tables.edits
    assert "Land" in set(apply(tmp_path / "b", frame, progress=False).table.main_name)
    for mistake in lambda: found.hide(2), lambda: found.rename(9, "a"), lambda: found.merge(1):
        with pytest.raises(InputError):
            mistake()


def test_saving_again_keeps_what_a_person_typed_and_spares_another_run(found, fitted, tmp_path):
    found.save(tmp_path).rename(0, "First").save().rename({1: "Second"}).save(tmp_path)
    assert not list(tmp_path.glob("edits-earlier*"))
    (tmp_path / "edits.yaml").write_text("names: {3: Typed}")
    found.save()
    assert (tmp_path / "edits-earlier-1.yaml").read_text() == "names: {3: Typed}"
    assert open_run(tmp_path).tables.edits.names == {0: "First", 1: "Second"}
    with pytest.raises(FileExistsError, match="overwrite"):
        copy.copy(fitted).save(tmp_path)


def test_plots_draw_the_tables_and_leave_hidden_topics_out(found):
    found.rename(0, "<b>Land").hide(1)
    sizes = found.plot_sizes().data[0]
    assert dict(zip(sizes.y, sizes.x, strict=True))["&lt;b&gt;Land"] == found.topics.share[0]
    assert len(sizes.x) == 3
    bars = {bar.name: bar.x[0] for bar in found.plot_groups([2]).data}
    assert bars == found.groups.query("topic == 2").set_index("group").share.to_dict()
    line = found.plot_trends([3], group="Republican").data[0]
    np.testing.assert_array_equal(line.y, found.trends.query("topic == 3 and group == 'Republican'").share)


def test_it_shows_itself_with_names_as_text(found, monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle["text/html"]))
    found.rename(0, "<i>Land").show()
    assert "&lt;i&gt;Land" in found._repr_html_()
    assert "<i>Land" in repr(found)
    assert html.unescape(shown[0].partition('srcdoc="')[2]).lower().startswith("<!doctype html>")
