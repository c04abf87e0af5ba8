"""A model's arguments as builtins and back. Nothing outside this package is ever imported for them.

A variant, such as a sampler, is stored as {"class_path": ..., "init_args": {...}}, alone or in a list.
"""

import dataclasses
import os
from collections.abc import Iterator
from typing import Any

from lightning_topics.storage.names import VARIANTS, own_class, stored_name


def as_builtin(value: Any) -> Any:
    """An argument in types that `torch.load(weights_only=True)` accepts. An object becomes its class path."""
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, dict):
        return {str(key): as_builtin(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [as_builtin(item) for item in value]
    if hasattr(value, "tolist"):
        return as_builtin(value.tolist())
    if isinstance(value, str | os.PathLike):
        return str(value)
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
    arguments = {field.name: as_builtin(getattr(value, field.name)) for field in fields if field.init}
    return {"class_path": stored_name(type(value)), "init_args": arguments}


def revived(value: Any) -> Any:
    """A stored argument as the model takes it. A user's own variant leaves its list, or becomes None."""
    if _is_variant(value):
        variant = own_class(value["class_path"], VARIANTS)
        return variant and variant(**revived(value["init_args"]))
    if isinstance(value, dict):
        return {key: revived(item) for key, item in value.items()}
    if isinstance(value, list):
        return [made for item in value if (made := revived(item)) is not None or item is None]
    return value


def outside_classes(value: Any) -> list[str]:
    """The class paths in a stored argument, at any depth, that are not this package's variants."""
    paths = (variant["class_path"] for variant in variants_in(value))
    return [path for path in paths if not own_class(path, VARIANTS)]


def variants_in(value: Any) -> Iterator[dict[str, Any]]:
    """Each variant in a stored argument, at any depth."""
    if _is_variant(value):
        yield value
        value = value["init_args"]
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from variants_in(item)


def _is_variant(value: Any) -> bool:
    """A codebook may have entries of these two names, but none of its values is a dict."""
    match value:
        case {"class_path": str(), "init_args": dict(), **others}:
            return not others
    return False
