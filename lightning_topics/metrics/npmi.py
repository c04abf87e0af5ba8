"""Topic coherence as a torchmetrics class."""

from typing import Any, Literal

import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities.distributed import gather_all_tensors

from lightning_topics.errors import InputError
from lightning_topics.functional.coherence import npmi, pair_counts


class NPMI(Metric):
    """Normalised pointwise mutual information of each topic's top words, over reference documents.

    Args:
        unseen: the score of a pair that never co-occurs: 0 in the papers' protocol, -1 in the strict one.
        reduction: "mean" over topics, or "none" for one score a topic.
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
        self, unseen: float = 0.0, reduction: Literal["mean", "none"] = "mean", **kwargs: Any
    ) -> None:
        kwargs.setdefault("dist_sync_fn", _gather_from_those_with_batches)
        super().__init__(**kwargs)
        if reduction not in ("mean", "none"):
            raise InputError(f"reduction must be 'mean' or 'none', not {reduction!r}.")
        self.unseen = unseen
        self.reduction = reduction
        self.add_state("top_words", torch.zeros(0, dtype=torch.long), dist_reduce_fx=_the_same)
        self.add_state("pairs", torch.zeros(0, dtype=torch.long), dist_reduce_fx="sum")
        self.add_state("documents", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, top_words: Tensor, counts: Tensor) -> None:
        """Add (documents, words) counts, dense or sparse, for the same (topics, n) indices each time."""
        top_words = torch.as_tensor(top_words, device=counts.device)
        _check(top_words, counts)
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

    def forward(self, top_words: Tensor, counts: Tensor) -> Tensor:
        """Update, and return the score on these documents alone."""
        before = self.pairs
        self.update(top_words, counts)
        score = self._score(self.pairs - before if before.numel() else self.pairs, counts.shape[0])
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


def _check(top_words: Tensor, counts: Tensor) -> None:
    if top_words.ndim != 2 or top_words.is_floating_point() or top_words.shape[1] < 2 or not len(top_words):
        raise InputError(
            f"top_words must be (topics, n ≥ 2) word indices, not {tuple(top_words.shape)} values."
        )
    if counts.ndim != 2:
        raise InputError(f"counts must be (documents, words), not {tuple(counts.shape)}.")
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
