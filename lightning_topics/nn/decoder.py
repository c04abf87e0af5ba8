"""The generative network: from topic proportions to words."""

import math
from typing import cast

import torch
from torch import Tensor, nn

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.losses import fold_batch_norm, word_log_probs
from lightning_topics.nn.initialisers import Start


class Decoder(nn.Module):
    """SCHOLAR's decoder: η = zW + b, where b is the fixed log frequency of each word."""

    background: Tensor
    mean_length: Tensor  # of the training documents, as the decoder counts their words

    def __init__(self, num_topics: int, num_words: int, batch_norm: bool = False, eps: float = 1e-3) -> None:
        super().__init__()
        self.eps = eps
        self.weight = nn.Parameter(torch.zeros(num_topics, num_words))
        self.shift = nn.Parameter(torch.zeros(num_words)) if batch_norm else None
        self.register_buffer("background", torch.full((num_words,), -math.log(num_words)))
        self.register_buffer("mean_length", torch.tensor(1.0))

    def reset(self, start: Start) -> None:
        self.background.copy_(start.background)
        self.mean_length.fill_(start.mean_length)
        nn.init.xavier_uniform_(self.weight, generator=start.generator)
        if start.topics is not None:
            self.weight.copy_(start.topics)

    def forward(
        self,
        proportions: Tensor,
        documents: Documents,
        blend: float = 0.0,
        covariates: tuple[Tensor, Tensor] | None = None,
        temperature: float = 1.0,
    ) -> Tensor:
        """log(blend · softmax(batchnorm(η) / T) + (1 − blend) · softmax(η / T)) at the documents' non-zeros.

        `covariates` are (documents, terms) features and (terms, words) deviations, which add to η.
        """
        features, weights = proportions, cast(Tensor, self.weight)
        if covariates is not None:
            features, weights = torch.cat([features, covariates[0]], 1), torch.cat([weights, covariates[1]])

        def branch(features: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
            return word_log_probs(features / temperature, weights, bias / temperature, documents)

        with torch.autocast(proportions.device.type, enabled=False):
            plain = branch(features, weights, self.background)
            if self.shift is None:
                return plain
            if blend == 0:
                return plain + 0 * self.shift[0]  # DDP waits for a gradient from every parameter
            normalised = branch(*fold_batch_norm(features, weights, self.eps), self.shift)
            rest = math.log1p(-blend) if blend < 1 else -math.inf
            return torch.logaddexp(normalised + math.log(blend), plain + rest)
