"""The phrases that part the praise of a subject from the complaints about it."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import regex

from lightning_topics.text.regexes import UNSPACED

_SHOWN = 8
_FEWEST_TEXTS = 3
_LONGEST = 3  # words, or twice as many characters of a script without spaces
_CLEAR = 2.0  # standard errors
_TIMES = 3  # a phrase must be so many times as common as on the other side
# Stop words that reverse or strengthen what follows. The list is model-written.
_TURNING = regex.compile(
    r"not?|never|too|very|\w+n't|nicht|keine?n?|zu|pas|trop|sans|demasiado|sin|não|sem|non|troppo|niet|geen|не"
)
_BREAK = regex.compile(r"[^\w\s'’-]+|\s-+\s|\n")
_UNSPACED = regex.compile(f"[{UNSPACED}]")


def phrases_in(text: str, vocabulary: Collection[str]) -> set[str]:
    """Each run of a few words with one of the `vocabulary` at both ends, or "not" or "too" at its start."""
    found = set()
    for stretch in _BREAK.split(text[:2_000].lower().replace("’", "'")):
        if _UNSPACED.search(stretch):
            found |= {run for run in _runs(stretch, 2 * _LONGEST) if run in vocabulary}
        else:
            found |= {
                " ".join(run)
                for run in _runs(stretch.split(), _LONGEST)
                if run[-1] in vocabulary and (run[0] in vocabulary or _TURNING.fullmatch(run[0]))
            }
    return found


def parting_phrases(own: Counter[str], other: Counter[str], elsewhere: Counter[str]) -> list[tuple[str, int]]:
    """The phrases of one side, each with its number of texts. A counter has its number of texts under "".

    A phrase must be commoner here than on the `other` side. It ranks lower if it is as common on this side of
    other subjects, or every subject's praise would be "love" and "great".
    """
    phrases = sorted(phrase for phrase, count in own.items() if phrase and count >= _FEWEST_TEXTS)
    parts, special = (_excess(own, rest, phrases) for rest in (other, elsewhere))
    merits = np.where(parts >= _CLEAR, np.minimum(parts, np.maximum(special, 0) + 1), 0)
    merits *= [
        (own[one] / own[""] >= _TIMES * other[one] / max(other[""], 1)) * (1 + (" " in one))
        for one in phrases
    ]
    chosen: list[str] = []
    for place in np.argsort(-merits, kind="stable")[: np.count_nonzero(merits)]:
        if len(chosen) < _SHOWN and not any(_within(phrases[place], one) for one in chosen):
            chosen.append(phrases[place])
    return sorted(((phrase, own[phrase]) for phrase in chosen), key=lambda pair: -pair[1])


def _excess(own: Counter[str], rest: Counter[str], phrases: list[str]) -> np.ndarray:
    """The signed root of the likelihood ratio statistic, which is about a number of standard errors."""
    here, there = (np.array([counts[phrase] for phrase in phrases], float) for counts in (own, rest))
    expected = (here + there) * own[""] / max(own[""] + rest[""], 1)
    pairs = (here, expected), (there, here + there - expected)
    statistic = 2 * sum(seen * np.log((seen + 1e-9) / (usual + 1e-9)) for seen, usual in pairs)
    return np.sign(here - expected) * np.sqrt(np.maximum(statistic, 0))


def _within(one: str, other: str) -> bool:
    return one in other or other in one


def _runs(parts: Any, longest: int) -> Iterator[Any]:
    for size in range(1, longest + 1):
        yield from (parts[start : start + size] for start in range(len(parts) - size + 1))
