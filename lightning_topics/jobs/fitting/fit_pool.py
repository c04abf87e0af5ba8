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

from lightning_topics.training import quiet_lightning, thread_limits

# From a function and its arguments to a call that gives its result.
Submit = Callable[..., Callable[[], Any]]

_MOST_THREADS = 5


@contextmanager
def _one_thread() -> Iterator[None]:
    """A fit then also rounds alike on any number of cores."""
    before = torch.get_num_threads()
    try:
        with thread_limits().limit(limits=1):
            torch.set_num_threads(1)
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def fit_pool(beside: bool) -> Iterator[Submit]:
    """With `beside` and several cores, what is submitted starts at once. Otherwise it runs when asked for."""
    cores = min(cpu_count(), torch.get_num_threads(), _MOST_THREADS)  # so OMP_NUM_THREADS limits these too
    # A thread that puts back the warning filters it found would drop any that another has added since.
    with _one_thread(), quiet_lightning():
        warnings.simplefilter("ignore", ConvergenceWarning)
        if cores == 1 or not beside:
            yield partial
            return
        alone = partial(thread_limits().limit, limits=1, user_api="openmp")  # each thread has its own limit
        pool = ThreadPoolExecutor(cores, initializer=alone)
        try:
            yield lambda fit, *given: pool.submit(fit, *given).result
        finally:
            pool.shutdown(cancel_futures=True)
