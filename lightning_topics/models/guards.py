"""Checks of arguments and of the Trainer's settings that models share."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from lightning.pytorch import Trainer
from torch import nn

from lightning_topics.errors import InputError

MAX_WORDS = 1_000_000
MAX_TOPIC_WORDS = 100_000_000
MAX_LAYER_WEIGHTS = 500_000_000
_RANGES: dict[str, Callable[[float], bool]] = {
    "0 or more": lambda value: 0 <= value < math.inf,
    "above 0": lambda value: 0 < value < math.inf,
    "at least 0 and below 1": lambda value: 0 <= value < 1,
}


def check_range(arguments: Mapping[str, Any], wanted: str, *names: str) -> None:
    """Raise unless each named argument is None or lies in the `wanted` range."""
    for name in names:
        if (value := arguments[name]) is not None and not _RANGES[wanted](value):
            raise InputError(f"{name}={value} must be {wanted}.")


def check_vocabulary_size(words: int, num_topics: int) -> None:
    if words < 2:
        raise InputError(f"{num_topics} topics need a vocabulary of 2 words or more, not {words}.")
    if words > MAX_WORDS:
        raise InputError(
            f"A vocabulary of {words:,} words is past the limit of {MAX_WORDS:,}. Lower max_words, raise "
            "min_df, or drop the rarest columns of the counts."
        )
    if words * num_topics > MAX_TOPIC_WORDS:
        raise InputError(
            f"{num_topics:,} topics × {words:,} words is past the limit of {MAX_TOPIC_WORDS:,}. "
            "Lower num_topics or max_words."
        )


def hidden_width(hidden_size: int | None, num_topics: int, num_words: int) -> int:
    """The size of a hidden layer, which by default is 100 or the number of topics."""
    hidden = hidden_size or max(100, num_topics)
    if hidden * max(num_words, hidden) > MAX_LAYER_WEIGHTS:
        raise InputError(
            f"hidden_size={hidden:,} with {num_words:,} words is past the limit of {MAX_LAYER_WEIGHTS:,} "
            "weights in a layer. Lower hidden_size or max_words."
        )
    return hidden


@contextmanager
def evaluating(module: nn.Module) -> Iterator[None]:
    """Put every layer in evaluation mode for the block, and each back in its own after it."""
    modes = {layer: layer.training for layer in module.modules()}
    module.eval()
    try:
        yield
    finally:
        for layer, mode in modes.items():
            layer.training = mode


def refuse_half_precision(trainer: Trainer) -> None:
    """Raise if the Trainer would cast the weights and the data to 16 bits."""
    if trainer.precision in ("bf16-true", "16-true"):
        raise InputError(
            f"precision='{trainer.precision}' rounds counts and losses to a few digits. "
            f"Use precision='{trainer.precision.replace('true', 'mixed')}'."
        )
