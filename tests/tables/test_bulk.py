from itertools import count

import pandas as pd
import pytest

from lightning_topics.tables.bulk import as_bytes, as_strings, in_threads, matching, side_by_side


def test_threads_keep_the_order_read_only_a_little_ahead_and_pass_on_errors():
    numbers = count()
    results = in_threads(lambda number: 12 // (3 - number), numbers)
    assert [next(results) for _ in range(3)] == [4, 6, 12]
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert next(numbers) < 10


@pytest.mark.parametrize("dtype", [object, "string[pyarrow]", "string[python]"])
def test_strings_are_the_same_however_pandas_holds_them(dtype):
    texts = pd.concat([pd.Series(part, dtype=dtype) for part in (["x", "né\0e"], [None, "12"])])[1:]
    assert as_bytes(side_by_side("<", as_strings(texts), ">")) == "<né\0e><12>".encode()
    assert matching(texts.dropna(), r"\d").tolist() == [False, True]
    assert not len(matching(texts[:0], "x"))
