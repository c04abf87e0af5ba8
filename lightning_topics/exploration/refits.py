"""The further fits that test a run: refits for stability, and other numbers of topics."""

from copy import copy
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch

from lightning_topics.analysis.run import Refits
from lightning_topics.analysis.stability import Fit, judged, leading_words, resampled, stability_table
from lightning_topics.analysis.topic_counts import held_out_table
from lightning_topics.estimator import TopicModel
from lightning_topics.exploration.progress import Countdown, Say
from lightning_topics.exploration.settings import Settings
from lightning_topics.functional.coherence import npmi_of_counts
from lightning_topics.models.tagging import Tagged
from lightning_topics.text.corpus import Rows
from lightning_topics.text.prepared import Prepared

_COMPARISON_REFITS = 2
_MOST_TEXTS = 50_000  # that a further fit learns from, and that coherence is counted in


class _Outcome(NamedTuple):
    fit: Fit
    held_out: np.ndarray  # log likelihoods of the units that were not fitted, where counts are compared


def further_fits(
    estimator: TopicModel, prepared: Prepared, tagged: Tagged, settings: Settings, say: Say
) -> Refits:
    """Nothing is counted or embedded again. Refit 0 learns from all texts, and the others from 80%."""
    own, vocabulary = len(estimator.components_), estimator.vocabulary_
    counts = sorted({own, *settings.compare_topics}) if settings.compare_topics else []
    wanted = {(own, number) for number in range(1, settings.refits + 1)}
    wanted |= {(count, number) for count in counts for number in range(_COMPARISON_REFITS + 1)} - {(own, 0)}
    if not wanted:
        return Refits()
    say(f"Testing the topics with {len(wanted)} more fit{'s' * (len(wanted) > 1)}")
    texts = np.unique(prepared.pieces.owners[prepared.learned])
    sample = prepared.only(
        np.isin(prepared.pieces.owners, np.random.default_rng(0).permutation(texts)[:_MOST_TEXTS])
    )
    passages = np.flatnonzero(tagged.passages["document"].isin(texts) & (tagged.passages["known_words"] > 0))
    rows = tagged.passage_rows.only(passages[judged(len(passages))])

    outcomes, countdown = {(own, 0): _Outcome(_judge(estimator, rows), np.zeros(0))}, Countdown(say)
    for count, number in sorted(wanted):
        again = copy(estimator).set_params(n_components=count, random_state=(settings.seed + number) % 2**32)
        outcomes[count, number] = _refit(again, sample, rows, number, bool(counts))
        countdown.reached(len(outcomes) - 1, len(wanted), "fits")

    def stability(count: int, refits: int) -> pd.DataFrame:
        first, *others = (outcomes[count, number].fit for number in range(refits + 1))
        return stability_table(first, others, vocabulary)

    refits, tables, likelihoods = Refits(stability(own, settings.refits)), [], {}
    for count in counts:
        scores = outcomes[count, 0].fit.word_scores
        table = {
            "num_topics": count,
            "topic": range(len(scores)),
            "npmi": coherence(np.argsort(-scores, kind="stable")[:, :10].copy(), sample.unit_rows().matrix()),
            "stability": stability(count, _COMPARISON_REFITS)
            .groupby("topic")["returned"]
            .mean()
            .to_numpy(float),
            "words": [leading_words(words, vocabulary) for words in scores],
        }
        tables.append(pd.DataFrame(table))
        numbers = range(1, _COMPARISON_REFITS + 1)
        likelihoods[count] = np.concatenate([outcomes[count, number].held_out for number in numbers])
    if counts:
        refits.comparison, refits.held_out = pd.concat(tables, ignore_index=True), held_out_table(likelihoods)
    return refits


def coherence(top_words: np.ndarray, counts: sp.csr_matrix) -> np.ndarray:
    """(topics,) NPMI, from (topics, n) columns of the vocabulary."""
    rows = np.random.default_rng(0).permutation(counts.shape[0])[:_MOST_TEXTS]
    return npmi_of_counts(torch.from_numpy(top_words), counts[np.sort(rows)]).numpy()


def _refit(estimator: TopicModel, sample: Prepared, rows: Rows, number: int, compared: bool) -> _Outcome:
    # Four fifths of under five texts is all of them, so units are drawn.
    drawn = sample.pieces.owners if sample.pieces.owners[-1] >= 4 else sample.units
    chosen = np.full(len(drawn), not number)
    chosen[resampled(drawn, estimator.get_params()["random_state"])] = True
    estimator.train(sample.only(chosen))
    held_out = np.zeros(0)
    if compared and 0 < number <= _COMPARISON_REFITS and not chosen.all():
        held_out = estimator.model_.completion(sample.only(~chosen).unit_rows()).numpy()
    return _Outcome(_judge(estimator, rows), held_out)


def _judge(estimator: TopicModel, rows: Rows) -> Fit:
    shares, placed = estimator.model_.measure(rows)
    return Fit(estimator.model_.word_scores("relevance").numpy(), np.where(placed, shares.argmax(1), -1))
