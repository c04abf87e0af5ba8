"""The model that learns people's categories from the rows that they coded.

Ridge regression scores each text and passage. Where people give several codes or mark passages, `mentions`
scores the texts too. A few numbers, fitted on scores that did not see their row's own code, then turn those
into probabilities, weigh another model's guess, and decide on further categories.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import expit, log_softmax, logit, softmax

from lightning_topics.analysis.categories.codes import joined, split_codes
from lightning_topics.analysis.categories.mentions import LEARNED, PRETRAINED, Marks, Mentions, fit_mentions
from lightning_topics.analysis.categories.ridge import Features, Passages, Points, Ridge, Space, fit_ridge
from lightning_topics.analysis.categories.spellings import OTHER, code_key
from lightning_topics.errors import InputError
from lightning_topics.functional.threads import one_thread
from lightning_topics.tables.bulk import in_threads
from lightning_topics.tables.categories import label_key

_BALANCE = 0.15  # ridge favours large categories, so a score is divided by this power of the size
_CHUNK = 2_000
_CALIBRATED = 3_000  # coded rows that the few numbers are fitted on
# The usual value, spread and least value of each kind of evidence's weight. None may be negative: a score or
# a count that leaves a row out is a little lower for its own code, and would give that away.
_SOFTMAX_PRIORS: list[tuple[float, float, float]] = [(15, 8, 1), (0, 1, 0), (3, 3, 0), (0.5, 1, 0)]
_THRESHOLDS = np.linspace(0.5, 1, 11)
_LEAN = 0.6  # how far a rare category's threshold follows its size down, in log odds
_TOLERATED = 0.005  # of the agreement, given up so that a plain second subject is still tagged


class Coding(NamedTuple):
    probabilities: pd.DataFrame  # rows × categories
    tags: pd.DataFrame  # rows × categories: the model's choice
    category: pd.Series  # "a; b": the person's code where there is one, and otherwise the tags
    confidence: pd.Series  # 1 for a person's code, and otherwise the lowest probability among the tags


@dataclass
class Judge:
    """From scores to probabilities and tags."""

    categories: np.ndarray
    sizes: np.ndarray  # (categories,) codes
    answers: np.ndarray  # the keys of the guesses that tell something
    confusions: np.ndarray  # (answers, categories) coded rows
    plain: np.ndarray  # the weights of the first two kinds of `evidence`
    guided: np.ndarray  # of all four, for rows with a guess
    several: np.ndarray  # of the `signs` of each category; empty where people gave every row one code
    threshold: np.ndarray  # () or (categories,) above which a further category is tagged
    alone: np.ndarray  # (categories,) whether it means that no other fits; empty where none does

    def evidence(self, scores: np.ndarray, own: np.ndarray, guesses: Any = None) -> list[np.ndarray]:
        """Arrays that broadcast to (rows, categories). `own` are the rows' codes, which no count includes."""
        sizes = self.sizes - own + np.float32(0.5)
        kinds = [scores / sizes**_BALANCE, np.log(sizes)]
        if guesses is None:
            return kinds
        named = self.answers[:, None] == np.array([label_key(name) for name in self.categories], str)
        usual = sizes / sizes.sum(1, keepdims=True)
        alike = guesses @ self.confusions - own * (guesses @ np.ones((len(self.answers), 1), np.float32))
        lift = (alike + usual) / (alike.sum(1, keepdims=True) + 1) / usual
        return [*kinds, guesses @ named.astype(np.float32), np.log(lift)]

    def chances(self, scores: np.ndarray, own: np.ndarray, guesses: Any = None) -> np.ndarray:
        """(rows, categories) probabilities, if each row is to have one category."""
        logits = _weighed(self.evidence(scores, own), self.plain)
        if guesses is not None and len(self.guided):
            rows = guesses.getnnz(axis=1) > 0
            logits[rows] = _weighed(self.evidence(scores[rows], own[rows], guesses[rows]), self.guided)
        return softmax(logits, 1)

    def texts_and_passages(
        self, scores: np.ndarray, owners: np.ndarray, own: np.ndarray, guesses: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each text's `chances`, and each category's best among its passages: 0 where it has only one."""
        texts = self.chances(scores[: len(own)], own, guesses)
        best, owners = np.zeros_like(texts), owners[len(own) :]
        np.maximum.at(best, owners, self.chances(scores[len(own) :], own[owners]))
        best[np.bincount(owners, minlength=len(own)) < 2] = 0
        return texts, best

    def signs(self, texts: np.ndarray, passages: np.ndarray, rates: np.ndarray | None) -> list[np.ndarray]:
        """What tells whether a text that may have several categories has each one."""
        split = np.asarray(passages.any(1, keepdims=True))
        texts, passages = (own.clip(1e-6, 1 - 1e-6) for own in (texts, np.where(split, passages, texts)))
        ratios = [np.log(chances / chances.max(1, keepdims=True)) for chances in (texts, passages)]
        signs = [logit(texts), logit(passages), *ratios, split, np.ones_like(split)]
        if rates is None:
            return signs
        odds = np.log(np.expm1(rates.clip(1e-4, 10)))
        if self.alone.any():
            odds[:, self.alone] = -np.log(np.expm1(rates[:, ~self.alone].sum(1).clip(1e-4, 10)))[:, None]
        return [*signs, odds, np.log(self.sizes / self.sizes.mean())[None]]

    def probabilities(
        self, texts: np.ndarray, passages: np.ndarray, rates: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """That a person would give each category; and the grounds for tagging it beside the likeliest."""
        if not len(self.several):
            return texts, passages
        found = expit(_weighed(self.signs(texts, passages, rates), self.several))
        return found, found

    def coding(self, found: tuple[np.ndarray, np.ndarray], own: np.ndarray, index: pd.Index) -> Coding:
        """From `probabilities`."""
        probabilities, grounds = found
        # One category alone teaches nothing about what lies outside it.
        tags = _tags(probabilities, grounds, self.threshold) & (len(self.categories) > 1)
        if self.alone.any():
            tags[:, self.alone] &= ~tags[:, ~self.alone].any(1, keepdims=True)
        lowest = np.where(tags, np.maximum(probabilities, grounds * (tags.sum(1) > 1)[:, None]), 1).min(1)
        coded, names = np.asarray(own.any(1)), pd.Index(self.categories.tolist(), dtype=object)
        return Coding(
            pd.DataFrame(probabilities, index, names),
            pd.DataFrame(tags, index, names),
            joined(pd.DataFrame(np.where(coded[:, None], own, tags), index, names)),
            pd.Series(np.select([coded, tags.any(1)], [1, lowest], np.nan), index, float),
        )


@dataclass
class Coder:
    space: Space
    ridge: Ridge
    judge: Judge
    mentions: Mentions | None = None

    def predict(self, features: Features, passages: Passages | None = None) -> Coding:
        """For texts that nobody coded. A row's result does not depend on the other rows."""
        points, owners = _stacked(self.space, features, passages)
        own = np.zeros((features.counts.shape[0], len(self.judge.categories)), bool)
        guesses = _guess_matrix(_guess_keys(features.guesses), self.judge.answers, len(own))
        chances = self.judge.texts_and_passages(self.ridge.scores(points), owners, own, guesses)
        rates = self.mentions.rates(*_units(points, owners, len(own)), len(own)) if self.mentions else None
        return self.judge.coding(self.judge.probabilities(*chances, rates), own, pd.RangeIndex(len(own)))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Numbers and strings only, so that they load without pickle."""
        return (
            vars(self.space)
            | vars(self.ridge)
            | vars(self.judge)
            | (vars(self.mentions) if self.mentions else {})
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Coder":
        parts: list[Any] = [Space, Ridge, Judge, *[Mentions] * ("mention_words" in arrays)]
        return cls(*(part(*(np.asarray(arrays[field.name]) for field in fields(part))) for part in parts))


def fit_coder(
    features: Features, codes: pd.DataFrame, passages: Passages | None = None, marks: Marks | None = None
) -> tuple[Coder, Coding]:
    """The model, and its coding of these rows, in which no row's probabilities or tags saw its own code.

    `codes` is a `code_table`. `passages` need hold only those of texts that have several, and `marks`
    has a column for each of those.
    """
    filled = codes.to_numpy(bool).any(1)
    if not len(coded := np.flatnonzero(filled)):
        raise InputError("No row with a text has a code, so there is nothing to learn from.")
    if marks and passages:
        marks = marks._replace(passages=marks.passages[:, filled[passages.owners]])
    taught = features.at(coded), passages and passages.of(coded)
    coder, coding = _fitted(Space.of(features), *taught, codes.iloc[coded], marks)
    # A few thousand at a time, since the points of all passages would fill the memory.
    others = np.flatnonzero(~filled)
    chunks = [others[start : start + _CHUNK] for start in range(0, len(others), _CHUNK)]
    codings = in_threads(
        lambda rows: coder.predict(features.at(rows), passages and passages.of(rows)), chunks
    )
    with one_thread("blas"):
        parts = [coding, *codings]
    order = np.argsort(np.concatenate([coded, others]))
    return coder, Coding(
        *(pd.concat(own).iloc[order].set_axis(codes.index) for own in zip(*parts, strict=True))
    )


def _fitted(
    space: Space, features: Features, passages: Passages | None, codes: pd.DataFrame, marks: Marks | None
) -> tuple[Coder, Coding]:
    """As `fit_coder`, where every row has a code."""
    own, coded = codes.to_numpy(bool), np.arange(len(codes))
    points, owners = _stacked(space, features, passages)
    targets = own / np.sqrt(own.sum(1, keepdims=True))
    ridge, scores = fit_ridge(points, owners, coded, targets, space.mix[0])

    names, keys = np.array(codes.columns, str), _guess_keys(features.guesses)
    answers = np.array(sorted({*keys, *map(label_key, names)}), str)
    guesses = _guess_matrix(keys, answers, len(own))
    confusions = guesses.T @ own.astype(np.float32)
    unfitted = np.zeros(0)
    alone = np.array([code_key(name) == OTHER for name in names]) & ~own[own.sum(1) > 1].any(0)
    sizes = own.sum(0, np.float32)
    judge = Judge(names, sizes, answers, confusions, unfitted, unfitted, unfitted, np.ones(()), alone)

    rows = np.random.default_rng(0).permutation(coded)[:_CALIBRATED]
    judge.plain = _softmax_weights(judge.evidence(scores[rows], own[rows]), own[rows])
    if len(told := rows[guesses[rows].getnnz(axis=1) > 0]):
        judge.guided = _softmax_weights(judge.evidence(scores[told], own[told], guesses[told]), own[told])
    texts, best = judge.texts_and_passages(scores, owners, own, guesses)
    mentions, rates = None, None
    if own.sum(1).max() > 1 or marks:
        units, homes = _units(points, owners, len(own))
        if marks:  # the texts of one passage come first among the units
            blank = sp.csr_matrix((len(marks.codes), len(homes) - marks.passages.shape[1]), dtype=np.float32)
            marks = marks._replace(passages=sp.hstack([blank, marks.passages], "csr"))
        mentions, rates = fit_mentions(units, homes, own, marks, PRETRAINED if space.pretrained else LEARNED)
        judge.several = _logistic_weights(judge.signs(texts[rows], best[rows], rates[rows]), own[rows])
    found = judge.probabilities(texts, best, rates)
    if mentions:
        judge.threshold = _thresholds(found[0][rows], own[rows], alone)
    else:
        judge.threshold = _threshold(found[0][rows], found[1][rows], own[rows])
    return Coder(space, ridge, judge, mentions), judge.coding(found, own, codes.index)


def _units(points: Points, owners: np.ndarray, texts: int) -> tuple[Points, np.ndarray]:
    """Of `_stacked`: the passages, where a text that was not cut is one."""
    kept = np.ones(len(owners), bool)
    kept[owners[texts:]] = False
    return points.at(kept), owners[kept]


def _stacked(space: Space, features: Features, passages: Passages | None) -> tuple[Points, np.ndarray]:
    """The texts' points and then the passages', with the text that each belongs to."""
    points, owners = space.points(features), np.arange(features.counts.shape[0])
    if passages is None or not len(passages.owners):
        return points, owners
    more = space.points(passages.features)
    points = Points(sp.vstack([points.words, more.words], "csr"), np.vstack([points.dense, more.dense]))
    return points, np.concatenate([owners, passages.owners])


def _guess_keys(guesses: pd.Series | None) -> pd.Series:
    codes = split_codes(pd.Series(guesses, dtype=object))
    return codes.map({code: label_key(code) for code in codes.unique()})


def _guess_matrix(keys: pd.Series, answers: np.ndarray, rows: int) -> sp.csr_matrix:
    columns = pd.Index(answers).get_indexer(keys)
    places = keys.index.to_numpy(int)[columns >= 0], columns[columns >= 0]
    return sp.csr_matrix((np.ones(len(places[0]), np.float32), places), (rows, len(answers)))


def _weighed(kinds: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    return np.asarray(sum(np.float32(weight) * kind for weight, kind in zip(weights, kinds, strict=True)))


def _softmax_weights(kinds: list[np.ndarray], own: np.ndarray) -> np.ndarray:
    targets = own / own.sum(1, keepdims=True)

    def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(logits, 1)
        return -np.vdot(targets, logs), np.exp(logs) - targets

    return _minimised(loss, kinds, _SOFTMAX_PRIORS[: len(kinds)])


def _logistic_weights(kinds: list[np.ndarray], own: np.ndarray) -> np.ndarray:
    def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
        return (np.logaddexp(0, logits) - own * logits).sum(), expit(logits) - own

    return _minimised(loss, kinds, [(0, 1, -np.inf)] * len(kinds))


def _minimised(loss: Any, kinds: list[np.ndarray], priors: list[tuple[float, float, float]]) -> np.ndarray:
    """The weights of `kinds` with the least loss, under normal priors that keep them finite on few codes."""
    from scipy.optimize import minimize

    stacked = np.stack(np.broadcast_arrays(*kinds), -1, dtype=float)
    usual, spreads, lowest = np.transpose(priors)

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = loss(stacked @ weights)
        strays = (weights - usual) / spreads
        return value + strays @ strays / 2, np.tensordot(slopes, stacked) + strays / spreads

    return minimize(objective, usual, jac=True, bounds=[(low, None) for low in lowest]).x


def _tags(probabilities: np.ndarray, grounds: np.ndarray, threshold: Any) -> np.ndarray:
    tags = grounds > threshold
    tags[np.arange(len(tags)), probabilities.argmax(1)] = True
    return tags


def _threshold(probabilities: np.ndarray, grounds: np.ndarray, own: np.ndarray) -> np.ndarray:
    """For codes that never give two: the lowest that agrees with people about as often as any."""
    agreement = np.array([(_tags(probabilities, grounds, one) == own).all(1).mean() for one in _THRESHOLDS])
    return np.array(_THRESHOLDS[np.argmax(agreement >= agreement.max() - _TOLERATED)])


def _thresholds(probabilities: np.ndarray, own: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """(categories,) at which the model gives as many tags as people gave codes."""
    lean = _LEAN * logit((own.sum(0) + 0.5) / (len(own) + 1))
    further = ~_tags(probabilities, probabilities, 1) & ~alone
    odds = np.sort((logit(probabilities.clip(1e-6, 1 - 1e-6)) - lean)[further])[::-1]
    # Where the model is sure of every row, the count would put it among those that are plainly out, or in.
    return expit(odds[: own.sum() - len(own) + 1].min(initial=np.inf) + lean).clip(0.1, 0.9)
