import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from lightning_topics.text import store
from lightning_topics.text.workers import tallies_of

# No __main__ guard, a tokenizer that only this script defines, and the start method of macOS and Windows.
SCRIPT = """
import multiprocessing, re, signal, sys, time
from lightning_topics.text.workers import tallies_of

multiprocessing.set_start_method("spawn")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
def words(text):
    print("noise", file=sys.stdout) if text == "c" else None
    return re.findall("[a-z]", text)
def chunks():
    yield from (["a b"], ["c"], ["d"])
    if sys.argv[1:]:
        print("waiting", flush=True)
        time.sleep(60)
try:
    print([tally.words for tally in tallies_of(chunks(), words, 2)])
except KeyboardInterrupt:
    sys.exit(130)
"""


def started(tmp_path, *arguments):
    (tmp_path / "script.py").write_text(SCRIPT)
    return subprocess.Popen(
        [sys.executable, tmp_path / "script.py", *arguments],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def test_a_script_needs_no_main_guard(tmp_path):
    assert started(tmp_path).communicate()[0] == "[['a', 'b'], ['c'], ['d']]\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_its_parent_or_prints_a_traceback(tmp_path, name):
    process = started(tmp_path, "wait")
    assert process.stdout.readline() == "waiting\n"
    assert len(psutil.Process(process.pid).children()) == 2
    (os.killpg if name == "SIGINT" else os.kill)(process.pid, getattr(signal, name))
    # The workers share the pipe of errors, so it ends only when they have.
    assert process.communicate(timeout=30)[1].replace("noise\n", "") == ""
    assert process.returncode == (130 if name == "SIGINT" else -signal.SIGKILL)


def test_a_workers_error_reaches_the_caller():
    with pytest.raises(ValueError, match="invalid literal"):
        list(tallies_of([["1"], ["x"]], lambda text: [int(text)], 2))


def test_indices_are_widened_past_two_billion_entries(tmp_path):
    np.array([3, 0, 2**31 - 1], "<i4").tofile(tmp_path / "indices.bin")
    store._widen(tmp_path / "indices.bin")
    assert np.fromfile(tmp_path / "indices.bin", "<i8").tolist() == [3, 0, 2**31 - 1]
