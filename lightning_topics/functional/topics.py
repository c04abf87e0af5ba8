"""The order of a topic's words."""

from typing import Literal, get_args

from torch import Tensor

from lightning_topics.errors import InputError

Ranking = Literal["relevance", "probability", "weight"]


def check_ranking(ranking: str) -> None:
    if ranking not in get_args(Ranking):
        raise InputError(f"ranking must be one of {', '.join(get_args(Ranking))}, not {ranking!r}.")


def relevance(log_probs: Tensor, background: Tensor) -> Tensor:
    """p · log(p / background), from logs: each word's part in its topic's divergence from the corpus."""
    return log_probs.exp() * (log_probs - background)


def word_scores(weights: Tensor, background: Tensor, ranking: Ranking) -> Tensor:
    """(topics, words) scores, highest for a topic's first word, from the decoder's W and log background b."""
    check_ranking(ranking)
    if ranking == "weight":
        return weights
    log_probs = (weights + background).log_softmax(1)
    return relevance(log_probs, background) if ranking == "relevance" else log_probs.exp()
