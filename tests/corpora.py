"""Small corpora with planted topics, and the published settings."""

import numpy as np
import scipy.sparse as sp

from lightning_topics import BagOfWordsDataModule, CountInput, EncoderShares, RandomStart

THEMES = [
    ["apple", "pear", "plum", "cherry", "peach", "grape", "melon", "lemon", "mango", "berry"],
    ["piano", "violin", "cello", "flute", "drum", "guitar", "harp", "oboe", "horn", "organ"],
    ["river", "lake", "ocean", "stream", "pond", "delta", "lagoon", "creek", "bay", "marsh"],
    ["tiger", "wolf", "otter", "eagle", "whale", "zebra", "panda", "moose", "lynx", "heron"],
]
WORDS = [word for theme in THEMES for word in theme]

PAPER = {
    "encoder_input": CountInput(),
    "initialiser": RandomStart(),
    "hidden_size": 300,
    "damp_counts": False,
    "overlap_weight": 0.0,
    "topic_prior": 0.0,
    "decoder_batch_norm": True,
    "batch_norm_momentum": 0.001,
    "batch_norm_eps": 0.001,
    "label_weight": 1.0,
    "encode_labels": True,
    "learning_rate": 0.002,
    "decoder_rate": 1.0,
    "adam_beta1": 0.99,
    "decay_learning_rate": False,
    "ranking": "weight",
    "shares": EncoderShares(),
}


def planted_counts(size=160, length=12, seed=0):
    """Document d takes nine words in ten from theme d % 4."""
    rng = np.random.default_rng(seed)
    probs = 0.1 / len(WORDS) + 0.09 * np.repeat(np.eye(4), 10, axis=1)
    return sp.csr_matrix(np.array([rng.multinomial(length, probs[row % 4]) for row in range(size)]))


def planted_texts(size=160, length=12, seed=0):
    return [" ".join(np.repeat(WORDS, row)) for row in planted_counts(size, length, seed).toarray()]


def planted_data(val_size=41, **arguments):
    val = planted_counts(val_size, seed=1) if val_size else None
    return BagOfWordsDataModule(planted_counts(), WORDS, val=val, **arguments)


def theme_vectors(texts):
    """A stand-in encoder: each theme's count, also of its words spelt backwards, and a constant."""
    known = {
        form: number for number, theme in enumerate(THEMES) for word in theme for form in (word, word[::-1])
    }
    found = [[known.get(word, 4) for word in text.lower().split()] for text in texts]
    return np.array([[*np.bincount(themes, minlength=5), 1] for themes in found], np.float32)


def recovers_themes(top_words):
    return {frozenset(words) for words in top_words} == {frozenset(theme) for theme in THEMES}


def same_weights(first, second):
    mine, theirs = first.state_dict(), second.state_dict()
    return mine.keys() == theirs.keys() and all(mine[name].equal(theirs[name]) for name in mine)
