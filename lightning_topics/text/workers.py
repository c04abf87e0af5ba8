"""Counting chunks of texts in several processes.

A worker is a fresh interpreter that talks through two pipes. Unlike those of `multiprocessing`, it never runs
the user's script again, so that needs no `__main__` guard on any system. It does not hear the terminal's
Ctrl-C, and it ends when its pipe closes, even if its parent is killed.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import ExitStack, suppress
from itertools import chain, cycle, islice
from typing import Any

from lightning_topics.text.tokenizer import Tokenize
from lightning_topics.text.vocabulary import Tally, tally

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def tallies_of(
    chunks: Iterable[list[str]], tokenize: Tokenize, processes: int
) -> Generator[Tally, None, None]:
    """A tally for each chunk, in order. Closing the generator ends the workers."""
    chunks = iter(chunks)
    first = list(islice(chunks, processes))
    with ExitStack() as stack:
        workers = [stack.enter_context(_Worker()) for _ in first if len(first) > 1]
        if not workers or not _can_run(workers, tokenize):
            stack.close()
            yield from (tally(texts, tokenize) for texts in chain(first, chunks))
            return
        busy: deque[_Worker] = deque()
        for worker, texts in zip(cycle(workers), chain(first, chunks)):
            done = [busy.popleft().receive()] if len(busy) == len(workers) else []
            worker.send(texts)
            busy.append(worker)
            yield from done
        yield from (worker.receive() for worker in busy)


def serve() -> None:
    """A worker's life: take a tokenizer, then answer each chunk with its tally or its error."""
    import dill

    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a user's tokenizer prints must not enter the pipe
    tokenize = None
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            request = pickle.load(requests)
            try:
                if tokenize is None:
                    tokenize, answer = dill.loads(request), None
                else:
                    answer = tally(request, tokenize)
            except Exception as error:
                answers.write(dill.dumps(error))
            else:
                pickle.dump(answer, answers)
            answers.flush()
    os._exit(0)  # flushing a broken pipe at exit would print an error


class _Worker(subprocess.Popen[bytes]):
    def __init__(self) -> None:
        super().__init__(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def __exit__(self, *error: Any) -> None:
        self.kill()
        with suppress(OSError):
            super().__exit__(*error)
        self.wait()

    def send(self, request: object) -> None:
        assert self.stdin
        with suppress(OSError):  # `receive` reports a worker that has died
            pickle.dump(request, self.stdin)
            self.stdin.flush()

    def receive(self) -> Any:
        assert self.stdout
        try:
            answer = pickle.load(self.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise OSError(
                f"A process that was tokenising ended with status {self.wait()}. Memory may have run out: "
                "lower num_proc."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer


def _can_run(workers: list[_Worker], tokenize: Tokenize) -> bool:
    """Hand the tokenizer over. A user's own may come from a module that no other process can import."""
    import dill  # unlike pickle, it carries lambdas, and the functions of a script or a notebook

    packed = dill.dumps(tokenize, recurse=True)
    for worker in workers:
        worker.send(packed)
    try:
        for worker in workers:
            worker.receive()
    except (ImportError, AttributeError):
        return False
    return True
