"""Where a run's fits take place. Threads barely speed one up, so each gets one, and several run at once."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from joblib import cpu_count
from sklearn.exceptions import ConvergenceWarning

from lightning_topics.functional.threads import one_thread
from lightning_topics.training import quiet_lightning

# From a function and its arguments to a call that gives its result.
Submit = Callable[..., Callable[[], Any]]

_MOST_THREADS = 6


@contextmanager
def _alone() -> Iterator[None]:
    """A fit then also rounds alike on any number of cores."""
    before = torch.get_num_threads()
    try:
        with one_thread():
            torch.set_num_threads(1)
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def fit_pool(beside: bool) -> Iterator[Submit]:
    """With `beside`, the spare cores start on what is submitted, in order.

    Work that has not begun is done by the thread that asks for its result. So ask for the last one first.
    """
    cores = min(cpu_count(), torch.get_num_threads(), _MOST_THREADS)  # so OMP_NUM_THREADS limits these too
    # A thread that puts back the warning filters it found would drop any that another has added since.
    with _alone(), quiet_lightning():
        warnings.simplefilter("ignore", ConvergenceWarning)
        if cores == 1 or not beside:
            yield partial
            return
        # OpenMP keeps a limit for each thread.
        pool = ThreadPoolExecutor(cores - 1, initializer=one_thread, initargs=("openmp",))

        def submit(work: Callable[..., Any], *given: Any) -> Callable[[], Any]:
            future = pool.submit(work, *given)
            return lambda: work(*given) if future.cancel() else future.result()

        try:
            yield submit
        finally:
            pool.shutdown(cancel_futures=True)
