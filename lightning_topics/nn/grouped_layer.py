"""What the layers that group documents have in common: the topics' words and sizes, and a codebook."""

import math
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.guidance import Matches, entry_limits
from lightning_topics.functional.mixture import BACKGROUND_PART
from lightning_topics.functional.vectors import centre_of, directions
from lightning_topics.nn.share_layer import Grouping, ShareLayer

# An entry is absent if it has under this part of the documents, and under this many.
_ABSENT_PART, _ABSENT_DOCUMENTS = 0.003, 15


class GroupedLayer(ShareLayer):
    learns = True
    topics: Tensor  # (words, topics) probabilities
    weights: Tensor  # (topics, words) log ratios to the background, which `top_words` ranks
    background: Tensor
    sizes: Tensor  # all 0 until it is fitted
    centre: Tensor  # of the pretrained vectors
    least_cosine: Tensor
    keywords: Tensor  # (words, entries)
    entries: Tensor  # (entries, width) directions, or zeros
    limits: Tensor
    absent: Tensor  # (entries,) 1 or 0

    def __init__(self, num_topics: int, num_words: int, width: int, entries: int) -> None:
        super().__init__()
        self._hold(
            topics=(num_words, num_topics),
            weights=(num_topics, num_words),
            background=(num_words,),
            sizes=(num_topics,),
            centre=(width,),
            least_cosine=(),
            keywords=(num_words, entries),
            entries=(entries, width),
            limits=(entries,),
            absent=(entries,),
        )

    def topic_parameters(self) -> tuple[Tensor, Tensor] | None:
        return (self.weights, self.background.log()) if self.sizes.any() else None

    def word_probabilities(self, described: Tensor) -> Tensor:
        return self.topics.T.lerp(self.background, BACKGROUND_PART) if self.sizes.any() else described

    def absent_entries(self) -> list[int]:
        return self.absent.nonzero().flatten().tolist()

    def _counts(self, documents: Documents) -> Tensor:
        return documents.counts.to(self.topics.dtype).log1p() / math.log(2)

    def _given(self, documents: Documents) -> Tensor | None:
        """(documents, width) directions of their pretrained vectors."""
        return directions(documents.inputs["vectors"], self.centre) if len(self.centre) else None

    def _matches(self, documents: Documents, given: Tensor | None, pulled: bool) -> Matches:
        cosines = given @ self.entries.T if given is not None and self.entries.any() else None
        return Matches.of(documents.word_sums(self.keywords, self._counts(documents)), cosines, pulled)

    def _fit_matches(self, counts: sp.csr_matrix, grouping: Grouping, pulled: bool) -> Matches:
        """Keep the centre of the pretrained vectors, and what the codebook says."""
        guide, cosines = grouping.guide, None
        if grouping.vectors is not None:
            self._keep(centre=(centre := centre_of(vectors := torch.from_numpy(grouping.vectors))))
            if guide is not None and guide.vectors is not None:
                self._keep(entries=(entries := directions(torch.tensor(guide.vectors), centre)))
                cosines = (directions(vectors, centre) @ entries.T).numpy()
        if guide is None:
            return Matches.of(np.zeros((counts.shape[0], 0), np.float32), None)
        self._keep(keywords=guide.keywords)
        return Matches.of(counts @ guide.keywords, cosines, pulled)

    def _fit_limits(self, grouping: Grouping, odds: np.ndarray, matches: Matches, sizes: np.ndarray) -> None:
        """From the training documents' (documents, topics) log odds, and the topics' numbers of them."""
        if grouping.guide is None:
            return
        fewest = np.clip(_ABSENT_PART * len(odds), 0.5, _ABSENT_DOCUMENTS)
        # Some document always lies nearest to an entry's vector, so a faint likeness alone proves little.
        faint = ~(grouping.counts @ grouping.guide.keywords).any(0) & (matches.worth.max(0) < 1)
        absent = sizes[: len(faint)] < np.where(faint, max(fewest, 0.01 * len(odds)), fewest)
        self._keep(limits=entry_limits(odds, matches), absent=absent)

    def _hold(self, **shapes: tuple[int, ...]) -> None:
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape))

    def _keep(self, **values: Any) -> None:
        for name, value in values.items():
            self.get_buffer(name).copy_(torch.from_numpy(np.asarray(value).astype(np.float32)))
