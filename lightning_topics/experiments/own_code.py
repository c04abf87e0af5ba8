"""The user's own code that a recipe names."""

import hashlib
import inspect
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

_LIBRARIES = {"site-packages", "dist-packages"}


def texts_in(settings: Any) -> Iterator[str]:
    """Each string or path among the values of nested dicts and lists."""
    if isinstance(settings, str | os.PathLike):
        yield os.fspath(settings)
    elif isinstance(settings, dict | list | tuple):
        for item in settings.values() if isinstance(settings, dict) else settings:
            yield from texts_in(item)


def code_digests(settings: Any) -> dict[str, str]:
    """A hash of each outside module that parsed settings name, and of the user's that those import."""
    paths = (text.rpartition(".") for text in texts_in(settings))
    waiting = [
        sys.modules[module] for module, _, name in paths if name and hasattr(sys.modules.get(module), name)
    ]
    digests: dict[str, str] = {}
    while waiting:
        module = waiting.pop()
        if module.__name__ not in digests and (file := _outside_file(module)):
            digests[module.__name__] = hashlib.sha256(file.read_bytes()).hexdigest()
            used = (inspect.getmodule(value) for value in list(vars(module).values()))
            waiting += [
                other
                for other in filter(None, used)
                if (file := _outside_file(other)) and not _LIBRARIES & set(file.parts)
            ]
    return digests


def _outside_file(module: ModuleType) -> Path | None:
    package, file = module.__name__.partition(".")[0], getattr(module, "__file__", None)
    known = package == "lightning_topics" or package in sys.stdlib_module_names
    return Path(file) if file and not known and Path(file).is_file() else None
