"""Tensors whose number and shapes are known only once the data, or a checkpoint, has been seen."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn


class TensorList(nn.Module):
    """A list of buffers, or of parameters, that takes the shapes of whatever state is loaded into it."""

    def __init__(self, trainable: bool = False) -> None:
        super().__init__()
        self.trainable = trainable

    @property
    def tensors(self) -> list[Tensor]:
        stored = self._parameters if self.trainable else self._buffers
        return [tensor for tensor in stored.values() if tensor is not None]

    def assign(self, tensors: Iterable[Tensor]) -> None:
        """Hold copies of these; in place where the shapes agree, as DDP and optimisers need."""
        tensors = [tensor.detach() for tensor in tensors]
        if [tensor.shape for tensor in tensors] == [tensor.shape for tensor in self.tensors]:
            for target, source in zip(self.tensors, tensors, strict=True):
                target.detach().copy_(source)
            return
        self._parameters.clear()
        self._buffers.clear()
        # Trainer.validate loads checkpoints in inference mode, and such tensors could never be trained.
        with torch.inference_mode(False):
            for place, tensor in enumerate(tensors):
                copy = tensor.clone(memory_format=torch.contiguous_format)
                if self.trainable:
                    self.register_parameter(str(place), nn.Parameter(copy))
                else:
                    self.register_buffer(str(place), copy)

    @torch.no_grad()
    def keep_lowest(self, loss: Tensor, tensors: Sequence[Tensor]) -> None:
        """Hold [loss, *tensors] if this loss is the lowest so far. It does not wait for the device."""
        if not (held := self.tensors):
            self.assign([loss, *tensors])
            return
        better = loss < held[0]
        for old, new in zip(held, [loss, *tensors], strict=True):
            torch.where(better, new, old, out=old)

    def in_groups(self, count: int, skip: int = 0) -> list[list[Tensor]]:
        """The tensors after the first `skip`, in float64, as `count` runs of equal length."""
        tensors = [tensor.double() for tensor in self.tensors[skip:]]
        length = len(tensors) // count
        return [tensors[group * length : (group + 1) * length] for group in range(count)]

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *arguments: Any) -> None:
        count = sum(key.startswith(prefix) for key in state_dict)
        self.assign(state_dict[f"{prefix}{place}"] for place in range(count))
