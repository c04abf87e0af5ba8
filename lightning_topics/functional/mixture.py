"""Shares of documents under fixed topics. A document is about one topic, unless its words show a mix."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from lightning_topics.functional.documents import Documents

# Words that any text might use make up this part of a document, so that one stray word decides little.
BACKGROUND_PART = 0.3
# What a mix must add to a document's log likelihood, whatever its length, before it is believed.
MIX_EVIDENCE = 4.0
_MIX_ROUNDS = 10
SHARPNESS = 6.0
_MOST_CELLS = 2**20  # (non-zeros, topics) values held at once, which then stay in the processor's cache


class Mixture(NamedTuple):
    topics: Tensor  # (words, topics) p(word | topic)
    background: Tensor  # (words,) p(word)
    trust: Tensor  # (words,) how much a word counts in a mix, from 0 to 1
    sizes: Tensor  # (topics,) the prior, which sums to 1
    mix_cost: Tensor  # what a mix must also add to the log likelihood for each word
    least_probability: Tensor  # of a document's likeliest topic, below which it fits none
    background_part: Tensor
    mix_evidence: Tensor
    sharpness: Tensor


class Measurement(NamedTuple):
    shares: Tensor  # (documents, topics); rows sum to 1
    placed: Tensor  # (documents,) False where a document fits no topic


def measure(documents: Documents, mixture: Mixture, hints: Tensor, pulls: Tensor) -> Measurement:
    """Each document's shares, from its own words and its row of (documents, topics) log odds in `hints`.

    `pulls` are more log odds, which choose among the topics but are no evidence that any of them fits.

    With s ∝ (the posterior of a single topic)⁶, θ the mix of highest likelihood, and
    gain = log p(words | θ) − log p(words | the best single topic):

        m = sigmoid(gain − 4 − mix_cost · length)
        shares = (1 − m) · s + m · θ
    """
    blocks = _pieces(documents, len(mixture.sizes))
    pieces = [_measure(piece, mixture, hints[rows], pulls[rows]) for rows, piece in blocks]
    return Measurement(*(torch.cat(parts) for parts in zip(*pieces, strict=True)))


def completion(documents: Documents, infer: Callable[[Documents], Measurement], topics: Tensor) -> Tensor:
    """(documents,) Σ log p(word) over every other distinct word, with the shares that the rest give.

    `topics` is (topics, words). A word counts once, since its repeats tell nothing of the topics.
    """
    places = torch.arange(len(documents.words), device=topics.device) - documents.offsets[documents.owners]
    seen = places % 2 == 0
    shares = infer(documents.subset(seen.nonzero()[:, 0])).shares
    probs = (shares @ topics)[documents.owners, documents.words]
    return documents.sum(probs.clamp_min(1e-12).log() * ~seen)


def _measure(documents: Documents, mixture: Mixture, hints: Tensor, pulls: Tensor) -> Measurement:
    counts = documents.counts.to(mixture.topics.dtype)
    lengths = documents.sum(counts)
    own, stray = F.embedding(documents.words, mixture.topics), mixture.background_part
    lifts = (own / mixture.background[documents.words, None]).mul_(1 - stray).add_(stray)
    evidence = _sums(documents, lifts.log(), counts)
    prior = mixture.sizes.log()
    odds = evidence + hints

    trusted = counts * mixture.trust[documents.words]
    # These rounds are most of the work, and need no more than single precision.
    mix = _likeliest_mix(documents, trusted.float(), own.float(), mixture.sizes.float()).to(own.dtype)
    explained = documents.sum(counts * _dot(documents, mix, lifts).log())
    best = evidence.amax(1)
    mix = mix / mix.sum(1, keepdim=True)
    mixed = (explained - best - mixture.mix_evidence - mixture.mix_cost * lengths).sigmoid()[:, None]
    shares = ((odds + pulls + prior) * mixture.sharpness).softmax(1).lerp(mix, mixed)

    sure = ((odds + prior).softmax(1).amax(1) >= mixture.least_probability) | (mixed[:, 0] > 0.5)
    placed = sure & (torch.maximum(best, explained) > -1) & (lengths > 0)
    return Measurement(shares, placed)


def _likeliest_mix(documents: Documents, counts: Tensor, probs: Tensor, sizes: Tensor) -> Tensor:
    """Rounds of EM for θ in Π (Σ_k θ_k p(word | k))^count, from (non-zeros, topics) probabilities."""
    mix = sizes.expand(documents.size, -1)
    for _ in range(_MIX_ROUNDS):
        mix = mix * _sums(documents, probs, counts / _dot(documents, mix, probs)) + 1e-9 * sizes
        mix = mix / mix.sum(1, keepdim=True)
    return mix


def _dot(documents: Documents, by_document: Tensor, by_entry: Tensor) -> Tensor:
    return F.embedding(documents.owners, by_document.contiguous()).mul_(by_entry).sum(1)


def _sums(documents: Documents, values: Tensor, weights: Tensor) -> Tensor:
    """(non-zeros, topics) values and (non-zeros,) weights → (documents, topics)."""
    entries = torch.arange(len(values), device=values.device)
    return F.embedding_bag(entries, values, documents.offsets[:-1], mode="sum", per_sample_weights=weights)


def _pieces(documents: Documents, num_topics: int) -> Iterator[tuple[slice, Documents]]:
    offsets = documents.offsets.cpu()
    blocks = offsets[:-1] // max(_MOST_CELLS // num_topics, 1)
    ends = blocks.unique_consecutive(return_counts=True)[1].cumsum(0).tolist() or [0]
    for first, last in zip([0, *ends], ends, strict=False):
        start, end = int(offsets[first]), int(offsets[last])
        yield (
            slice(first, last),
            Documents(
                documents.words[start:end],
                documents.counts[start:end],
                documents.owners[start:end] - first,
                documents.offsets[first : last + 1] - start,
            ),
        )
