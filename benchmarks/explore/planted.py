"""Texts with known topics, for the benchmarks of `explore`."""

import numpy as np

_OWN_WORDS, _COMMON_WORDS = 60, 300
_COMMON_USE = 0.3


def planted_topics(rng, count):
    """(topics, words) probabilities and the words. A topic has words of its own, and borrows some."""
    size = count * _OWN_WORDS + _COMMON_WORDS
    own, common = (1 / np.arange(2, words + 2) for words in (_OWN_WORDS, _COMMON_WORDS))
    topics = np.zeros((count, size))
    topics[:, : count * _OWN_WORDS] = np.kron(np.eye(count), own / own.sum())
    topics = 0.85 * topics + 0.15 * rng.dirichlet(np.full(size, 0.02), count)
    topics *= 1 - _COMMON_USE
    topics[:, -_COMMON_WORDS:] += _COMMON_USE * common / common.sum()
    letters = np.array(list("bcdfghjklmnpqrstvwxz"))
    return topics, np.array(
        ["".join(letters[list(np.unravel_index(word, (20,) * 3))]) + "oq" for word in range(size)]
    )


def planted_texts(rng, shares, topics, words, length):
    """A text for each row of (documents, topics) shares, of about `length` words."""
    lengths = np.maximum(rng.poisson(length, len(shares)), 2)
    return [
        " ".join(rng.choice(words, size, p=mix @ topics)) for size, mix in zip(lengths, shares, strict=True)
    ]
