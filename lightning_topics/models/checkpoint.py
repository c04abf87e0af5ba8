"""The checkpoint format: what marks a file as ours, and how it is loaded without running its content."""

import dataclasses
import json
import os
import re
from importlib import import_module
from pathlib import Path
from typing import IO, Any, TypeVar

import torch
from lightning.pytorch import LightningModule

from lightning_topics._moved import MOVED
from lightning_topics.models.checkpoint_io import explained

FORMAT_VERSION = 1

Model = TypeVar("Model", bound=LightningModule)
Source = str | os.PathLike[str] | IO[bytes]


def stamp(module: LightningModule, checkpoint: dict[str, Any]) -> None:
    """Add the format version and the model's class, and store its arguments as builtins."""
    arguments = {
        name: as_builtin(value) for name, value in module.hparams.items() if not name.startswith("_")
    }
    checkpoint["lightning_topics"] = {"format_version": FORMAT_VERSION}
    checkpoint["hyper_parameters"] = {**arguments, "_class_path": _class_path(type(module))}


def check_format(checkpoint: object, name: object = "This file") -> None:
    """Raise unless this release can read the checkpoint."""
    match checkpoint:
        case {"lightning_topics": {"format_version": int(version)}} if version > FORMAT_VERSION:
            raise ValueError(
                f"{name} has checkpoint format {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade lightning-topics."
            )
        case {
            "lightning_topics": {"format_version": int()},
            "hyper_parameters": {"_class_path": str()},
            "state_dict": {},
        }:
            return
    raise ValueError(f"{name} is not a lightning-topics checkpoint. Name a .ckpt file that `fit` wrote.")


def read_checkpoint(source: Source, map_location: Any = None) -> dict[str, Any]:
    """The checked content of a checkpoint, on the CPU unless `map_location` says otherwise."""
    if isinstance(source, str | os.PathLike) and not Path(source).is_file():
        raise FileNotFoundError(f"There is no checkpoint {source}. Name a .ckpt file that `fit` wrote.")
    with explained(source):
        checkpoint = torch.load(source, map_location=map_location or "cpu", weights_only=True)
    check_format(checkpoint, source)
    return checkpoint


def load_model(
    cls: type[Model],
    source: Source,
    map_location: Any = None,
    hparams_file: Any = None,
    strict: bool | None = None,
    weights_only: bool | None = None,
    **overrides: Any,
) -> Model:
    """`load_from_checkpoint` for our models. It reads weights only, whatever `weights_only` says."""
    if hparams_file is not None:
        raise ValueError(
            "A checkpoint holds its own arguments. Override them by keyword, not by hparams_file."
        )
    checkpoint = read_checkpoint(source, map_location)
    stored = dict(checkpoint["hyper_parameters"])
    path = stored.pop("_class_path")
    saved_class = own_class(path, "models")
    if saved_class is not None and not issubclass(cls, saved_class):
        name = saved_class.__name__
        raise ValueError(f"{source} holds a {name}, not a {cls.__name__}. Use {name}.load_from_checkpoint.")
    try:
        model = cls(**{name: _revived(value) for name, value in stored.items()} | overrides)
    except TypeError as error:
        unknown = re.search(r"unexpected keyword argument '(\w+)'", str(error))
        if not unknown or unknown[1] in overrides:
            raise
        raise _newer(f"the argument {unknown[1]}") from None
    model.on_load_checkpoint(checkpoint)
    weights = checkpoint["state_dict"]
    if floats := [tensor for tensor in weights.values() if tensor.is_floating_point()]:
        model.to(floats[0].device, torch.float64 if floats[0].dtype == torch.float64 else torch.float32)
    model.load_state_dict(weights, strict=strict is not False)
    return model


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
    return {"class_path": _class_path(type(value)), "init_args": arguments}


def to_extra_state(state: dict[str, Any]) -> torch.Tensor:
    """Builtins as a Tensor of JSON bytes, so that they can travel in a `state_dict`."""
    return torch.frombuffer(bytearray(json.dumps(state).encode()), dtype=torch.uint8)


def from_extra_state(state: torch.Tensor) -> dict[str, Any]:
    return json.loads(state.to("cpu", torch.uint8).numpy().tobytes())


def own_class(path: str, folder: str) -> type | None:
    """The class at `path` if it is defined in that folder of this package. Nothing else is imported."""
    module, _, name = path.rpartition(".")
    if not module.startswith(f"lightning_topics.{folder}."):
        return None
    try:
        found = getattr(import_module(module), name)
    except (ModuleNotFoundError, AttributeError):
        raise _newer(path) from None
    return found if isinstance(found, type) and found.__module__ == MOVED.get(module, module) else None


def is_foreign(value: Any) -> bool:
    """Whether a stored argument names a class, at any depth, that is not one of this package's variants."""
    if isinstance(value, dict):
        if "class_path" in value and not own_class(value["class_path"], "nn"):
            return True
        value = list(value.values())
    return isinstance(value, list) and any(map(is_foreign, value))


def _revived(value: Any) -> Any:
    """A stored argument as the model takes it. A user's own variant becomes None, which means the default."""
    if not (isinstance(value, dict) and "class_path" in value):
        return value
    variant = own_class(value["class_path"], "nn")
    return variant and variant(**{name: _revived(item) for name, item in value["init_args"].items()})


def _newer(what: str) -> ValueError:
    return ValueError(f"The checkpoint uses {what}, which this release lacks. Upgrade lightning-topics.")


def _class_path(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"
