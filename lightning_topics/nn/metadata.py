"""SCHOLAR's uses of metadata: labels, prior covariates, topic covariates and their interactions."""

import torch
from torch import Tensor, nn


class MetadataLayers(nn.Module):
    """Each method takes the batch's (documents, labels + prior + topic) metadata, in that order."""

    def __init__(
        self,
        widths: tuple[int, int, int],
        num_topics: int,
        hidden_size: int,
        num_words: int,
        interactions: bool,
        encode_labels: bool,
    ) -> None:
        super().__init__()
        labels, prior, topic = self.widths = widths
        self.interactions = interactions
        self.first_input = 0 if encode_labels else labels
        self.embedding = nn.Parameter(torch.zeros(sum(widths) - self.first_input, hidden_size))
        self.classifier = nn.Parameter(torch.zeros(num_topics, labels))
        self.prior = nn.Parameter(torch.zeros(prior, num_topics))
        # The topic covariates' word deviations, then those of each (topic, covariate) pair.
        self.deviations = nn.Parameter(torch.zeros(topic * (1 + num_topics * interactions), num_words))

    def encoder_input(self, metadata: Tensor) -> Tensor:
        """(documents, hidden), added to the encoder's first layer."""
        return metadata[:, self.first_input :].to(self.embedding.dtype) @ self.embedding

    def prior_mean(self, metadata: Tensor) -> Tensor:
        """(documents, topics)."""
        return self._parts(metadata)[1] @ self.prior

    def covariate_terms(self, metadata: Tensor, proportions: Tensor) -> tuple[Tensor, Tensor]:
        """(documents, terms) features and (terms, words) deviations, whose product is added to η."""
        features = self._parts(metadata)[2]
        if self.interactions:
            features = torch.cat([features, (proportions[:, :, None] * features[:, None]).flatten(1)], 1)
        return features, self.deviations

    def label_logits(self, proportions: Tensor) -> Tensor:
        """(documents, labels). z sums to 1, so the layer needs no bias."""
        return proportions @ self.classifier

    def label_loss(self, metadata: Tensor, proportions: Tensor) -> Tensor:
        """(documents,) cross-entropy; 0 where the label is missing."""
        log_probs = self.label_logits(proportions).to(proportions.dtype).log_softmax(1)
        return -(self._parts(metadata)[0] * log_probs).sum(1)

    def _parts(self, metadata: Tensor) -> tuple[Tensor, ...]:
        return metadata.to(self.prior.dtype).split(list(self.widths), 1)
