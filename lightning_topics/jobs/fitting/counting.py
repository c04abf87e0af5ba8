"""All that comes before training: the words, their counts and vectors, and the number of topics."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch

from lightning_topics.estimator import TopicModel
from lightning_topics.jobs.fitting.refits import for_coherence
from lightning_topics.jobs.fitting.topic_count import choose_num_topics
from lightning_topics.jobs.reading.input import Input
from lightning_topics.notes import Note
from lightning_topics.run.parts import Words
from lightning_topics.run.settings import Settings
from lightning_topics.tables.lengths import batched
from lightning_topics.text.codebook import as_codebook, entry_vectors
from lightning_topics.text.options import TextOptions
from lightning_topics.text.prepared import Prepared
from lightning_topics.text.words.dropped import DroppedWords, left_out

# From this size batches are full. Below it a step is too small to repay a GPU's overhead.
_GPU_TEXTS = 50_000
_GPU_TEXTS_TO_EMBED = 2_000


class Counted(NamedTuple):
    estimator: TopicModel  # not yet trained
    prepared: Prepared
    training: sp.csr_matrix  # a sample of the counts that it will learn from
    documents: pd.DataFrame  # the input's, with `known_words`, and whether each may be `placed` in a topic
    words: Words
    notes: list[Note]


def count_texts(given: Input, settings: Settings, options: TextOptions, model: Any) -> Counted:
    estimator = _estimator(given, settings, options, model)
    prepared, names = estimator.prepare(given.texts, given.learned), given.columns.text
    schema = replace(prepared.schema, text_column=names if names[1:] else names[0])
    prepared = replace(prepared, schema=schema)  # so that the checkpoint reads a table as the run did
    rows = prepared.only(prepared.learned).unit_rows().without_empty()
    estimator.n_components, notes = choose_num_topics(rows, settings, model, len(estimator.codebook or {}))

    known = np.bincount(prepared.pieces.owners, prepared.rows.lengths()).astype(np.int64)
    may_fit = known > 0 if given.embeddings is None else [bool(text.strip()) for text in given.texts]
    documents = given.documents.assign(
        known_words=known, placed=~given.documents["placeholder"].to_numpy() & may_fit
    )
    words, word_notes = _words(given, prepared, options, training := rows.matrix())
    return Counted(estimator, prepared, for_coherence(training), documents, words, word_notes + notes)


def _estimator(given: Input, settings: Settings, options: TextOptions, model: Any) -> TopicModel:
    codebook = None if given.codebook is None else as_codebook(given.codebook)
    if given.embeddings is None:
        entry_vectors(codebook or {}, None)  # it refuses an entry that has no keyword
    return TopicModel(
        random_state=settings.seed,
        text_args=options.arguments(),
        accelerator=settings.accelerator or automatic_accelerator(len(given.texts), given.embeddings),
        embeddings=given.embeddings,
        codebook=codebook,
        passage_words=settings.passage_words,
        model=model,
    )


def automatic_accelerator(texts: int, embeddings: Any) -> str:
    large = texts >= (_GPU_TEXTS_TO_EMBED if isinstance(embeddings, str) else _GPU_TEXTS)
    return "cuda" if large and torch.cuda.is_available() else "cpu"


def _words(given: Input, prepared: Prepared, options: TextOptions, training: Any) -> tuple[Words, list[Note]]:
    """The vocabulary and what it leaves out, with sentences that say so."""
    vocabulary, tokenizer = prepared.schema.vocabulary, prepared.schema.tokenizer
    texts, listed = prepared.only(prepared.learned).unit_texts(), options.learner.base_tokenizer()
    dropped = DroppedWords(lambda: batched(texts), tokenizer, options.max_df, vocabulary)
    filters: dict[str, Any] = options.learner.word_filter(tokenizer).as_used(training, vocabulary)
    filters |= {"min_length": tokenizer.min_length, "rules": tokenizer.rules}
    filters |= {"languages": tokenizer.found or tokenizer.languages}
    words = Words(vocabulary, filters, dropped.table, tokenizer.boilerplate_in(given.texts))
    return words, left_out(tokenizer, given.texts) + dropped.notes(listed.stop_words, listed.keep_words)
