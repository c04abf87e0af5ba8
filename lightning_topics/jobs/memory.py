"""Between the stages of a job on many rows."""

import ctypes
import sys

import pyarrow as pa


def release_memory() -> None:
    """Hand back what the last stage freed. Allocators keep it, but cannot use it for large arrays."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):  # musl has none
        trim(0)
