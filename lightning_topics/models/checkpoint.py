"""The checkpoint format: what marks a file as ours, and how it is loaded without running its content."""

import inspect
import json
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any, TypeVar

import lightning
import torch
from lightning.pytorch import LightningModule

from lightning_topics.errors import InputError
from lightning_topics.models.checkpoint_io import WholeCheckpointIO, check_sums, explained
from lightning_topics.storage.arguments import as_builtin, outside_classes, revived
from lightning_topics.storage.checkpoint_formats import FORMAT_VERSION, migrate
from lightning_topics.storage.names import MODELS, PACKAGE, SPLIT_FROM, own_class, stored_name, too_new

# A fitted model infers without these, and it has no more use for its initialiser.
_FOR_TRAINING = ("sampler", "contrast", "terms", "distillation")
_SPENT = ("initialiser",)

Model = TypeVar("Model", bound=LightningModule)
Source = str | os.PathLike[str] | IO[bytes]


def stamp(module: LightningModule, checkpoint: dict[str, Any]) -> None:
    """Add the format version and the model's class, and store its arguments as builtins."""
    arguments = {
        name: as_builtin(value) for name, value in module.hparams.items() if not name.startswith("_")
    }
    checkpoint["lightning_topics"] = {"format_version": FORMAT_VERSION}
    checkpoint["hyper_parameters"] = {**arguments, "_class_path": stored_name(type(module))}


def save_model(model: LightningModule, path: str | os.PathLike[str]) -> None:
    """What `Trainer.save_checkpoint(path, weights_only=True)` writes, for a model that has no Trainer."""
    weights = {
        name: value.float() if value.is_floating_point() else value
        for name, value in model.state_dict().items()
    }
    checkpoint = {
        "epoch": 0,
        "global_step": 0,
        "pytorch-lightning_version": lightning.__version__,
        "state_dict": weights,
    }
    model.on_save_checkpoint(checkpoint)
    WholeCheckpointIO().save_checkpoint(checkpoint, path)


def read_checkpoint(source: Source, map_location: Any = None) -> dict[str, Any]:
    """The checked content of a checkpoint, on the CPU unless `map_location` says otherwise."""
    if isinstance(source, str | os.PathLike) and not Path(source).is_file():
        raise FileNotFoundError(f"There is no checkpoint {source}. Name a .ckpt file that `fit` wrote.")
    with explained(source):
        check_sums(source)
        checkpoint = torch.load(source, map_location=map_location or "cpu", weights_only=True)
    migrate(checkpoint, source)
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
        raise InputError(
            "A checkpoint holds its own arguments. Override them by keyword, not by hparams_file."
        )
    checkpoint = read_checkpoint(source, map_location)
    stored = dict(checkpoint["hyper_parameters"])
    path = stored.pop("_class_path")
    saved_class = own_class(path, MODELS)
    if saved_class is not None and not issubclass(cls, saved_class):
        name = saved_class.__name__
        message = f"{source} holds a {name}, not a {cls.__name__}. Use {name}.load_from_checkpoint."
        if stored_name(cls) != PACKAGE + SPLIT_FROM.get(name, ""):
            raise InputError(message)
        warnings.warn(f"{message} It is opened as a {name}.", stacklevel=3)
        cls = saved_class
    lacking = stored.keys() - overrides.keys()
    _refuse_without(stored, lacking, training=False)
    try:
        model = cls(**{name: revived(stored[name]) for name in lacking} | overrides)
    except TypeError as error:
        if (unknown := unknown_argument(error)) is None or unknown in overrides:
            raise
        raise too_new(f"the argument {unknown}") from None
    # The defaults stand in for the user's own training variants, but the record of those is kept.
    absent = {name: stored[name] for name in lacking if outside_classes(stored[name])}
    model.hparams.update(absent)
    vars(model)["_absent_variants"] = absent
    model.on_load_checkpoint(checkpoint)
    weights = checkpoint["state_dict"]
    if floats := [tensor for tensor in weights.values() if tensor.is_floating_point()]:
        model.to(floats[0].device, torch.float64 if floats[0].dtype == torch.float64 else torch.float32)
    model.load_state_dict(weights, strict=strict is not False)
    return model


def unknown_argument(error: TypeError) -> str | None:
    """The keyword that a constructor did not know, if that is what it raised."""
    found = re.search(r"unexpected keyword argument '(\w+)'", str(error))
    return found[1] if found else None


def stored_class(source: str | os.PathLike[str]) -> Any:
    """Which of this package's models a checkpoint holds."""
    path = read_checkpoint(source)["hyper_parameters"]["_class_path"]
    if found := own_class(path, MODELS):
        return found
    raise InputError(
        f"{source} holds your own model, {path}, and a checkpoint holds no code. "
        "Load it in Python, with that class's load_from_checkpoint."
    )


def check_trainable(model: LightningModule) -> None:
    """Raise if the model was loaded without a variant of the user's own that it was trained with."""
    absent = getattr(model, "_absent_variants", {})
    _refuse_without(absent, absent, training=True)


def check_restorable(model: LightningModule, checkpoint: dict[str, Any]) -> None:
    """Raise unless a Trainer's `ckpt_path` can go into this model, which the user made, and mean the same."""
    migrate(checkpoint)
    if model._trainer is None:
        return  # `load_model` made it from the checkpoint
    stored, given = checkpoint["hyper_parameters"], as_builtin(dict(model.hparams))
    saved = own_class(stored["_class_path"], MODELS)
    if saved and not (isinstance(model, saved) or issubclass(saved, type(model))):
        name = saved.__name__
        raise InputError(f"The checkpoint holds a {name}, not a {type(model).__name__}. Use that class.")
    lacking = [name for name in stored if not outside_classes(given.get(name))]
    _refuse_without(stored, lacking, training=model.trainer.state.fn == "fit")
    fitted, own = revived(stored.get("encoder_input")), revived(given.get("encoder_input"))
    if fitted and "encoder_input" in given and fitted != own:
        raise InputError(f"The checkpoint was fitted with encoder_input={fitted}. Give the model the same.")


def keep_resumed(model: LightningModule, checkpoint: dict[str, Any], names: Iterable[str]) -> None:
    """A resumed run takes these arguments from the checkpoint, and its logger should record what trains."""
    if model._trainer is None or model.trainer.state.fn != "fit":
        return
    stored = checkpoint["hyper_parameters"]
    for name in (name for name in names if name in stored and name in model.hparams):
        if model.hparams[name] not in (stored[name], default_of(model, name)):
            raise InputError(
                f"`{name}` has no effect in a resumed run, which keeps the checkpoint's {stored[name]}. "
                "Leave it out, or start a new run from the model that load_from_checkpoint gives."
            )
        model.hparams[name] = stored[name]


def default_of(model: LightningModule, name: str) -> Any:
    """The default of one of the model's arguments, or None if it has no such argument."""
    signatures = (inspect.signature(kind.__init__).parameters for kind in type(model).__mro__)  # type: ignore[misc]
    return next((arguments[name].default for arguments in signatures if name in arguments), None)


def to_extra_state(state: dict[str, Any]) -> torch.Tensor:
    """Builtins as a Tensor of JSON bytes, so that they can travel in a `state_dict`."""
    return torch.frombuffer(bytearray(json.dumps(state).encode()), dtype=torch.uint8)


def from_extra_state(state: torch.Tensor) -> dict[str, Any]:
    return json.loads(state.to("cpu", torch.uint8).numpy().tobytes())


def _refuse_without(stored: Mapping[str, Any], lacking: Iterable[str], training: bool) -> None:
    spared = _SPENT if training else _SPENT + _FOR_TRAINING
    for name in sorted(lacking):
        if name not in spared and (paths := outside_classes(stored[name])):
            raise InputError(
                f"The model was fitted with your own {name}, {', '.join(paths)}, and a checkpoint holds no "
                f"code. {'To train on, pass' if name in _FOR_TRAINING else 'Pass'} it again: {name}=... to "
                "load_from_checkpoint or to the model, or --config with the run's config.yaml to a command."
            )
