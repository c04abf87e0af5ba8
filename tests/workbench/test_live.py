from functools import partial

import pandas as pd
import pytest

from lightning_topics import open_run
from lightning_topics.jobs import actions
from lightning_topics.jobs.live import LiveRun
from tests.kills import moments

TYPED = """\
# Agreed with the client
names:
  # the big one
  0: Attacks and #Crooked  # not sure
  1: "A # b"  # gone soon
merge: []   # none yet
shape:
  # too broad
  - {split: 2}  # see Monday's notes
# The end
"""


def act(live, action, **given):
    return live.act(live.version, partial(action, **given))


def test_comments_stay_beside_their_lines(home):
    (path := home / "edits.yaml").write_text(TYPED)
    live = LiveRun(home)
    act(live, actions.rename, topic=0, name="Farms")
    act(live, actions.rename, topic=1, name="")
    act(live, actions.merge, topics=[2, 1])
    assert path.read_text().splitlines() == [
        "# Agreed with the client",
        "names:",
        "  # the big one",
        '  0: "Farms"  # not sure',
        "  # gone soon",
        "merge: [[2, 1]]   # none yet",
        "shape:",
        "  # too broad",
        "  - {split: [2], new: [3]}  # see Monday's notes",
        "# The end",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_in_another_form_is_kept_beside_the_new_one(home, encoding):
    (home / "edits.yaml").write_text(typed := '{"names": {"0": "Café"}}  # mine', encoding)
    assert "edits-earlier-1.yaml" in act(LiveRun(home), actions.hide, topic=1)[1]
    assert (home / "edits-earlier-1.yaml").read_text(encoding) == typed
    edits = open_run(home).tables.edits
    assert (edits.names, edits.hide) == ({0: "Café"}, [1])


def test_a_kill_loses_at_most_the_action_in_hand(home):
    live = LiveRun(home)
    act(live, actions.rename, topic=1, name="Kept")

    def work(home):
        act(live, actions.split, topic=0, into=2, around=[])
        live.undo(live.version)

    seen = set()
    for left in moments(home, work):
        again = LiveRun(left)
        with again.reading() as found:
            assert found.names[1] == "Kept"
            seen.add((len(found.tables.edits.shape), len(again.history)))
    assert seen == {(0, 1), (1, 2)}


def test_a_split_is_not_learned_again_after_a_restart(home, monkeypatch):
    act(live := LiveRun(home), actions.split, topic=0, into=2, around=[])
    monkeypatch.setattr("lightning_topics.run.contents.learn_split", None)
    with live.reading() as found:
        pd.testing.assert_frame_equal(open_run(home).shares, found.shares)


def test_codes_that_come_while_the_model_learns_are_kept(home, monkeypatch):
    act(live := LiveRun(home), actions.add_category, name="farm")
    act(live, actions.code, row=1, marks=[actions.Mark(["farm"])])
    retrain = type(open_run(home).coding).retrain

    def meanwhile(coding):
        act(live, actions.code, row=2, marks=[actions.Mark(["other"])])
        retrain(coding)

    monkeypatch.setattr("lightning_topics.jobs.coding.Coding.retrain", meanwhile)
    live.retrain()
    with live.reading() as found:
        assert (found.coding.progress["coded"], found.coding.progress["unlearned"]) == (2, 1)
