"""Where a run's fits take place. Threads barely speed one up, so each gets one, and several run at once."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import cycle
from typing import Any

import torch
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from lightning_topics.text.words.workers import end_with

# From a function and its arguments to a call that gives its result.
Submit = Callable[..., Callable[[], Any]]

_MOST_WORKERS = 5  # each holds its own torch
# Fits of fewer characters end before a process has imported torch. A text counts for so many more.
_CHARACTERS, _CHARACTERS_A_TEXT = 4_000_000, 200
_THREAD_LIMITS = "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"


@contextmanager
def one_thread() -> Iterator[None]:
    """A fit then also rounds alike in any process."""
    before = torch.get_num_threads()
    try:
        with threadpool_limits(1):
            torch.set_num_threads(1)
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def fit_pool(fits: int, texts: Sequence[str]) -> Iterator[Submit]:
    """Enter it early, since its processes take seconds to start. Small fits run here, when asked for."""
    workers = min(fits, _cores() - 1, _MOST_WORKERS)
    if not workers or sum(map(len, texts)) + _CHARACTERS_A_TEXT * len(texts) < _CHARACTERS:
        yield partial
        return
    limits = dict.fromkeys(_THREAD_LIMITS, "1")
    pool = ProcessPoolExecutor(workers, initializer=_start, initargs=[os.getpid()], env=limits)
    own_turn = cycle([False] * (workers + 1) + [True])  # this process also has the main fit
    try:
        pool.submit(int)
        yield lambda fit, *given: partial(fit, *given) if next(own_turn) else pool.submit(fit, *given).result
    finally:
        pool.shutdown(kill_workers=True)


def _cores() -> int:
    return min(cpu_count(), torch.get_num_threads())  # so OMP_NUM_THREADS limits the processes too


def _start(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    end_with(parent)
    import_module("lightning_topics.jobs.fitting.refits")
    gc.freeze()
