"""Sparse batches of documents, and sums over each document's words."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor


class Documents(NamedTuple):
    """The non-zeros of a (documents, words) count matrix, one document after another."""

    words: Tensor  # (non-zeros,) each entry's column
    counts: Tensor  # (non-zeros,)
    owners: Tensor  # (non-zeros,) each entry's document
    offsets: Tensor  # (documents + 1,) where each document's entries start, and where the last ends
    rows: Tensor | None = None  # (documents,) each document's row in its corpus
    inputs: Mapping[str, Any] = {}  # by name, a Tensor or `Documents` with one row a document

    @classmethod
    def from_csr(cls, counts: sp.csr_matrix) -> "Documents":
        """Copy a CSR matrix that has sorted indices and no stored zero."""
        owners = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        return cls(
            torch.from_numpy(counts.indices.astype(np.int64)),
            torch.from_numpy(counts.data.astype(np.float32)),
            torch.from_numpy(owners.astype(np.int64, copy=False)),
            torch.from_numpy(counts.indptr.astype(np.int64)),
        )

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def to(self, device: torch.device, non_blocking: bool = True) -> "Documents":
        # Only CUDA keeps a copy's source alive. On MPS the copy could outlast it, and read other data.
        non_blocking = non_blocking and device.type == "cuda"

        def moved(part: Any) -> Any:
            return part if part is None else part.to(device, non_blocking=non_blocking)

        inputs = {name: moved(part) for name, part in self.inputs.items()}
        return Documents(*map(moved, self[:-1]))._replace(inputs=inputs)

    def sum(self, values: Tensor) -> Tensor:
        """(non-zeros,) → (documents,)."""
        return values.new_zeros(self.size).index_add(0, self.owners, values)

    def word_sums(self, table: Tensor, weights: Tensor) -> Tensor:
        """(documents, columns) sums of the rows of a (words, columns) table, with (non-zeros,) weights."""
        return _WordSums.apply(table, weights, self.words, self.owners, self.offsets)

    def subset(self, entries: Tensor) -> "Documents":
        """The same documents with only these entries, which must be in the documents' order."""
        owners = self.owners[entries]
        offsets = torch.searchsorted(owners, torch.arange(self.size + 1, device=owners.device))
        return self._replace(
            words=self.words[entries], counts=self.counts[entries], owners=owners, offsets=offsets
        )

    def as_sparse(self, num_words: int) -> Tensor:
        """The (documents, words) matrix as a sparse COO Tensor."""
        positions = torch.stack([self.owners, self.words])
        return torch.sparse_coo_tensor(
            positions, self.counts, (self.size, num_words), is_coalesced=True, check_invariants=False
        )


def stable_order(keys: Tensor) -> Tensor:
    """The positions that sort small whole numbers. On a CPU, NumPy does it in a third of torch's time."""
    if keys.device.type != "cpu":
        return keys.argsort(stable=True)
    bits = len(keys).bit_length()
    return torch.from_numpy(np.sort(keys.numpy() << bits | np.arange(len(keys))) & (1 << bits) - 1)


class _WordSums(torch.autograd.Function):
    """The way back is a sum over each word's documents. On a CPU, torch's own takes five times as long."""

    @staticmethod
    def forward(
        ctx: Any, table: Tensor, weights: Tensor, words: Tensor, owners: Tensor, offsets: Tensor
    ) -> Tensor:
        ctx.save_for_backward(table, weights, words, owners)
        return F.embedding_bag(words, table.detach(), offsets[:-1], mode="sum", per_sample_weights=weights)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        table, weights, words, owners = ctx.saved_tensors
        by_weight = (grad[owners] * table[words]).sum(1) if ctx.needs_input_grad[1] else None
        order = stable_order(words)
        starts = torch.searchsorted(words[order], torch.arange(len(table), device=words.device))
        by_word = F.embedding_bag(
            owners[order], grad.contiguous(), starts, mode="sum", per_sample_weights=weights[order]
        )
        return by_word, by_weight, None, None, None
