"""The command line of the scripts that print several tables."""

import argparse
import warnings
from collections.abc import Callable, Iterable, Iterator

import pandas as pd
import torch
from threadpoolctl import threadpool_limits

Row = dict[str, object]


def chosen_tables(description: str, tables: Iterable[Callable[[], Iterator[Row]]]) -> Iterator[pd.DataFrame]:
    """Each table that the command line names, computed on one thread."""
    named = {table.__name__: table for table in tables}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", nargs="+", choices=named)
    torch.set_num_threads(1)
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    for chosen in parser.parse_args().tables:
        yield pd.DataFrame(named[chosen]())
