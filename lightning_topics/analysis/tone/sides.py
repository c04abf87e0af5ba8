"""From the tones of passages to what their texts praise and complain of."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.wording import NEGATIONS
from lightning_topics.analysis.stats.means import sums
from lightning_topics.analysis.tone.learned import words_of

SIDES = {"praise": 1, "complaint": -1}
NEUTRAL = 0.5  # a tone between this and its negative takes no side

# These tell which end of an outcome is the good one, and steady a learned tone. The lists are model-written.
_GOOD = frozenset(
    [
        "great",
        "excellent",
        "love",
        "loved",
        "perfect",
        "wonderful",
        "amazing",
        "fantastic",
        "friendly",
        "helpful",
        "thanks",
        "super",
        "toll",
        "prima",
        "perfekt",
        "freundlich",
        "parfait",
        "génial",
        "agréable",
        "excelente",
        "perfecto",
        "genial",
        "ótimo",
        "perfeito",
        "ottimo",
        "perfetto",
        "geweldig",
        "uitstekend",
        "świetny",
        "polecam",
        "отлично",
        "отличный",
        "harika",
        "mükemmel",
    ]
)
_BAD = frozenset(
    [
        "terrible",
        "awful",
        "horrible",
        "worst",
        "poor",
        "bad",
        "rude",
        "disappointed",
        "disappointing",
        "unfortunately",
        "useless",
        "schlecht",
        "leider",
        "enttäuscht",
        "unfreundlich",
        "mauvais",
        "déçu",
        "dommage",
        "malo",
        "mala",
        "pésimo",
        "péssimo",
        "ruim",
        "pessimo",
        "deluso",
        "slecht",
        "helaas",
        "niestety",
        "ужасно",
        "плохо",
        "kötü",
        "berbat",
    ]
)


def passage_sides(tones: np.ndarray) -> np.ndarray:
    """1 for praise, −1 for a complaint, and 0 for a neutral passage."""
    return (np.sign(tones) * (np.abs(tones) >= NEUTRAL)).astype(np.int8)


def text_sides(tones: np.ndarray, raised: np.ndarray, owners: np.ndarray, texts: int) -> np.ndarray:
    """(texts, subjects) 1, −1 or 0, from the (passages, subjects) by which texts raise each subject.

    A text that both praises a subject and complains of it is on the side whose tones add up to more.
    """
    return np.sign(sums(raised, owners, texts, tones * np.abs(passage_sides(tones)))).astype(np.int8)


def text_tones(tones: np.ndarray, passages: pd.DataFrame) -> np.ndarray:
    """(texts,) the mean over each `document`'s passages, by their lengths from `start` to `end`."""
    owners, lengths = passages["document"].to_numpy(), (passages["end"] - passages["start"]).to_numpy()
    return np.bincount(owners, tones * lengths) / np.maximum(np.bincount(owners, lengths), 1)


def plain_tones(passages: Iterable[str]) -> np.ndarray:
    """1 or −1, by a few plain words such as "excellent" and "rude". It is 0 beside any negation."""
    held, negations = (set(words_of(text[:1_000])) for text in passages), set(NEGATIONS.to_pylist())
    return np.sign([0 if own & negations else len(own & _GOOD) - len(own & _BAD) for own in held])


def agreement(tones: np.ndarray, outcomes: np.ndarray) -> tuple[float, float]:
    """Their correlation where there is an outcome, and how many standard errors that is from none."""
    tones, outcomes = tones[~np.isnan(outcomes)], outcomes[~np.isnan(outcomes)]
    if len(tones) < 2 or not (np.ptp(tones) and np.ptp(outcomes)):
        return 0.0, 0.0
    correlation = float(np.corrcoef(tones, outcomes)[0, 1])
    return correlation, correlation * np.sqrt(len(tones))
