"""Views of a document: the same counts, with a few entries replaced."""

from typing import NamedTuple

import torch
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.functional.documents import Documents, stable_order


class View(NamedTuple):
    """Each document with k of its entries set to new counts. An unused slot repeats the old count."""

    entries: Tensor  # (documents, k) positions among the batch's non-zeros
    counts: Tensor  # (documents, k)
    sources: Tensor | None = None  # (documents,): row d takes the view of document sources[d], not its own
    others: Documents | None = None  # whole documents from outside the batch, in place of the entries
    anchors: Documents | None = (
        None  # what the bag encoder compares a positive view with, if not the documents
    )


def extreme_entries(documents: Documents, scores: Tensor, k: int) -> tuple[Tensor, Tensor, Tensor]:
    """The positions of each document's k lowest and k highest scores, and the slots in use.

    (non-zeros,) scores → three (documents, k) Tensors. k is capped at half of a document's words, so
    the two sets never meet. Among equal scores, the earlier word counts as the lower.
    """
    # One sort orders the whole batch, by an integer key: the document, then the score's 32 bits, whose
    # order is that of the floats once the negative ones are mirrored. MPS has no float64 to do it with.
    bits = (scores.detach().float() + 0.0).view(torch.int32).long()
    order = (documents.owners * 2**32 + torch.where(bits < 0, -(2**31) - 1 - bits, bits)).argsort(stable=True)
    starts, ends = documents.offsets[:-1, None], documents.offsets[1:, None]
    slots = torch.arange(k, device=scores.device)
    inside, last = torch.minimum(slots, ends - starts - 1), len(order) - 1
    lowest, highest = order[(starts + inside).clamp(0, last)], order[(ends - 1 - inside).clamp(0, last)]
    return lowest, highest, slots < (ends - starts) // 2


def replaced(documents: Documents, entries: Tensor, used: Tensor, values: Tensor) -> View:
    """The view that takes (non-zeros,) `values` at the `used` slots of (documents, k) `entries`."""
    return View(entries, torch.where(used, values[entries], documents.counts[entries]))


def halves(documents: Documents, generator: torch.Generator | None) -> tuple[Documents, Documents]:
    """Each document's distinct words, dealt at random into two batches that share none."""
    owners, device = documents.owners, documents.owners.device
    draws = torch.randint(2**16, owners.shape, generator=generator, device=device)
    order = stable_order(owners * 2**16 + draws)
    second = (torch.arange(len(order), device=device) - documents.offsets[owners]) & 1 == 1
    return documents.subset(order[~second]), documents.subset(order[second])


def check_positions(documents: Documents, view: View, sampler: str) -> None:
    """Raise if a view names an entry that is not one of its own document's."""
    if view.others is not None:
        return
    if (
        view.entries.ndim != 2
        or len(view.entries) != documents.size
        or view.counts.shape != view.entries.shape
    ):
        raise InputError(f"{sampler} must return views whose entries and counts are both (documents, k).")
    outside = (view.entries < documents.offsets[:-1, None]) | (view.entries >= documents.offsets[1:, None])
    if (outside & (documents.offsets.diff()[:, None] > 0)).any():
        raise InputError(
            f"{sampler} returned positions outside their document. Those of document d lie from offsets[d] "
            "up to offsets[d + 1]. To use another document as a view, set `sources` or `others`."
        )


def low_rank_values(documents: Documents, num_words: int, rank: int, centre: bool) -> Tensor:
    """The (non-zeros,) entries of the batch's best approximation of this rank, about 0 or its mean."""
    with torch.autocast(documents.counts.device.type, enabled=False):
        matrix = documents.counts.new_zeros(documents.size, num_words)
        matrix[documents.owners, documents.words] = documents.counts
        matrix = matrix - matrix.mean(0) if centre else matrix
        # The left singular vectors, from the small (documents, documents) Gram matrix.
        gram = (matrix @ matrix.T).cpu().double()  # MPS has neither float64 nor eigh
        basis = torch.linalg.eigh(gram).eigenvectors[:, -rank:].to(matrix.dtype).to(matrix.device)
        return (basis[documents.owners] * (matrix.T @ basis)[documents.words]).sum(1)
