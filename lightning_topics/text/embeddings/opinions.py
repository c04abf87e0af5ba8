"""Opinions with no subject. Their vectors show in which directions an encoder keeps a text's tone."""

import numpy as np

from lightning_topics.text.embeddings.vectors import Encode, as_vectors

_GOOD = "great,excellent,very good,nice,wonderful,amazing,perfect,fine,lovely,the best"
_BAD = "terrible,awful,very bad,poor,disappointing,horrible,not good,the worst,okay,mediocre"
_VERDICTS = (
    "I love it,I loved it,I hate it,I like it,I did not like it,we really enjoyed it,I am very happy,"
    "I was disappointed,highly recommended,I would not recommend it"
)


def opinion_vectors(encoder: Encode | None) -> np.ndarray | None:
    """They are in English, which a multilingual encoder places beside the same in any language."""
    words = f"{_GOOD},{_BAD}".split(",")
    texts = [start + word for word in words for start in ("", "it was ", "they are ")] + _VERDICTS.split(",")
    return None if encoder is None else as_vectors(encoder(texts), len(texts))
