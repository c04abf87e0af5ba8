"""Topic coherence as a torchmetrics class."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities.distributed import gather_all_tensors

from lightning_topics.errors import InputError
from lightning_topics.functional.coherence import npmi, pair_counts
from lightning_topics.functional.documents import Documents
from lightning_topics.text.corpus.counts import as_counts


class NPMI(Metric):
    """Normalised pointwise mutual information of each topic's top words, over reference documents.

    Args:
        unseen: the score of a pair that never co-occurs: 0 in the papers' protocol, -1 in the strict one.
        reduction: "mean" over topics, or "none" for one score a topic.
        vocabulary: the words of the counts' columns. With it, top words may be words instead of indices.
    """

    higher_is_better = True
    is_differentiable = False
    full_state_update = False
    plot_lower_bound = -1.0
    plot_upper_bound = 1.0

    # Flat int64 states. Their length is known only at the first update, so the first two start empty.
    top_words: Tensor  # topics, n, then the (topics, n) indices
    pairs: Tensor  # (topics, n, n)
    documents: Tensor

    _forward_cache: Any  # torchmetrics leaves it untyped

    def __init__(
        self,
        unseen: float = 0.0,
        reduction: Literal["mean", "none"] = "mean",
        vocabulary: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("dist_sync_fn", _gather_from_those_with_batches)
        super().__init__(**kwargs)
        if reduction not in ("mean", "none"):
            raise InputError(f"reduction must be 'mean' or 'none', not {reduction!r}.")
        self.unseen = unseen
        self.reduction = reduction
        self.vocabulary = list(vocabulary)
        self.add_state("top_words", torch.zeros(0, dtype=torch.long), dist_reduce_fx=_the_same)
        self.add_state("pairs", torch.zeros(0, dtype=torch.long), dist_reduce_fx="sum")
        self.add_state("documents", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, top_words: Any, counts: Any) -> None:
        """Add (documents, words) counts, dense or sparse, for the same (topics, n) top words each time."""
        top_words = as_indices(
            top_words, counts.columns if isinstance(counts, pd.DataFrame) else self.vocabulary
        )
        if not isinstance(counts, Tensor):
            counts = counts if sp.issparse(counts) else np.asarray(counts)
            counts = as_counts(counts, len(self.vocabulary) or (counts.shape or (0,))[-1])
            counts = Documents.from_csr(counts).as_sparse(counts.shape[1])
        top_words = top_words.to(counts.device)
        _check(top_words, counts, len(self.vocabulary))
        top_words = top_words.long()
        described = torch.cat([top_words.new_tensor(top_words.shape), top_words.flatten()]).to(self.device)
        if self.top_words.numel() and not torch.equal(self.top_words, described):
            raise InputError(
                "The top words changed between updates. Call reset() before scoring other topics."
            )
        found = pair_counts(top_words, counts).flatten().to(self.device)
        self.top_words = described
        self.pairs = self.pairs + found if self.pairs.numel() else found
        self.documents = self.documents + counts.shape[0]

    def forward(self, top_words: Any, counts: Any) -> Tensor:
        """Update, and return the score on these documents alone."""
        before = self.pairs
        self.update(top_words, counts)
        score = self._score(self.pairs - before if before.numel() else self.pairs, np.shape(counts)[0])
        self._forward_cache = score  # what Lightning's `log` reads for a step
        return score

    def compute(self) -> Tensor:
        if not self.top_words.numel():
            raise InputError("NPMI has seen no documents. Call update(top_words, counts) first.")
        return self._score(self.pairs, self.documents)

    def _score(self, pairs: Tensor, documents: Tensor | int) -> Tensor:
        topics, n = self.top_words[:2].tolist()
        scores = npmi(pairs.view(topics, n, n), documents, self.unseen).to(self.dtype).to(pairs.device)
        return scores.mean() if self.reduction == "mean" else scores


def as_indices(top_words: Any, vocabulary: Iterable[str] | None = None) -> Tensor:
    """(topics, n) indices, from those or from words. With None for the vocabulary, any numbering serves."""
    if isinstance(top_words, Tensor):
        return top_words
    try:
        table = np.asarray(top_words)
    except ValueError:
        raise InputError("top_words must hold the same number of words for each topic.") from None
    if table.dtype.kind not in "UO":
        return torch.tensor(table)
    columns = {word: at for at, word in enumerate(table.flat if vocabulary is None else vocabulary)}
    if unknown := [str(word) for word in table.flat if word not in columns]:
        raise InputError(
            f"NPMI cannot tell which column counts {unknown[0]!r}. Give the counts' words, as in "
            "NPMI(vocabulary=model.vocabulary). For raw texts, use evaluation.reference_npmi."
        )
    return torch.tensor([columns[word] for word in table.flat]).view(table.shape)


def _check(top_words: Tensor, counts: Tensor, words: int) -> None:
    if top_words.ndim != 2 or top_words.is_floating_point() or top_words.shape[1] < 2 or not len(top_words):
        raise InputError(
            f"top_words must be (topics, n ≥ 2) word indices, not {tuple(top_words.shape)} values."
        )
    if counts.ndim != 2:
        raise InputError(f"counts must be (documents, words), not {tuple(counts.shape)}.")
    if words not in (0, counts.shape[1]):
        raise InputError(f"counts has {counts.shape[1]} columns, but the vocabulary has {words} words.")
    if top_words.min() < 0 or top_words.max() >= counts.shape[1]:
        raise InputError(f"top_words must index the {counts.shape[1]} columns of counts, from 0.")


def _gather_from_those_with_batches(state: Tensor, group: Any = None) -> list[Tensor]:
    states = [one for one in gather_all_tensors(state, group) if one.numel()] or [state]
    if len({one.shape for one in states}) > 1:
        raise InputError("The processes hold different top words. Give each the same.")
    return states


def _the_same(states: Tensor) -> Tensor:
    if (states != states[0]).any():
        raise InputError("The processes hold different top words. Give each the same.")
    return states[0]
