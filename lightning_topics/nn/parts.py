"""What the replaceable parts of a model have in common."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import torch

from lightning_topics.text.corpus.splits import Rows


class TrainingSet(Protocol):
    """The DataModule, as far as a part of a model needs to know it."""

    def text_chunks(self) -> Iterator[list[str]]: ...

    def training_rows(self) -> Rows: ...


class Part:
    """Write a subclass as a dataclass, and checkpoints record its fields."""

    def document_inputs(self, data: TrainingSet, device: torch.device) -> dict[str, Any]:
        """Arrays with a row for each document of `data`. A batch holds its own rows in `inputs`."""
        return {}


def inputs_of(parts: Iterable[Any], data: TrainingSet, device: torch.device) -> dict[str, Any]:
    return {name: values for part in parts for name, values in part.document_inputs(data, device).items()}
