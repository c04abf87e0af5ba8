import subprocess
import sys
import threading
from functools import partial

import pytest

from lightning_topics.exploration import progress
from lightning_topics.exploration.jobs import Jobs

# It has no __main__ guard. The first fit waits for the worker's refit, so that the worker is sure to take it.
SCRIPT = """
import multiprocessing, os
from lightning_topics import explore
from lightning_topics.exploration import fitting, jobs
from tests.analysis.posts import posts

multiprocessing.set_start_method("spawn")
print("started")
results = jobs.Jobs.results

def patiently(self, report):
    theirs, ours = self._outcomes[0].result(timeout=300), self._jobs[0]()
    print("same:", abs(theirs.word_scores - ours.word_scores).max() < 1e-6)
    return results(self, report)

jobs.Jobs.results, fitting._PARALLEL_COUNTS, fitting.spare_workers = patiently, 0, lambda jobs: 1
explore(posts(16), num_topics=2, refits=1, out=os.environ["OUT"] + "/run", progress=False)
"""


def test_a_script_without_a_guard_gets_the_same_refit_from_a_worker(tmp_path, monkeypatch, pytestconfig):
    (tmp_path / "script.py").write_text(SCRIPT)
    monkeypatch.setenv("OUT", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout.splitlines(), done.stderr) == (["started", "same: True"], "")


def test_short_jobs_do_not_wait_for_a_worker_and_leave_nothing_running():
    before = set(threading.enumerate())
    with Jobs([partial(pow, number, 2) for number in range(4)], workers=1) as jobs:
        assert jobs.results(lambda done: None) == [0, 1, 4, 9]
    with pytest.raises(ZeroDivisionError), Jobs([partial(divmod, 1, 0)], workers=1) as jobs:
        jobs.results(lambda done: None)
    assert [thread for thread in set(threading.enumerate()) - before if not thread.daemon] == []


def test_the_time_left_is_said_only_for_a_slow_step(monkeypatch):
    times, said = iter([0, 4, 12, 15, 60, 80]), []
    monkeypatch.setattr(progress, "monotonic", lambda: next(times))
    countdown = progress.Countdown(said.append)
    for done in (1, 2, 3, 4, 10):
        countdown.reached(done, 10, "fits")
    assert said == ["  2 of 10 fits done, about 48 s left", "  4 of 10 fits done, about 2 min left"]
