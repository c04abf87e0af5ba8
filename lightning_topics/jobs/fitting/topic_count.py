"""The number of topics that the texts can bear, and whether more would fit them better."""

import math
from copy import copy
from typing import Any

import numpy as np
import scipy.sparse as sp

from lightning_topics.errors import InputError
from lightning_topics.estimator import TopicModel
from lightning_topics.functional.word_statistics import damped
from lightning_topics.jobs.reading.input import FEWEST_TEXTS
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.notes import Note
from lightning_topics.run.settings import MAX_TOPICS, Settings
from lightning_topics.text.codebook import with_free_topics
from lightning_topics.text.corpus.prepared import Prepared

_JUDGED_TEXTS, _TEXTS_A_TOPIC = 20_000, 15
_CLEARLY = 0.08  # of what the present topics gain over none


def choose_num_topics(
    counts: sp.csr_matrix, settings: Settings, model: Any, entries: int
) -> tuple[int, list[Note]]:
    """From the training counts and the codebook's number of entries; with a note if it was raised."""
    size, words = counts.shape
    asked = chosen = settings.num_topics or (model.num_topics if isinstance(model, TopicModule) else None)
    if chosen is None:
        chosen = automatic_topics(size, words)
        chosen = max(chosen, min(entries + max(chosen // 4, 2), MAX_TOPICS)) if entries else chosen
    if entries > (fewest := min([chosen, *settings.compare_topics])) or entries in settings.compare_topics:
        raise InputError(
            f"The codebook has {entries} entries, which is too many for {fewest} topics. Each needs one: "
            f"give num_topics and compare_topics more than {entries}, up to {MAX_TOPICS}."
        )
    chosen = with_free_topics(chosen, entries)
    # Texts with the same known words have the same product with any vector, and others all but never do.
    texts, most = (
        len(np.unique(counts @ np.random.default_rng(0).random(words))),
        max([chosen, *settings.compare_topics]),
    )
    if texts < FEWEST_TEXTS or most > min(texts, words):
        raise InputError(
            f"{texts:,} documents with {words:,} different words are too few for {most} topics. A report "
            f"needs {FEWEST_TEXTS} documents that differ, and a document and a word for each topic. Add "
            "texts, lower num_topics, or split long texts with passage_words."
        )
    if asked in (None, chosen):
        return chosen, []
    return chosen, [
        Note(f"There are {chosen} topics, so that texts outside the codebook have some of their own.")
    ]


def automatic_topics(texts: int, words: int) -> int:
    """√texts / 2 up to 20, at 1,600 texts. Then it doubles for 16 times the texts, up to 60."""
    count = min(math.sqrt(texts) / 2, 20 * (texts / 1_600) ** 0.25, 60)
    return max(min(round(count), words // 10), 2)


def finer_topics(estimator: TopicModel, prepared: Prepared) -> list[Note]:
    """A note, where three times the topics would predict unseen texts clearly better."""
    own, owners = len(estimator.components_), prepared.pieces.owners
    ranks = np.random.default_rng(0).permutation(owners[-1] + 1)[owners]
    sample = prepared.learned & (ranks < _JUDGED_TEXTS)
    seen, unseen = (prepared.only(sample & fold) for fold in (ranks % 5 > 0, ranks % 5 == 0))
    if 3 * own > MAX_TOPICS or len(np.unique(seen.units)) < 3 * own * _TEXTS_A_TOPIC or not len(unseen.units):
        return []
    rows = unseen.unit_rows()
    models = (copy(estimator).set_params(n_components=count).train(seen).model_ for count in (own, 3 * own))
    now, finer = (model.completion(rows).numpy() for model in models)
    # Without topics, each of those words is as likely as it is common.
    totals = np.ravel(damped(seen.rows.matrix()).sum(0)) + 0.1
    plain = completion_without_topics(rows.matrix(), totals / totals.sum())
    gains = finer - now
    if gains.mean() < max(_CLEARLY * (now - plain).mean(), 3 * gains.std() / math.sqrt(len(gains))):
        return []
    advice = f"Try --num_topics {3 * own}, or --compare_topics {2 * own} {3 * own} to choose."
    return [
        Note(f"These texts have more than {own} subjects, so some topics join several.", advice, "detail")
    ]


def completion_without_topics(counts: sp.csr_matrix, frequencies: np.ndarray) -> np.ndarray:
    """(documents,) log likelihoods of the words that `completion` scores, which are every other one."""
    owners = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    scored = (np.arange(counts.nnz) - counts.indptr[owners]) % 2
    return np.bincount(owners, scored * np.log(frequencies[counts.indices]), counts.shape[0])
