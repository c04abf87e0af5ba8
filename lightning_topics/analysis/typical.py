"""The texts that show best what a topic is about."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

_SHOWN = 8
_CANDIDATES = 300
_READ_CHARACTERS = 1_000
_NEAR_COPY = 0.5


def typical_passages(passages: pd.DataFrame, shares: np.ndarray, words: Sequence[str]) -> list[int]:
    """Positions in `passages` (`row`, `text`, `known_words`), from one topic's shares and leading words.

    A passage ranks by its share, less if it is shorter than most, and more for each of the leading words that
    it holds. Near-copies of an earlier choice, and more passages of its row, come only after all others.
    """
    known = passages["known_words"].to_numpy() + 1
    scores = shares * np.sqrt(np.minimum(known / np.median(known), 1))
    places = np.argsort(-scores, kind="stable")[:_CANDIDATES]
    places = places[shares[places] >= shares[places].max() / 2]
    held = {place: _word_set(passages["text"].iat[place]) for place in places.tolist()}
    leading = [_word_set(word) for word in words]

    def rank(place: int) -> float:
        return -scores[place] * (1 + sum(word <= held[place] for word in leading) / len(leading))

    rows, chosen, spare = passages["row"].to_numpy(), list[int](), list[int]()
    for place in sorted(held, key=rank):
        own = held[place]
        overlaps = [len(own & held[other]) / max(len(own | held[other]), 1) for other in chosen]
        if max(overlaps, default=0) <= _NEAR_COPY and rows[place] not in rows[chosen]:
            chosen.append(place)
        else:
            spare.append(place)
        if len(chosen) == _SHOWN:
            return chosen
    texts = passages["text"].iloc[chosen + spare].str.casefold().str.strip().str[:80]
    return np.array(chosen + spare)[~texts.duplicated().to_numpy()][:_SHOWN].tolist()


def _word_set(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text[:_READ_CHARACTERS].casefold()))
