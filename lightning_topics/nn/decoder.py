"""The generative network: from topic proportions to words."""

import math

import torch
from torch import Tensor, nn

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.losses import fold_batch_norm, word_log_probs


class Decoder(nn.Module):
    """SCHOLAR's decoder: η = zW + b, where b is the fixed log frequency of each word."""

    background: Tensor
    mean_length: Tensor  # of the training documents, as the decoder counts their words

    def __init__(self, num_topics: int, num_words: int, batch_norm: bool, eps: float) -> None:
        super().__init__()
        self.eps = eps
        self.weight = nn.Parameter(torch.zeros(num_topics, num_words))
        self.shift = nn.Parameter(torch.zeros(num_words)) if batch_norm else None
        self.register_buffer("background", torch.full((num_words,), -math.log(num_words)))
        self.register_buffer("mean_length", torch.tensor(1.0))

    def forward(self, proportions: Tensor, documents: Documents, share: float = 0.0) -> Tensor:
        """log(share · softmax(batchnorm(η)) + (1 − share) · softmax(η)) at the documents' non-zeros."""
        with torch.autocast(proportions.device.type, enabled=False):
            plain = word_log_probs(proportions, self.weight, self.background, documents)
            if self.shift is None:
                return plain
            if share == 0:
                return plain + 0 * self.shift[0]  # DDP waits for a gradient from every parameter
            normalised = word_log_probs(
                *fold_batch_norm(proportions, self.weight, self.eps), self.shift, documents
            )
            return torch.logaddexp(
                normalised + math.log(share), plain + (math.log1p(-share) if share < 1 else -math.inf)
            )
