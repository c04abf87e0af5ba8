"""The versions of the checkpoint, and the migration from each to the next."""

from collections.abc import Callable
from typing import Any

from lightning_topics.errors import InputError
from lightning_topics.storage.arguments import variants_in
from lightning_topics.storage.names import PACKAGE

FORMAT_VERSION = 4

Checkpoint = dict[str, Any]

_WITHOUT_BETA = [PACKAGE + name for name in ("BatchContrast", "PositiveOnly", "NegativeOnly")]
_OF_ADAM = ["learning_rate", "adam_beta1", "decay_learning_rate"]
_OF_THE_AUTOENCODER = [
    *("encoder_input", "hidden_size", "dropout", "alpha", "damp_counts", "overlap_weight", "topic_prior"),
    *("decoder_batch_norm", "batch_norm_momentum", "batch_norm_eps", "decoder_rate", "distillation"),
    *("label_weight", "encode_labels", "interactions"),
]


def migrate(checkpoint: object, name: object = "This file") -> None:
    """Bring a checkpoint to today's format, in place. Raise unless this release can read it."""
    match checkpoint:
        case {"lightning_topics": {"format_version": int(version)}} if version > FORMAT_VERSION:
            raise InputError(
                f"{name} has checkpoint format {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade lightning-topics."
            )
        case {
            "lightning_topics": {"format_version": int(version)} as stamp,
            "hyper_parameters": {"_class_path": str()},
            "state_dict": {},
        } if version >= 1 and isinstance(checkpoint, dict):
            for step in _STEPS[version - 1 :]:
                step(checkpoint)
            stamp["format_version"] = FORMAT_VERSION
        case _:
            raise InputError(
                f"{name} is not a lightning-topics checkpoint. Name a .ckpt file that `fit` wrote."
            )


def _from_1(checkpoint: Checkpoint) -> None:
    """Format 1 had the first tokenizer rules, and took its shares from the encoder."""
    if fitted := checkpoint.get("fitted"):
        schema = fitted["schema"]
        schema["own_tokenizer"] = schema["tokenizer"] is None
        schema["tokenizer"] = {"rules": 2} if schema["own_tokenizer"] else schema["tokenizer"] | {"rules": 1}
        fitted["shares"] = _variant("EncoderShares")


def _from_2(checkpoint: Checkpoint) -> None:
    """Formats 1 and 2 could name a class by its module, and kept less of what a fit had used."""
    arguments = checkpoint["hyper_parameters"]
    arguments["_class_path"] = _top_level(arguments["_class_path"])
    for variant in variants_in(arguments):
        variant["class_path"] = _top_level(variant["class_path"])
    if fitted := checkpoint.get("fitted"):
        fitted.setdefault("shares", arguments.get("shares") or _variant("MixtureShares"))
        if (vectors := fitted.get("vectors")) and vectors["encoder"]:
            vectors["encoder"] = {"name": vectors["encoder"]}  # with no revision and no prefix
        fitted["schema"]["vectors"] = fitted.pop("vectors", None)
    if "share_layer.mix_cost" in (weights := checkpoint["state_dict"]):
        constants = {"vector_odds": 20.0, "background_part": 0.3, "mix_evidence": 4.0, "sharpness": 6.0}
        like = weights["share_layer.mix_cost"]
        weights.update({f"share_layer.{name}": like.new_tensor(value) for name, value in constants.items()})


def _from_3(checkpoint: Checkpoint) -> None:
    """ContrastiveNTM held two networks, and models stored arguments that had had no effect on the fit."""
    arguments = checkpoint["hyper_parameters"]
    halves = "bag.embedding" in checkpoint["state_dict"]
    idle, used = ("AssociationStart", "SingularStart") if halves else ("SingularStart", "RandomStart")
    if arguments.get("initialiser") == _variant(idle):
        arguments["initialiser"] = _variant(used)
    if "contrastive_weight" not in arguments:
        return
    arguments.pop("autoencoder", None)
    if not (weight := arguments["contrastive_weight"]):
        arguments.update(sampler=None, contrast=None)
    if not weight or (arguments.get("contrast") or {}).get("class_path") in _WITHOUT_BETA:
        for name in ("BetaWarmStart", "ConstantBeta"):
            checkpoint.get("callbacks", {}).pop(name, None)
    if not halves:
        return
    if arguments["_class_path"] == PACKAGE + "ContrastiveNTM":
        arguments["_class_path"] = PACKAGE + "ContrastiveClusters"
    arguments["contrastive_weight"] = float(weight > 0)  # Adam had undone its scale
    for name in _OF_THE_AUTOENCODER + ([] if weight else _OF_ADAM):
        arguments.pop(name, None)


def _top_level(path: str) -> str:
    return PACKAGE + path.rpartition(".")[2] if path.startswith(PACKAGE) else path


def _variant(name: str) -> dict[str, Any]:
    return {"class_path": PACKAGE + name, "init_args": {}}


_STEPS: tuple[Callable[[Checkpoint], None], ...] = (_from_1, _from_2, _from_3)
