"""The settings of Nguyen and Luu (2021), from their Table 8 and their code. recipes/paper/ reads them too."""

from typing import Any

from lightning_topics.errors import InputError
from lightning_topics.nn.contrast import PairContrast
from lightning_topics.nn.encoder import CountInput
from lightning_topics.nn.initialisers import RandomStart
from lightning_topics.nn.samplers import WordSampler
from lightning_topics.nn.shares import EncoderShares
from lightning_topics.tables.columns import listing

LABEL_SETTINGS = {"label_weight": 1.0, "encode_labels": True}
_SHARED = {
    "contrastive_weight": 1.0,
    "sampler": WordSampler(k=15),
    "contrast": PairContrast(temperature=1.0, cosine=False),
    "encoder_input": CountInput(),
    "initialiser": RandomStart(),
    "shares": EncoderShares(),
    "hidden_size": 300,
    "dropout": 0.2,
    "damp_counts": False,
    "overlap_weight": 0.0,
    "topic_prior": 0.0,
    "decoder_batch_norm": True,
    "batch_norm_momentum": 0.001,
    "batch_norm_eps": 0.001,
    "decoder_rate": 1.0,
    "adam_beta1": 0.99,
    "decay_learning_rate": False,
    "ranking": "weight",
}
_BY_CORPUS = {
    "20ng": {"learning_rate": 0.002, "alpha": 1.0},
    "imdb": {"learning_rate": 0.001, "alpha": 1.0},
    "wikitext": {"learning_rate": 0.002, "alpha": 0.01},
}


def published_arguments(corpus: str) -> dict[str, Any]:
    """The arguments of `ContrastiveNTM` for one of the paper's corpora."""
    if (own := _BY_CORPUS.get(str(corpus).lower())) is None:
        raise InputError(
            f"The paper has no settings for {corpus!r}. Name one of {listing(list(_BY_CORPUS))}."
        )
    return _SHARED | LABEL_SETTINGS | own
