"""The small networks of W-LDA and BATM."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightning_topics.functional.documents import Documents
from lightning_topics.nn.initialisers import Start

_LEAK = 0.1


class Layer(nn.Module):
    """A linear layer that also takes sparse documents, and draws nothing from the global generator."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, inputs: Tensor | Documents) -> Tensor:
        if isinstance(inputs, Tensor):
            return (inputs @ self.weight).to(self.bias.dtype) + self.bias
        return inputs.word_sums(self.weight, inputs.counts.to(self.weight.dtype)) + self.bias


class NormalisedPerceptron(nn.Module):
    """Linear, batch norm, LeakyReLU, linear."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.first, self.norm, self.second = (
            Layer(inputs, hidden),
            nn.BatchNorm1d(hidden),
            Layer(hidden, outputs),
        )

    def forward(self, inputs: Tensor | Documents, fitting: bool) -> Tensor:
        """`fitting` uses and tracks the batch's statistics, whatever the module's mode."""
        return self.from_first_layer(self.first(inputs), fitting)

    def from_first_layer(self, hidden: Tensor, fitting: bool) -> Tensor:
        norm = self.norm
        hidden = F.batch_norm(
            hidden, norm.running_mean, norm.running_var, norm.weight, norm.bias, fitting and len(hidden) > 1
        )
        return self.second(F.leaky_relu(hidden, _LEAK))


def reset_layers(module: nn.Module, start: Start) -> None:
    for layer in module.modules():
        if isinstance(layer, Layer):
            nn.init.xavier_uniform_(layer.weight, generator=start.generator)


def route(layer: Layer, size: int, gain: float) -> None:
    """Make each of a layer's first `size` outputs mostly a copy of the same input."""
    layer.weight[:, :size] *= 0.05
    layer.weight[:size, :size] += gain * torch.eye(size)


def detect(layer: Layer, topics: Tensor, documents: Documents) -> None:
    """Make a first layer's unit k respond to topic k's words, at about unit scale on these documents."""
    layer.weight[:, : len(topics)] = (topics - topics.mean(0)).T
    layer.weight[:, : len(topics)] /= layer(documents)[:, : len(topics)].square().mean().sqrt().clamp_min(0.1)
