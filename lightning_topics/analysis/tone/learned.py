"""The tone of passages, learned from the ratings of their texts.

    rating = b + Σ A · tanh(w · x / A) / √passages    over a text's passages x

Each passage adds a bounded amount, so no single one can explain a rating away, and one that adds nothing is
neutral. There is a fit for each fold of the texts, which scores that fold and never saw its ratings.
Stored runs depend on `terms`.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Self

import numpy as np
import regex
import scipy.sparse as sp

from lightning_topics.text.regexes import UNSPACED

FOLDS = 5

# benchmarks/explore/tone.py has an ablation of these.
BOUND = 0.3  # A, in standard deviations of the rating
PENALTY = 10.0
VECTORS = 0.6  # the spread to which an encoder's vectors are scaled, where the terms have length 1
PLAIN = 0.4  # the weight of `_plain_direction`, where the fit to the ratings has 1
COMPANY = 0.5  # the weight of `_by_company`
STEM = 5  # a word's first letters, which are a term of their own

_USUAL = 1.5  # the root mean square of the scores, whose tanh is the tone
_FEWEST_PLAIN = 10  # passages of each side
_STEPS = 30
_MOST_TERMS = 100_000
_MOST_PASSAGES = 100_000  # in a fit. Further texts are only scored
_WORD = regex.compile(
    rf"[{UNSPACED}]|(?:(?![{UNSPACED}])[\w'])+|\p{{Extended_Pictographic}}|[!?]|(?:[.,;:。，])"
)


def words_of(text: str) -> list[str]:
    """With its marks and emoji. In a script without spaces, each character is a word."""
    return _WORD.findall(text.lower().replace("’", "'").replace("n't", " not"))


def terms(text: str) -> set[str]:
    """No word is a stop word here, and pairs keep "not clean" apart from "clean"."""
    words = words_of(text)
    pairs = (f"{first} {second}" for first, second in pairwise(words) if first.isalnum() and second.isalnum())
    return {*words, *pairs, *(f"{word[:STEM]}-" for word in words if len(word) >= STEM)} - {*".,;:。，"}


def folds_of(keys: Iterable[str]) -> np.ndarray:
    """Equal keys share a fold, whichever table they come in."""
    return np.array([zlib.crc32(key.encode(errors="replace")) % FOLDS for key in keys], np.int8)


@dataclass
class LearnedTone:
    vocabulary: list[str]
    rarity: np.ndarray  # (terms,)
    weights: np.ndarray  # (folds, terms + the vectors' width + a constant)

    @classmethod
    def fit(
        cls,
        passages: Sequence[str],
        vectors: np.ndarray | None,
        owners: np.ndarray,
        ratings: np.ndarray,
        folds: np.ndarray,
        plain: np.ndarray,
    ) -> Self:
        """`owners` are the passages' texts among the (texts,) `ratings` and `folds`. NaN is no rating.

        `plain` is 1 or −1 for a passage whose words leave no doubt, and otherwise 0.
        """
        order = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(ratings)))
        sizes = np.bincount(owners, minlength=len(ratings))
        texts = np.sort(order[: np.searchsorted(sizes[order].cumsum(), _MOST_PASSAGES) + 1])
        taught = np.flatnonzero(np.isin(owners, texts))
        held = [terms(passages[place]) for place in taught.tolist()]
        spread = Counter(term for own in held for term in own)
        known = sorted((term for term in spread if spread[term] > 1), key=lambda term: (-spread[term], term))
        rarity = np.log(len(held) / np.array([spread[term] for term in known[:_MOST_TERMS]], np.float32))
        tone = cls(known[:_MOST_TERMS], rarity, np.zeros(0))

        words, dense = tone._words(held), _units(vectors, taught)
        # Each kind of feature is brought to its length for the fit, and the weights then take that factor.
        factors = np.repeat(
            [
                np.sqrt(len(held) / max(words.power(2).sum(), 1e-9)),
                VECTORS / np.sqrt(dense.var(0).sum() + 1e-9),
            ],
            [words.shape[1], dense.shape[1]],
        ).astype(np.float32)
        places, fits = np.searchsorted(texts, owners[taught]), []
        prior = np.append(np.zeros(words.shape[1], np.float32), _plain_direction(dense, plain[taught]))
        for fold in range(FOLDS):
            seen = folds[owners[taught]] != fold
            weights = np.append(
                _fitted(words[seen], dense[seen], factors, places[seen], ratings[texts]), np.float32(0)
            )
            # The scale comes from unseen passages, since a fit overrates its own.
            rows = ~seen if (~seen).sum() > _FEWEST_PLAIN else np.ones_like(seen)
            unit = partial(_of_unit_size, words[rows], dense[rows])
            weights = unit(weights) + PLAIN * unit(prior)
            company = _by_company(words, _scores(words, dense, unit(weights)), places)
            fits.append(_USUAL * unit(weights + COMPANY * unit(np.pad(company, (0, dense.shape[1] + 1)))))
        tone.weights = np.array(fits, np.float32)
        return tone

    def __call__(self, passages: Sequence[str], vectors: np.ndarray | None, folds: np.ndarray) -> np.ndarray:
        """(passages,) from −1 to 1, each by the fit of its own entry in `folds`."""
        tones = np.zeros(len(passages), np.float32)
        for fold, weights in enumerate(self.weights.astype(float)):
            own = np.flatnonzero(folds == fold)
            for some in np.array_split(own, len(own) // 20_000 + 1):
                words = self._words([terms(passages[place]) for place in some])
                tones[some] = np.tanh(_scores(words, _units(vectors, some), weights))
        return tones

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.vocabulary)}

    def _words(self, held: list[set[str]]) -> sp.csr_matrix:
        """A longer passage may say more, so a row is divided only by the root of its length."""
        known = self._columns
        columns = [sorted(known[term] for term in own if term in known) for own in held]
        sizes, flat = list(map(len, columns)), np.array([one for own in columns for one in own], int)
        rows, values = np.repeat(np.arange(len(held)), sizes), self.rarity[flat]
        values = values / (np.bincount(rows, values**2)[rows] + 1e-9) ** 0.25
        return sp.csr_matrix((values, (rows, flat)), (len(held), len(known)), np.float32)


def _units(vectors: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    if vectors is None:
        return np.zeros((len(rows), 0), np.float32)
    own = vectors[rows].astype(np.float32)
    return own / (np.linalg.norm(own, axis=1, keepdims=True) + np.float32(1e-12))


def _scores(words: sp.csr_matrix, dense: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return words @ weights[: words.shape[1]] + dense @ weights[words.shape[1] : -1] + weights[-1]


def _of_unit_size(words: sp.csr_matrix, dense: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores = _scores(words, dense, weights)
    return weights / (np.sqrt(scores @ scores / max(len(scores), 1)) or 1)


def _by_company(words: sp.csr_matrix, scores: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """(terms,) the mean tone of the texts that hold each, drawn to 0 for a rare one.

    The fit gives little weight to a word whose neighbours already explain the rating, though it may stand
    alone in another passage.
    """
    texts = (np.bincount(owners, scores) / np.bincount(owners))[owners]
    return (np.tanh(_USUAL * (texts - texts.mean())) @ words / (np.ravel(words.sum(0)) + 5)).astype(
        np.float32
    )


def _plain_direction(dense: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """Weights and a constant that part plain praise from plain blame.

    Ratings alone would take "the back was gorgeous" for a complaint, since those who return a dress write in
    the past tense.
    """
    if min((plain > 0).sum(), (plain < 0).sum()) < _FEWEST_PLAIN:
        return np.zeros(dense.shape[1] + 1, np.float32)
    good, bad = dense[plain > 0].mean(0), dense[plain < 0].mean(0)
    return np.append(good - bad, (bad @ bad - good @ good) / 2)


def _fitted(
    words: sp.csr_matrix, dense: np.ndarray, factors: np.ndarray, owners: np.ndarray, ratings: np.ndarray
) -> np.ndarray:
    from scipy.optimize import minimize

    texts, owners, sizes = np.unique(owners, return_inverse=True, return_counts=True)
    if len(np.unique(ratings := ratings[texts])) < 2 or not len(factors):
        return 0 * factors
    ratings, parts, by_word = (
        (ratings - ratings.mean()) / ratings.std(),
        sizes[owners] ** -0.5,
        words.T.tocsr(),
    )

    def objective(free: np.ndarray) -> tuple[float, np.ndarray]:
        bounded = np.tanh(_scores(words, dense, np.append(free * factors, 0).astype(np.float32)) / BOUND)
        errors = BOUND * np.bincount(owners, parts * bounded) - ratings
        errors -= errors.mean()
        pulls = (errors[owners] * parts * (1 - bounded**2)).astype(np.float32)
        slopes = np.concatenate([by_word @ pulls, pulls @ dense]) * factors
        return (errors @ errors + PENALTY * free @ free) / 2, slopes + PENALTY * free

    options = {"maxiter": _STEPS, "maxcor": 5}
    found = minimize(objective, np.zeros(len(factors)), jac=True, method="L-BFGS-B", options=options)
    return found.x.astype(np.float32) * factors
