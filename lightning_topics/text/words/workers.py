"""Counting chunks of texts in several processes. joblib's need no `__main__` guard in the user's script."""

import os
import pickle
import threading
import time
from collections.abc import Generator, Iterable
from functools import cache
from itertools import chain, islice

from joblib import Parallel, cpu_count, delayed

from lightning_topics.text.words.tokenizer import Tokenize
from lightning_topics.text.words.vocabulary import Tally, tally

_MOST_PROCESSES = 4
_CHARACTERS_A_PROCESS = 20_000_000  # fewer take less time than starting one


def processes_for(characters: float) -> int:
    return int(max(min(characters / _CHARACTERS_A_PROCESS, cpu_count(), _MOST_PROCESSES), 1))


def tallies_of(
    chunks: Iterable[list[str]], tokenize: Tokenize, processes: int
) -> Generator[Tally, None, None]:
    """A tally for each chunk, in order."""
    chunks = iter(chunks)
    first = list(islice(chunks, processes))
    if len(first) > 1 and (packed := _packed(tokenize)):
        pool = Parallel(len(first), return_as="generator", max_nbytes=None)
        if all(list(pool(delayed(_arrives)(packed, os.getpid()) for _ in first))):
            yield from pool(delayed(_tally)(texts, packed, os.getpid()) for texts in chain(first, chunks))
            return
    yield from (tally(texts, tokenize) for texts in chain(first, chunks))


def _packed(tokenize: Tokenize) -> bytes | None:
    """None for a user's tokenizer that no other process can have, such as one around a C library."""
    from cloudpickle import dumps

    try:
        return dumps(tokenize)
    except (pickle.PicklingError, TypeError, ValueError, RuntimeError):
        return None


def _arrives(packed: bytes, parent: int) -> bool:
    try:
        _unpacked(packed, parent)
    except (ImportError, AttributeError):  # it comes from a module that only the parent can import
        return False
    return True


def _tally(texts: list[str], packed: bytes, parent: int) -> Tally:
    return tally(texts, _unpacked(packed, parent))


@cache
def _unpacked(packed: bytes, parent: int) -> Tokenize:
    """Once in each worker, so that the tokenizer keeps what it has looked up."""
    _end_with(parent)
    return pickle.loads(packed)


def _end_with(parent: int) -> None:
    """A worker would otherwise outlive a parent that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()
