"""Starting weights for a topic model's encoder and decoder."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
from torch import nn

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.word_statistics import damped, starting_topics
from lightning_topics.nn.decoder import Decoder
from lightning_topics.nn.encoder import Encoder


class Initialiser:
    """Sets the weights in place. The encoder's idf and the decoder's background are already set."""

    def __call__(self, encoder: Encoder, decoder: Decoder, sample: sp.csr_matrix, seed: int) -> None:
        """`sample` holds the (documents, words) counts of some or all training documents."""
        raise NotImplementedError


@dataclass(frozen=True)
class RandomStart(Initialiser):
    """Xavier-uniform weights, as in the paper."""

    def __call__(self, encoder: Encoder, decoder: Decoder, sample: sp.csr_matrix, seed: int) -> None:
        generator = torch.Generator().manual_seed(seed)
        for weight in (encoder.embedding, encoder.heads, decoder.weight):
            nn.init.xavier_uniform_(weight, generator=generator)


@dataclass(frozen=True)
class AssociationStart(Initialiser):
    """Topics from a quick NMF of the words' associations, and an encoder that already recognises them."""

    def __call__(self, encoder: Encoder, decoder: Decoder, sample: sp.csr_matrix, seed: int) -> None:
        RandomStart()(encoder, decoder, sample, seed)
        idf, rng = encoder.idf.numpy(), np.random.default_rng(seed)
        decoder.weight.copy_(torch.from_numpy(starting_topics(damped(sample), idf, len(decoder.weight), rng)))

        # Hidden unit k starts as a detector of topic k's words, and feeds topic k's mean.
        tied = min(len(decoder.weight), encoder.embedding.shape[1])
        encoder.embedding[:, :tied] = (decoder.weight - decoder.weight.mean(0))[:tied].T
        responses = encoder.first_layer(Documents.from_csr(sample[:: max(sample.shape[0] // 2_000, 1)]))
        encoder.embedding[:, :tied] /= responses[:, :tied].square().mean().sqrt().clamp_min(0.1)
        encoder.heads[:tied] *= 0.05
        encoder.heads[:tied, :tied] += torch.eye(tied)
