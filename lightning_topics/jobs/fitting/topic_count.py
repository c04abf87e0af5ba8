"""The number of topics: the one that was asked for, or one that follows from the texts' subjects."""

from typing import Any

import numpy as np

from lightning_topics.errors import InputError
from lightning_topics.functional.subject_count import count_subjects, distinct_rows
from lightning_topics.functional.threads import one_thread
from lightning_topics.jobs.reading.input import FEWEST_TEXTS
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.notes import Note
from lightning_topics.run.settings import MAX_TOPICS, Settings
from lightning_topics.text.codebook import with_free_topics
from lightning_topics.text.corpus.splits import Rows

_READ = 10_000
_MOST_AUTOMATIC = 60  # that a reader can take in


def choose_num_topics(rows: Rows, settings: Settings, model: Any, entries: int) -> tuple[int, list[Note]]:
    """From the training rows and the codebook's number of entries; with a note if it was raised."""
    counts = rows.matrix()
    texts, words = len(distinct_rows(counts)), counts.shape[1]
    asked = chosen = settings.num_topics or (model.num_topics if isinstance(model, TopicModule) else None)
    if chosen is None:
        read = rows.sample(_READ, np.random.default_rng(0))
        with one_thread("blas"):
            subjects = count_subjects(read.matrix(), read.vectors())
        chosen = max(min(subjects, _MOST_AUTOMATIC, words, texts), 2)
        chosen = max(chosen, min(entries + max(chosen // 4, 2), MAX_TOPICS)) if entries else chosen
    if entries > (fewest := min([chosen, *settings.compare_topics])) or entries in settings.compare_topics:
        raise InputError(
            f"The codebook has {entries} entries, which is too many for {fewest} topics. Each needs one: "
            f"give num_topics and compare_topics more than {entries}, up to {MAX_TOPICS}."
        )
    chosen = with_free_topics(chosen, entries)
    most = max([chosen, *settings.compare_topics])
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
