"""How a topic model's arguments and layers go into a checkpoint, and come back."""

import inspect
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any, Self

from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.models.checkpoint import (
    check_restorable,
    from_extra_state,
    load_model,
    stamp,
    to_extra_state,
)
from lightning_topics.models.fitted_topics import FittedTopics
from lightning_topics.models.guards import check_vocabulary_size
from lightning_topics.nn.added_topics import AddedTopics
from lightning_topics.nn.shares import Shares
from lightning_topics.storage.arguments import as_builtin, revived
from lightning_topics.text.codebook import with_free_topics
from lightning_topics.text.embeddings.vectors import Encode
from lightning_topics.text.preprocessing import Preprocessing
from lightning_topics.text.words.tokenizer import Tokenize

_VARIANTS = ("initialiser", "encoder_input", "sampler", "contrast", "shares", "codebook")
# A resumed optimiser takes these from the checkpoint, whatever the model was given.
_IN_THE_OPTIMISER = ("learning_rate", "decoder_rate", "adam_beta1", "topic_prior")


class StoredTopics(FittedTopics):
    """The part of `TopicModule` that builds the layers for a vocabulary, from data or from a checkpoint."""

    seed: int
    shares: Shares
    _shares_given: bool

    def build(self, schema: Preprocessing) -> None:
        """Create the layers."""
        raise NotImplementedError

    def remember(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's `locals()` as hyperparameters in builtins, with default variants spelt out."""
        names = [name for name in arguments if name not in ("self", "__class__", "kwargs")]
        resolved = {name: getattr(self, name) for name in names if name in _VARIANTS}
        self.save_hyperparameters(as_builtin({name: arguments[name] for name in names} | resolved))

    @property
    def hparams_initial(self) -> Any:
        """What loggers record. Lightning's own copy would lack all that the data or a checkpoint settles."""
        return deepcopy(self.hparams)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["state_dict"].update(self.share_layer.state_dict(prefix="share_layer."))
        stamp(self, checkpoint)
        checkpoint["fitted"] = from_extra_state(checkpoint["state_dict"].pop("_extra_state"))

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        check_restorable(self, checkpoint)
        topics, entries = checkpoint["hyper_parameters"].get("num_topics"), len(self.codebook)
        if "fitted" not in checkpoint or with_free_topics(topics, entries) != with_free_topics(
            self.num_topics, entries
        ):
            raise InputError(
                f"The checkpoint does not hold a {type(self).__name__} with num_topics={self.num_topics}. "
                "Give the model the arguments that it was fitted with."
            )
        if list(self.codebook) != list(checkpoint["hyper_parameters"].get("codebook") or ()):
            raise InputError("The checkpoint was fitted with another codebook. Give the model the same.")
        if self._trainer and self.trainer.state.fn == "fit":
            self._take_optimiser_settings(checkpoint["hyper_parameters"])
        self._resize(topics)
        if not self._shares_given:
            self._infer_by(revived(checkpoint["fitted"].get("shares")) or self.shares)
        checkpoint["state_dict"]["_extra_state"] = to_extra_state(checkpoint["fitted"])

    @classmethod
    def load_from_checkpoint(
        cls,
        checkpoint_path: Any,
        *args: Any,
        tokenizer: Tokenize | None = None,
        embeddings: Any = None,
        **kwargs: Any,
    ) -> Self:
        """The fitted model, from its checkpoint alone.

        Pass `tokenizer` again if it was your own, and `embeddings` for a function or a moved folder.
        """
        model = load_model(cls, checkpoint_path, *args, **kwargs)
        model.tokenizer = tokenizer
        model.schema = model.fitted_schema.with_encoder(embeddings)
        return model

    def get_extra_state(self) -> Tensor:
        """The schema travels in `state_dict`, which is all that spawned processes hand back."""
        if self.schema is None:
            return to_extra_state({})
        fitted: dict[str, Any] = {
            "schema": self.schema.to_dict(),
            "seed": self.seed,
            "shares": as_builtin(self.shares),
        }
        if self.added:
            fitted["added"] = [len(self.added.bias), self.added.new_words]
        return to_extra_state(fitted)

    def set_extra_state(self, state: Tensor) -> None:
        if fitted := from_extra_state(state):
            schema = Preprocessing.from_dict(fitted["schema"], self.tokenizer, self._encoder())
            (topics, new_words), words = fitted.get("added", (0, 0)), schema.vocabulary
            self._adopt(replace(schema, vocabulary=words[: len(words) - new_words]), fitted["seed"])
            self.schema = schema
            if topics:
                self.added = AddedTopics(topics, new_words, len(words), self.vector_width)
                self.to(self.device, self.dtype)

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if "_extra_state" in state_dict:  # torch would set it too late for the layers to be built
            self.set_extra_state(state_dict["_extra_state"])
        # The weights are the same under any way of inferring shares, so a checkpoint's may be changed.
        own = self.share_layer.state_dict(prefix="share_layer.")
        kept = {
            name: value for name, value in state_dict.items() if name in own or "share_layer." not in name
        }
        return super().load_state_dict(own | kept, *args, **kwargs)

    def _adopt(self, schema: Preprocessing, seed: int) -> None:
        check_vocabulary_size(len(schema.vocabulary), self.num_topics)
        held = self.schema and (len(self.schema.vocabulary), self.schema.columns, self.vector_width)
        self.schema = schema
        self._settle("seed", seed)
        if held != (len(schema.vocabulary), schema.columns, self.vector_width):
            self.build(schema)
            self._infer_by(self.shares)

    def _resize(self, num_topics: int) -> None:
        """A codebook that would be all the topics gets free ones beside it when it is fitted."""
        if num_topics != self.num_topics:
            self._settle("num_topics", num_topics)
            self.schema = None  # so that the layers are built again

    def _infer_by(self, shares: Shares) -> None:
        self._settle("shares", shares)
        if schema := self.schema:
            sizes = self.num_topics, len(schema.vocabulary), self.vector_width, len(self.codebook)
            self.share_layer = shares.build(*sizes, bool(schema.columns))
            self.share_layer.reserve(self.learned_width)
            self.to(self.device, self.dtype)

    def _settle(self, name: str, value: Any) -> None:
        setattr(self, name, value)
        if name in self.hparams:
            self.hparams[name] = as_builtin(value)

    def _take_optimiser_settings(self, stored: dict[str, Any]) -> None:
        signatures = [
            inspect.signature(kind).parameters for kind in type(self).mro() if issubclass(kind, StoredTopics)
        ]
        for name in (name for name in _IN_THE_OPTIMISER if name in stored and name in self.hparams):
            default = next((own[name].default for own in signatures if name in own), None)
            if self.hparams[name] not in (stored[name], default):
                raise InputError(
                    f"{name}={self.hparams[name]} has no effect, since a resumed run keeps the checkpoint's "
                    f"{stored[name]}. To change it, pass it to load_from_checkpoint and fit that model."
                )
            self.hparams[name] = stored[name]

    def _encoder(self) -> Encode | None:
        return self.schema.vectors.encoder if self.schema and self.schema.vectors else None
