"""Sparse batches of documents, and sums over each document's words."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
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
