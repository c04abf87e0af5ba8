"""Independent jobs, shared between this process and a few others."""

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from threading import Thread
from typing import Generic, TypeVar

import torch
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

T = TypeVar("T")

_MOST_WORKERS = 7  # each holds its own copy of torch and of the counts
_IDLE_SECONDS = 20  # after which a worker ends, on a system where it cannot see that its parent was killed
_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def spare_workers(jobs: int) -> int:
    return min(cpu_count() - 1, jobs, _MOST_WORKERS)


class Jobs(Generic[T]):
    """Workers begin on the jobs at once, while the `with` block does other work. `results` then joins in.

    loky starts fresh interpreters on every system, and does not import the user's script in them. A worker
    takes a job only when it has imported torch, so short jobs never wait for that.
    """

    def __init__(self, jobs: Sequence[Callable[[], T]], workers: int) -> None:
        self._jobs, self._workers = jobs, workers
        self._waiting = deque(range(len(jobs)))
        self._outcomes: list[Future[T | None]] = [Future() for _ in jobs]
        self._stack = ExitStack()

    def __enter__(self) -> "Jobs[T]":
        if self._workers:
            # Equal threads everywhere, so that a result does not depend on which process took the job.
            threads = max(cpu_count() // (self._workers + 1), 1)
            self._stack.enter_context(_threads(threads))
            feeders = self._stack.enter_context(ThreadPoolExecutor(self._workers))
            for _ in range(self._workers):
                worker = ProcessPoolExecutor(
                    1,
                    timeout=_IDLE_SECONDS,
                    initializer=partial(signal.signal, signal.SIGINT, signal.SIG_IGN),
                    env=dict.fromkeys(_THREAD_LIMITS, str(threads)),
                )
                self._stack.callback(worker.shutdown, kill_workers=True)
                feeders.submit(self._feed, worker, worker.submit(_warm_up, threads))
        return self

    def __exit__(self, *error: object) -> None:
        self._waiting.clear()
        self._stack.close()

    def results(self, report: Callable[[int], object]) -> list[T]:
        """In the jobs' order. `report` is told how many are done."""
        for number in self._claims():
            self._outcomes[number].set_result(self._jobs[number]())
            report(sum(outcome.done() for outcome in self._outcomes))
        for _ in as_completed(self._outcomes):
            report(sum(outcome.done() for outcome in self._outcomes))
        results = [outcome.result() for outcome in self._outcomes]
        return [job() if result is None else result for job, result in zip(self._jobs, results, strict=True)]

    def _claims(self) -> Iterator[int]:
        while True:
            try:
                yield self._waiting.popleft()
            except IndexError:
                return

    def _feed(self, worker: ProcessPoolExecutor, ready: Future[None]) -> None:
        """A job that fails in a worker, as one that cannot be pickled does, is run again in this process."""
        ready.result()
        for number in self._claims():
            result = None
            try:
                result = worker.submit(self._jobs[number]).result()
            finally:
                self._outcomes[number].set_result(result)


def _warm_up(threads: int) -> None:
    Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    torch.set_num_threads(threads)
    import_module("lightning_topics.exploration.refits")


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    try:
        with threadpool_limits(count):
            torch.set_num_threads(count)
            yield
    finally:
        torch.set_num_threads(before)
