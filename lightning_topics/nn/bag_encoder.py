"""The encoder of `ContrastiveClusters`: one table of word vectors."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.starting_topics import topics_of, vector_groups
from lightning_topics.functional.views import View
from lightning_topics.functional.word_statistics import damped
from lightning_topics.nn.importance import ViewInputs
from lightning_topics.nn.initialisers import Initialiser, Start

WIDTH = 64
_IDF_POWER = 1.2
# A word in this many documents learns at half speed. Rare words would otherwise memorise their documents.
_TRUSTED_DOCUMENTS = 5
# Texts of fewer words slow all learning in proportion, since their halves are mostly noise.
_TRUSTED_LENGTH = 12
_TOPIC_ODDS = 20.0


def temperature_for(mean_length: float) -> float:
    """InfoNCE's. The halves of a short text have little in common, so they are compared more loosely."""
    return round(float(np.clip(1.7 / mean_length**0.5, 0.25, 1.0)), 2)


class BagEncoder(nn.Module):
    """h = normalise(Σ log(1 + count) · idf^1.2 · E[word]).

    It also keeps the topics of its start, which only the samplers that look at topics read.
    """

    idf: Tensor
    pace: Tensor  # (words,) E = pace · embedding, so that a step of Adam's moves a rare word less
    centres: Tensor  # (topics, width)
    topics: Tensor  # (topics, words) log ratios to the background
    background: Tensor  # (words,) log frequencies

    def __init__(self, num_words: int, num_topics: int) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.zeros(num_words, WIDTH))
        for name in ("idf", "pace", "background"):
            self.register_buffer(name, torch.ones(num_words))
        self.register_buffer("centres", torch.zeros(num_topics, WIDTH))
        self.register_buffer("topics", torch.zeros(num_topics, num_words))

    def reset(self, start: Start, initialiser: Initialiser) -> None:
        counts, seed = start.sample.matrix(), start.generator.initial_seed()
        spread = torch.from_numpy(counts.getnnz(axis=0)) + 1
        self.idf.copy_(start.idf)
        self.pace.copy_(spread / (spread + _TRUSTED_DOCUMENTS) * min(start.mean_length / _TRUSTED_LENGTH, 1))
        self.background.copy_(start.background)
        weighted = counts.log1p().multiply(self.idf.numpy() ** _IDF_POWER).tocsr()
        self.embedding.copy_(torch.from_numpy(initialiser.word_vectors(weighted, WIDTH, seed)))
        self.embedding.div_(self.pace[:, None])

        rng, few = np.random.default_rng(seed), start.sample.counts[start.documents.rows.numpy()]  # type: ignore[union-attr]
        points = self(start.documents).numpy()
        groups = vector_groups(points, len(self.centres), rng) ** 6
        self.centres.copy_(F.normalize(torch.from_numpy(groups.T @ points)))
        self.topics.copy_(torch.from_numpy(topics_of(damped(few), groups, rng)))

    def forward(self, documents: Documents) -> Tensor:
        """(documents, width) unit vectors; zeros for a document with no known word."""
        return F.normalize(self._sums(documents))

    def learned(self) -> np.ndarray:
        """(words, width) E, from which another encoder can start."""
        return (self.pace[:, None] * self.embedding).detach().float().numpy()

    def word_vectors(self) -> Tensor:
        return F.normalize(self.embedding)

    def proportions(self, vectors: Tensor) -> Tensor:
        """(documents, topics) under the topics of the start."""
        return (_TOPIC_ODDS * vectors @ self.centres.T).softmax(-1).to(self.centres.dtype)

    def view_inputs(self, documents: Documents, generator: torch.Generator, topics: bool) -> ViewInputs:
        """What a sampler may look at. Without `topics`, the reconstruction and proportions are left empty."""
        reconstruction = proportions = self.idf[:0]
        if topics:
            proportions = self.proportions(self(documents))
            probs = (self.topics + self.background).softmax(1).T[documents.words]
            lengths = documents.sum(documents.counts)[documents.owners]
            reconstruction = lengths * (proportions[documents.owners] * probs).sum(1)
        return ViewInputs(documents, reconstruction, self.idf, proportions, self.topics, generator)

    def of_views(self, documents: Documents, positive: View, negative: View) -> tuple[Tensor, Tensor, Tensor]:
        """(documents, width) vectors of the anchors and of both views."""
        anchors = self._sums(positive.anchors or documents)
        first = self._view_sums(documents, positive)
        same = positive.others is not None and negative.others is positive.others
        second = first if same else self._view_sums(documents, negative)
        views = (
            F.normalize(sums if view.sources is None else sums[view.sources])
            for sums, view in ((first, positive), (second, negative))
        )
        return F.normalize(anchors), next(views), next(views)

    def _view_sums(self, documents: Documents, view: View) -> Tensor:
        if view.others is not None:
            return self._sums(view.others)
        words = documents.words[view.entries]
        change = self._values(view.counts, words) - self._values(documents.counts[view.entries], words)
        corrections = F.embedding_bag(words, self.embedding, mode="sum", per_sample_weights=change)
        return self._sums(documents) + corrections

    def _values(self, counts: Tensor, words: Tensor) -> Tensor:
        return counts.to(self.idf.dtype).log1p() * (self.idf**_IDF_POWER * self.pace)[words]

    def _sums(self, documents: Documents) -> Tensor:
        return documents.word_sums(self.embedding, self._values(documents.counts, documents.words))
