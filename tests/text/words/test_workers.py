import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import psutil
import pytest

from lightning_topics import TextDataModule
from lightning_topics.text.corpus import store
from lightning_topics.text.words.workers import tallies_of

# No __main__ guard, a tokenizer that only this script defines, and the start method of macOS and Windows.
SCRIPT = """
import multiprocessing, re, signal, sys, time
from lightning_topics.text.words.workers import tallies_of

multiprocessing.set_start_method("spawn")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
def words(text):
    return re.findall("[a-z]", text)
def chunks():
    yield from (["a b"], ["c"], ["d"])
try:
    print([tally.words for tally in tallies_of(chunks(), words, 2)], flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    sys.exit(130)
"""


def started(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    return subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_script_needs_no_main_guard_and_no_worker_outlives_it(tmp_path):
    process = started(tmp_path)
    assert process.stdout.readline() == "[['a', 'b'], ['c'], ['d']]\n"
    assert len(psutil.Process(process.pid).children()) >= 2
    os.kill(process.pid, signal.SIGKILL)
    # The workers share the pipe of errors, so it ends only when they have.
    assert "Traceback" not in process.communicate(timeout=30)[1]


def test_a_tokenizer_that_cannot_be_pickled_works_with_the_cache(tmp_path):
    lock = threading.Lock()

    def words(text):
        with lock:
            return text.split()

    assert [tally.words for tally in tallies_of([["a"], ["b"]], words, 2)] == [["a"], ["b"]]
    data = TextDataModule(["a b", "b c"] * 5, tokenizer=words, cache_dir=tmp_path)
    assert data.vocabulary == ["a", "b", "c"]


def test_a_workers_error_reaches_the_caller():
    with pytest.raises(ValueError, match="invalid literal"):
        list(tallies_of([["1"], ["x"]], lambda text: [int(text)], 2))


def test_indices_are_widened_past_two_billion_entries(tmp_path):
    np.array([3, 0, 2**31 - 1], "<i4").tofile(tmp_path / "indices.bin")
    store._widen(tmp_path / "indices.bin")
    assert np.fromfile(tmp_path / "indices.bin", "<i8").tolist() == [3, 0, 2**31 - 1]
