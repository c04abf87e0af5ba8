"""Document completion: how well the shares of half of a document's distinct words predict the others."""

from typing import Any

import torch
from torch import Tensor

from lightning_topics.functional import mixture
from lightning_topics.functional.documents import Documents
from lightning_topics.models.topic_module import TopicModule


@torch.no_grad()
def completion(model: TopicModule, texts_or_counts: Any, embeddings: Any = None) -> Tensor:
    """(documents,) log likelihoods. On new documents, the mean is higher for a better number of topics."""
    return torch.cat([completed(model, batch).cpu() for batch in model.batches(texts_or_counts, embeddings)])


def completed(model: TopicModule, documents: Documents) -> Tensor:
    """The same, for one batch on the model's device."""
    with torch.autocast(model.device.type, enabled=False):
        topics = model.topic_word().to(model.device)
        topics = topics if model.added else model.share_layer.word_probabilities(topics)
        return mixture.completion(documents, model._measure, topics)
