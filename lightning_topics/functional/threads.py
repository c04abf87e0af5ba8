"""Keeping small maths on one thread, since the waiting threads of several libraries hold each other up."""

import sys
from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

_LOADERS = "numpy", "scipy.linalg", "sklearn", "torch"  # each brings a pool of threads


def one_thread(only: str | None = None) -> AbstractContextManager[object]:
    """For "blas", "openmp" or both. The limit begins with the call, and ends with its block if it has one."""
    return _libraries(*(name in sys.modules for name in _LOADERS)).limit(limits=1, user_api=only)


@cache
def _libraries(*_loaded: bool) -> ThreadpoolController:
    """They are sought only when there are new ones, since a search can deadlock with another thread."""
    return ThreadpoolController()
