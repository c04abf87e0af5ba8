"""The further fits that test a run: refits for stability, and other numbers of topics."""

from copy import copy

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
from lightning_topics.models.tagging import Tagged
from lightning_topics.run.parts import Refits
from lightning_topics.run.settings import Settings
from lightning_topics.text.corpus.splits import Rows
from lightning_topics.text.prepared import Prepared
from lightning_topics.text.words.top_words import leading_words

_COMPARISON_REFITS = 2
_MOST_TEXTS = 50_000  # that a further fit learns from, and that coherence is counted in


class FurtherFits:
    """Hands them to `submit`, where they may run beside the main fit. Nothing is counted or embedded again.

    Refit 0 learns from all texts, and the others from 80%.
    """

    def __init__(self, estimator: TopicModel, prepared: Prepared, settings: Settings, submit: Submit) -> None:
        own, self.refits = estimator.n_components, settings.refits
        self.counts = sorted({own, *settings.compare_topics}) if settings.compare_topics else []
        wanted = {(own, number) for number in range(1, settings.refits + 1)}
        wanted |= {(count, number) for count in self.counts for number in range(_COMPARISON_REFITS + 1)}
        self.texts, self.fits = np.unique(prepared.pieces.owners[prepared.learned]), {}
        if not wanted:
            return
        drawn = np.random.default_rng(0).permutation(self.texts)[:_MOST_TEXTS]
        self.sample = prepared.only(np.isin(prepared.pieces.owners, drawn))
        for count, number in sorted(wanted - {(own, 0)}):
            seed = (settings.seed + number) % 2**32
            again = copy(estimator).set_params(n_components=count, random_state=seed, embeddings=None)
            self.fits[count, number] = submit(_refit, again, self.sample, number, bool(self.counts))

    def compared_with(self, estimator: TopicModel, tagged: Tagged, say: Say) -> Refits:
        """Waits for them. The arguments are the main fit, and what it made of the texts."""
        if not self.fits:
            return Refits()
        say(f"Testing the topics with {len(self.fits)} more fit{'s' * (len(self.fits) > 1)}")
        own, vocabulary, passages = len(estimator.components_), estimator.vocabulary_, tagged.passages
        usable = np.flatnonzero(passages["document"].isin(self.texts) & (passages["known_words"] > 0))
        rows = tagged.passage_rows.only(usable[judged(len(usable))])

        outcomes, held_out, countdown = {(own, 0): _judge(estimator, rows)}, {}, Countdown(say)
        for key, result in self.fits.items():
            again, held_out[key] = result()
            outcomes[key] = _judge(again, rows)
            countdown.reached(len(held_out), len(self.fits), "fits")

        def stability(count: int, refits: int) -> pd.DataFrame:
            first, *others = (outcomes[count, number] for number in range(refits + 1))
            return stability_table(first, others, vocabulary)

        refits, tables, likelihoods = Refits(stability(own, self.refits)), [], {}
        for count in self.counts:
            scores, returns = outcomes[count, 0].word_scores, stability(count, _COMPARISON_REFITS)
            top = np.argsort(-scores, kind="stable")[:, :10].copy()
            table = {
                "num_topics": count,
                "topic": range(len(scores)),
                "npmi": coherence(top, self.sample.unit_rows().matrix()),
                "stability": returns.groupby("topic")["returned"].mean().to_numpy(float),
                "words": [leading_words(words, vocabulary) for words in scores],
            }
            tables.append(pd.DataFrame(table))
            numbers = range(1, _COMPARISON_REFITS + 1)
            likelihoods[count] = np.concatenate([held_out[count, number] for number in numbers])
        if tables:
            refits.comparison = pd.concat(tables, ignore_index=True)
            refits.held_out = held_out_table(likelihoods)
        return refits


def coherence(top_words: np.ndarray, counts: sp.csr_matrix) -> np.ndarray:
    """(topics,) NPMI, from (topics, n) columns of the vocabulary."""
    rows = np.random.default_rng(0).permutation(counts.shape[0])[:_MOST_TEXTS]
    return npmi_of_counts(torch.from_numpy(top_words), counts[np.sort(rows)]).numpy()


def _refit(
    estimator: TopicModel, sample: Prepared, number: int, compared: bool
) -> tuple[TopicModel, np.ndarray]:
    """The fit, and where counts are compared, the log likelihoods of the units that it did not see."""
    # Four fifths of under five texts is all of them, so units are drawn.
    drawn = sample.pieces.owners if sample.pieces.owners[-1] >= 4 else sample.units
    chosen = np.full(len(drawn), not number)
    chosen[resampled(drawn, estimator.get_params()["random_state"])] = True
    estimator = copy(estimator).train(sample.only(chosen))  # or the waiting calls would keep every fit
    held_out = np.zeros(0)
    if compared and 0 < number <= _COMPARISON_REFITS and not chosen.all():
        held_out = completion(estimator.model_, sample.only(~chosen).unit_rows()).numpy()
    return estimator, held_out


def _judge(estimator: TopicModel, rows: Rows) -> Judged:
    shares, placed = estimator.model_.measure(rows)
    return Judged(estimator.model_.word_scores("relevance").numpy(), np.where(placed, shares.argmax(1), -1))
