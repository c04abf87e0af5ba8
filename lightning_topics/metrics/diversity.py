"""Topic diversity as a torchmetrics class."""

from typing import Any

import torch
from torch import Tensor
from torchmetrics import Metric

from lightning_topics.errors import InputError
from lightning_topics.functional.coherence import topic_diversity
from lightning_topics.metrics.npmi import as_indices


class TopicDiversity(Metric):
    """The fraction of distinct words among all topics' top words, averaged over the updates."""

    higher_is_better = True
    is_differentiable = False
    full_state_update = False
    plot_lower_bound = 0.0
    plot_upper_bound = 1.0

    total: Tensor
    updates: Tensor

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.add_state("total", torch.tensor(0.0), dist_reduce_fx="sum")
        self.add_state("updates", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, top_words: Any) -> None:
        """Add (topics, n) words, or their indices."""
        top_words = as_indices(top_words)
        if top_words.ndim != 2 or not top_words.numel():
            raise InputError(f"top_words must be (topics, n) word indices, not {tuple(top_words.shape)}.")
        self.total = self.total + topic_diversity(top_words).to(self.total.dtype).to(self.device)
        self.updates = self.updates + 1

    def compute(self) -> Tensor:
        return self.total / self.updates
