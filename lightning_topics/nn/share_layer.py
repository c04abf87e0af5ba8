"""The layer that turns a batch into shares."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from torch import Tensor, nn

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.guidance import Guide
from lightning_topics.functional.mixture import Measurement


class Grouping(NamedTuple):
    """A sample of the training documents, and what the network makes of them."""

    counts: sp.csr_matrix  # (documents, words)
    proportions: np.ndarray  # (documents, topics)
    topics: np.ndarray  # (topics, words) probabilities
    vectors: np.ndarray | None  # (documents, width)
    guide: Guide | None
    learned: np.ndarray | None = (
        None  # (documents, width) of the bag encoder, whose groups are yet to be made
    )
    word_vectors: np.ndarray | None = None  # (words, width)
    seed: int = 0
    owners: np.ndarray | None = None  # (documents,) where they are clauses, their texts' positions
    tones: Callable[[], np.ndarray | None] = lambda: None  # pretrained vectors of opinions with no subject


class ShareLayer(nn.Module):
    """Gives the network's own proportions. A subclass learns from the training documents in `fit`."""

    learns = False

    def reserve(self, width: int) -> None:
        """Make room for the bag encoder's vectors, which each batch then holds as `inputs["learned"]`."""

    def fit(self, grouping: Grouping) -> None:
        """Called when training ends, and before each validation and checkpoint."""

    def affinities(self, documents: Documents, proportions: Callable[[Documents], Tensor]) -> Tensor:
        """(documents, topics) values of at most 1, by which neighbouring sentences are joined or parted."""
        return self(documents, proportions).shares

    def forward(self, documents: Documents, proportions: Callable[[Documents], Tensor]) -> Measurement:
        placed, shares = documents.offsets.diff() > 0, proportions(documents)
        if "vectors" in documents.inputs:
            placed = placed | documents.inputs["vectors"].any(1)
        return Measurement(shares.masked_fill(~placed[:, None], 1 / shares.shape[1]), placed)

    def topic_parameters(self) -> tuple[Tensor, Tensor] | None:
        """As the model's own method, for the topics that the shares refer to. None means the network's."""
        return None

    def word_probabilities(self, described: Tensor) -> Tensor:
        """(topics, words) probabilities for predicting a document's words, given those of `topic_word`."""
        return described

    def topic_centres(self) -> Tensor | None:
        """(topics, width) unit vectors, where the topics are groups of vectors."""
        return None

    def absent_entries(self) -> list[int]:
        return []
