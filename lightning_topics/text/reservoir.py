"""A bounded, even sample of a source that is read once."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

_LONGEST = 200_000


class Sample(NamedTuple):
    rows: list[int]
    texts: list[str]
    filled: np.ndarray  # (documents,) whether each of the source's has any text


def sample_texts(chunks: Iterable[list[str]], characters: int) -> Sample:
    """All the texts if they fit in `characters`, and otherwise a fixed random part. Blanks are left out."""
    rng, bar = np.random.default_rng(0), 1.0
    held: list[tuple[float, int, str]] = []
    filled, seen, size = [np.zeros(0, bool)], 0, 0
    for texts in chunks:
        filled.append(np.array([bool(text) and not text.isspace() for text in texts], bool))
        draws = np.ones(len(texts))
        draws[filled[-1]] = rng.random(filled[-1].sum())
        for at in np.flatnonzero(draws < bar).tolist():
            held.append((draws[at], seen + at, text := texts[at][:_LONGEST]))
            size += len(text)
        seen += len(texts)
        while size > characters:
            bar *= 0.8
            held = [entry for entry in held if entry[0] < bar]
            size = sum(len(text) for _, _, text in held)
    return Sample([row for _, row, _ in held], [text for _, _, text in held], np.concatenate(filled))
