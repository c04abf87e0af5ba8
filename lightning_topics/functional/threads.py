"""Keeping small maths on one thread, since the waiting threads of several libraries hold each other up."""

from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController


def one_thread(only: str | None = None) -> AbstractContextManager[object]:
    """For "blas", "openmp" or both. The limit begins with the call, and ends with its block if it has one."""
    return _libraries().limit(limits=1, user_api=only)


@cache
def _libraries() -> ThreadpoolController:
    """They are sought once, since the search can deadlock with another thread that loads one."""
    import_module("sklearn.cluster")  # it loads the last of them
    return ThreadpoolController()
