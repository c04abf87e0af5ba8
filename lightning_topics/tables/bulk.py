"""Work on a million strings without a step of Python for each: in Arrow, and in several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lightning_topics.tables.lengths import in_chunks

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_MOST_THREADS = 4  # each holds a chunk, and Python's own steps between Arrow's allow no more


def in_threads(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """As `map`, while the next few results are being made. OMP_NUM_THREADS limits the threads."""
    threads, waiting = min(pa.cpu_count(), _MOST_THREADS), deque[Future[_Result]]()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


@contextmanager
def meanwhile(work: Callable[[], _Result]) -> Iterator[Future[_Result]]:
    """Do it in another thread during the block. The block ends only when both have, with either's error."""
    with ThreadPoolExecutor(1) as pool:
        yield (outcome := pool.submit(work))
        outcome.result()


def as_strings(texts: Sequence[str] | pd.Series) -> pa.Array:
    """Strings and missing values as one array, whether pandas held them as objects or not."""
    strings = pa.array(texts, pa.large_string(), from_pandas=True)
    return strings.combine_chunks() if isinstance(strings, pa.ChunkedArray) else strings


def matching(texts: pd.Series, pattern: str) -> np.ndarray:
    """(texts,) whether each holds a match of this pattern of RE2's."""
    found = in_threads(lambda some: pc.match_substring_regex(as_strings(some), pattern), in_chunks(texts))
    return pa.chunked_array(found, pa.bool_()).to_numpy()


def side_by_side(*parts: pa.Array | str, between: str = "") -> pa.Array:
    """Each row's parts as one string, which is missing if any part is. A `str` is the same in every row."""
    cells = (pa.scalar(one, pa.large_string()) if isinstance(one, str) else one for one in (*parts, between))
    return pc.binary_join_element_wise(*cells)


def as_bytes(strings: pa.Array) -> bytes:
    """One after another, in UTF-8."""
    whole = pa.LargeListArray.from_arrays([0, len(strings)], strings.fill_null(""))
    return pc.binary_join(whole, pa.scalar("", pa.large_string()))[0].as_buffer().to_pybytes()
