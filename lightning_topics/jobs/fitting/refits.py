"""The further fits that test a run: refits for stability, and other numbers of topics."""

from collections.abc import Callable
from copy import copy
from functools import partial
from itertools import chain
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch

from lightning_topics.analysis.stats.stability import (
    Judged,
    judged,
    resampled,
    stability_table,
)
from lightning_topics.analysis.stats.topic_counts import held_out_table
from lightning_topics.estimator import TopicModel
from lightning_topics.functional.coherence import npmi_of_counts
from lightning_topics.jobs.fitting.fit_pool import Submit
from lightning_topics.jobs.progress import Countdown, Say
from lightning_topics.models.completion import completion
from lightning_topics.models.contrastive_clusters import ContrastiveClusters
from lightning_topics.models.tagging import Tagged
from lightning_topics.run.parts import Refits
from lightning_topics.run.settings import Settings
from lightning_topics.text.corpus.splits import Rows
from lightning_topics.text.prepared import Prepared
from lightning_topics.text.words.top_words import leading_words

_COMPARISON_REFITS = 2
_MOST_TEXTS = 50_000  # that a further fit learns from, and that coherence is counted in


class Refit(NamedTuple):
    topics: int
    number: int  # it sets the seed and the texts. Number 0 learns from all of them, and the others from 80%
    encoder: int  # the number whose seed and texts trained its encoder


class FurtherFits:
    """Nothing is counted or embedded again, and the default model's encoder is trained once for several fits.

    The refits that test stability share one new encoder, which owes nothing to the run's own. Each
    fit that compares counts takes one that has not seen the texts that it holds out.
    """

    def __init__(self, estimator: TopicModel, prepared: Prepared, settings: Settings) -> None:
        self.estimator, self.seed, self.shares_encoder = estimator, settings.seed, estimator.model is None
        self.plain = copy(estimator).set_params(embeddings=None)  # as it is before the main fit
        self.own = own = estimator.n_components
        self.counts = sorted({own, *settings.compare_topics}) if settings.compare_topics else []
        numbers = range(1, settings.refits + 1)
        self.tests = [Refit(own, number, 1 if self.shares_encoder else number) for number in numbers]
        self.wanted = sorted({*self.tests, *chain(*map(_compared, self.counts))} - {Refit(own, 0, 0)})
        self.texts = np.unique(prepared.pieces.owners[prepared.learned])
        self.waiting: dict[Refit, Callable[[], TopicModel]] = {}
        self.fits: dict[Refit, TopicModel] = {}
        if self.wanted:
            drawn = np.random.default_rng(0).permutation(self.texts)[:_MOST_TEXTS]
            self.sample = prepared.only(np.isin(prepared.pieces.owners, drawn))

    def start(self, submit: Submit) -> None:
        """Before the main fit. Only this thread trains, since a Trainer changes what all threads share."""
        for number in sorted({fit.encoder for fit in self.wanted if self.shares_encoder} - {0}):
            again, texts = self._unfitted(Refit(self.own, number, number))
            self._regroup(number, again.train_encoder(texts), submit)

    def finish(self, submit: Submit, say: Say) -> None:
        """After the main fit."""
        if not self.wanted:
            return
        say(f"Testing the topics with {len(self.wanted)} more fit{'s' * (len(self.wanted) > 1)}")
        if self.shares_encoder:
            self._regroup(0, cast(ContrastiveClusters, self.estimator.model_).bag.learned(), submit)
        else:
            self.waiting = {fit: partial(self._trained, fit) for fit in self.wanted}
        countdown = Countdown(say)
        for fit, result in reversed(self.waiting.items()):
            self.fits[fit] = result()
            countdown.reached(len(self.fits), len(self.wanted), "fits")

    def compared_with(self, tagged: Tagged, submit: Submit) -> Refits:
        """From what the main fit made of the texts."""
        if not self.wanted:
            return Refits()
        own, vocabulary, passages = Refit(self.own, 0, 0), self.estimator.vocabulary_, tagged.passages
        usable = np.flatnonzero(passages["document"].isin(self.texts) & (passages["known_words"] > 0))
        rows = tagged.passage_rows.only(usable[judged(len(usable))])
        fits = self.fits | {own: self.estimator}
        judging = {fit: submit(_judge, model, rows) for fit, model in fits.items()}
        outcomes = {fit: result() for fit, result in reversed(judging.items())}

        def stability(first: Refit, others: list[Refit]) -> pd.DataFrame:
            return stability_table(outcomes[first], [outcomes[fit] for fit in others], vocabulary)

        refits = Refits(stability(own, self.tests), one_encoder=self.shares_encoder and len(self.tests) > 1)
        tables, likelihoods = [], {}
        for count in self.counts:
            first, *others = _compared(count)
            scores, returns = outcomes[first].word_scores, stability(first, others)
            top = np.argsort(-scores, kind="stable")[:, :10].copy()
            table = {
                "num_topics": count,
                "topic": range(len(scores)),
                "npmi": coherence(top, self.sample.unit_rows().matrix()),
                "stability": returns.groupby("topic")["returned"].mean().to_numpy(float),
                "words": [leading_words(words, vocabulary) for words in scores],
            }
            tables.append(pd.DataFrame(table))
            likelihoods[count] = np.concatenate([self._held_out(fit) for fit in others])
        if tables:
            refits.comparison = pd.concat(tables, ignore_index=True)
            refits.held_out = held_out_table(likelihoods)
        return refits

    def _regroup(self, encoder: int, word_vectors: np.ndarray, submit: Submit) -> None:
        for fit in self.wanted:
            if fit.encoder == encoder:
                self.waiting[fit] = submit(self._regrouped, fit, word_vectors)

    def _regrouped(self, fit: Refit, word_vectors: np.ndarray) -> TopicModel:
        again, texts = self._unfitted(fit)
        return again.regroup(texts, word_vectors)

    def _trained(self, fit: Refit) -> TopicModel:
        again, texts = self._unfitted(fit)
        return again.train(texts)

    def _unfitted(self, fit: Refit) -> tuple[TopicModel, Prepared]:
        again = copy(self.plain).set_params(n_components=fit.topics, random_state=self._seed(fit))
        return again, self.sample.only(self._chosen(fit))

    def _held_out(self, fit: Refit) -> np.ndarray:
        """The log likelihoods of the units that the fit did not see."""
        if (chosen := self._chosen(fit)).all():
            return np.zeros(0)
        return completion(self.fits[fit].model_, self.sample.only(~chosen).unit_rows()).numpy()

    def _chosen(self, fit: Refit) -> np.ndarray:
        """A mask of the sample's pieces. 80% of under five texts is all of them, so units are drawn."""
        owners = self.sample.pieces.owners
        drawn = owners if owners[-1] >= 4 else self.sample.units
        chosen = np.full(len(drawn), not fit.number)
        chosen[resampled(drawn, self._seed(fit))] = True
        return chosen

    def _seed(self, fit: Refit) -> int:
        return (self.seed + fit.number) % 2**32


def coherence(top_words: np.ndarray, counts: sp.csr_matrix) -> np.ndarray:
    """(topics,) NPMI, from (topics, n) columns of the vocabulary."""
    return npmi_of_counts(torch.from_numpy(top_words), for_coherence(counts)).numpy()


def for_coherence(counts: sp.csr_matrix) -> sp.csr_matrix:
    return counts[np.sort(np.random.default_rng(0).permutation(counts.shape[0])[:_MOST_TEXTS])]


def _compared(count: int) -> list[Refit]:
    return [Refit(count, number, number) for number in range(_COMPARISON_REFITS + 1)]


def _judge(estimator: TopicModel, rows: Rows) -> Judged:
    shares, placed = estimator.model_.measure(rows)
    return Judged(estimator.model_.word_scores("relevance").numpy(), np.where(placed, shares.argmax(1), -1))
