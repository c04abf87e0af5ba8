"""A kill at any step of writing a run leaves the old files or the new ones, and never some of each."""

import os

import pytest

from lightning_topics.run import folder
from tests.kills import moments

OLD = {"run.zip": "old", "model.ckpt": "old", "edits.yaml": "old", "groups.csv": "old"}
NEW = {"run.zip": "new", "model.ckpt": "new", "edits.yaml": "new", "trends.csv": "new"}
MINE = {"notes.txt": "mine"}


def contents(home):
    return {path.name: path.read_text() for path in home.iterdir() if not path.name.startswith(".")}


def filled(home, files):
    home.mkdir(exist_ok=True)
    for name, text in files.items():
        (home / name).write_text(text)
    return home


def write(home):
    with folder.claimed(home), folder.staged(home, OLD, stale=["groups.csv"]) as draft:
        filled(draft, NEW)


def outcome(killed):
    assert not {"old", "new"} <= set(contents(killed).values())
    found = contents(folder.with_run(killed))
    assert found in (OLD | MINE, NEW | MINE)
    return found["run.zip"]


def test_a_kill_at_any_step_leaves_one_whole_run(tmp_path):
    home = filled(tmp_path / "run", OLD | MINE)
    copies = moments(home, write)
    assert {path.name for path in home.iterdir()} == {*NEW, *MINE}
    halfway = next(copy for copy in copies if len(contents(copy)) == 3)
    assert {outcome(copy) for copy in moments(halfway, folder.with_run)} == {"new"}
    found = list(map(outcome, copies))
    assert found == sorted(found, reverse=True)
    assert set(found) == {"old", "new"}
    for copy in copies:
        with folder.claimed(copy), folder.staged(copy, ()):
            pass
        assert not list(copy.glob(".*swap"))


@pytest.mark.parametrize("failing", range(11))
def test_an_error_at_any_step_leaves_the_old_run_and_a_kill_after_it_a_whole_one(tmp_path, failing):
    home = filled(tmp_path / "run", OLD | MINE)
    for copy in moments(home, write, failing)[failing:]:
        outcome(copy)
    assert contents(home) == OLD | MINE


def test_a_file_that_was_saved_after_the_kill_is_kept(tmp_path):
    copies = moments(filled(tmp_path / "run", OLD), write)
    killed = next(copy for copy in copies if not contents(copy))
    (killed / "edits.yaml").write_text("typed since")
    os.utime(killed / "edits.yaml", (2**32, 2**32))
    assert contents(folder.with_run(killed)) == NEW | {"edits-earlier-1.yaml": "typed since"}
