"""A model's arguments as builtins and back. Nothing outside this package is ever imported for them.

A variant, such as a sampler, is stored as {"class_path": ..., "init_args": {...}}, alone or in a list.
"""

import dataclasses
import os
from importlib import import_module
from typing import Any

import lightning_topics

_PACKAGE = "lightning_topics."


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
    return {"class_path": class_path(type(value)), "init_args": arguments}


def revived(value: Any) -> Any:
    """A stored argument as the model takes it. A user's own variant leaves its list, or becomes None."""
    if _is_variant(value):
        variant = own_class(value["class_path"], "nn")
        return variant and variant(**revived(value["init_args"]))
    if isinstance(value, dict):
        return {key: revived(item) for key, item in value.items()}
    if isinstance(value, list):
        return [made for item in value if (made := revived(item)) is not None or item is None]
    return value


def outside_classes(value: Any) -> list[str]:
    """The class paths in a stored argument, at any depth, that are not this package's variants."""
    if _is_variant(value):
        path = value["class_path"]
        return outside_classes(value["init_args"]) if own_class(path, "nn") else [path]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [path for item in items for path in outside_classes(item)]


def class_path(cls: type) -> str:
    """The public name where there is one, since that stays when files move."""
    public = cls.__module__.startswith(_PACKAGE) and getattr(lightning_topics, cls.__name__, None) is cls
    return _PACKAGE + cls.__name__ if public else f"{cls.__module__}.{cls.__qualname__}"


def own_class(path: str, folder: str) -> type | None:
    """The class that `path` names, if it is defined in that folder of this package."""
    module, _, name = path.rpartition(".")
    inside = f"{_PACKAGE}{folder}."
    if module != "lightning_topics" and not module.startswith(inside):
        return None
    try:
        # Format 1 named the module that defined a public class, which may have moved since.
        found = getattr(lightning_topics if name in dir(lightning_topics) else import_module(module), name)
    except (ModuleNotFoundError, AttributeError):
        raise too_new(path) from None
    return found if isinstance(found, type) and found.__module__.startswith(inside) else None


def too_new(what: str) -> ValueError:
    return ValueError(f"The checkpoint uses {what}, which this release lacks. Upgrade lightning-topics.")


def _is_variant(value: Any) -> bool:
    """A codebook may have entries of these two names, but none of its values is a dict."""
    match value:
        case {"class_path": str(), "init_args": dict(), **others}:
            return not others
    return False
