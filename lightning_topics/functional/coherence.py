"""Scores of topics' top words: NPMI and diversity."""

import scipy.sparse as sp
import torch
from torch import Tensor

from lightning_topics.functional.documents import Documents

# Documents are counted in blocks of about this many (document, top word) cells.
_BLOCK_CELLS = 2**22


def pair_counts(top_words: Tensor, counts: Tensor) -> Tensor:
    """How many documents hold both words of each pair within a topic.

    (topics, n) word indices and (documents, words) counts, dense or sparse → (topics, n, n) int64.
    The diagonal holds each word's document frequency.
    """
    top_words = top_words.to(counts.device)
    topics, n = top_words.shape
    entries = counts.to_sparse_coo().coalesce()
    documents, words = entries.indices()
    distinct, columns = top_words.unique(return_inverse=True)
    column_of = words.new_full((counts.shape[1],), -1)
    column_of[distinct] = torch.arange(len(distinct), device=words.device)
    wanted = (column_of[words] >= 0) & (entries.values() > 0)
    documents, words = documents[wanted], column_of[words[wanted]]

    total = words.new_zeros(topics, n, n)
    block = max(_BLOCK_CELLS // (topics * n), 1)
    starts = torch.arange(0, counts.shape[0] + block, block, device=words.device)
    bounds = torch.searchsorted(documents, starts).tolist()
    # A block is short enough for float32 to count it exactly, but a 16-bit autocast would not.
    with torch.autocast(counts.device.type, enabled=False):
        for number in range(len(bounds) - 1):
            inside = slice(bounds[number], bounds[number + 1])
            height = min(block, counts.shape[0] - number * block)
            present = torch.zeros(len(distinct), height, dtype=torch.float32, device=words.device)
            present[words[inside], documents[inside] - number * block] = 1
            by_topic = present[columns]
            total += (by_topic @ by_topic.mT).long()
    return total


def npmi(pairs: Tensor, num_documents: Tensor | int, unseen: float = 0.0) -> Tensor:
    """Each topic's mean of log(p(a, b) / (p(a) p(b))) / −log p(a, b) over its word pairs.

    `pair_counts`' (topics, n, n) → (topics,) float64 on the CPU, as MPS has no float64.
    A pair that no document holds scores `unseen`;
    one that all hold scores 1.
    """
    joint = pairs.cpu().double() / max(int(num_documents), 1)
    first, second = torch.triu_indices(pairs.shape[1], pairs.shape[2], offset=1)
    both, alone = joint[:, first, second], joint.diagonal(dim1=1, dim2=2)
    score = (both / (alone[:, first] * alone[:, second])).log() / -both.log()
    return score.masked_fill(both == 0, unseen).masked_fill(both == 1, 1.0).mean(1)


def npmi_of_counts(top_words: Tensor, counts: sp.csr_matrix, unseen: float = 0.0) -> Tensor:
    """(topics,) NPMI of (topics, n) word indices in a SciPy (documents, words) matrix."""
    pairs = pair_counts(top_words.cpu(), Documents.from_csr(counts).as_sparse(counts.shape[1]))
    return npmi(pairs, counts.shape[0], unseen)


def topic_diversity(top_words: Tensor) -> Tensor:
    """The fraction of distinct words among (topics, n) word indices, on the CPU."""
    return torch.tensor(len(top_words.cpu().unique()) / top_words.numel(), dtype=torch.float64)
