"""Fit the topics, tag every row, and test the fit."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from lightning.pytorch import Callback, Trainer

from lightning_topics.errors import InputError
from lightning_topics.estimator import TopicModel
from lightning_topics.jobs.fitting.fit_pool import fit_pool, one_thread
from lightning_topics.jobs.fitting.refits import FurtherFits, coherence
from lightning_topics.jobs.fitting.run_model import as_tags
from lightning_topics.jobs.fitting.topic_count import choose_num_topics, finer_topics
from lightning_topics.jobs.progress import Countdown, Say
from lightning_topics.jobs.reading.input import Input
from lightning_topics.nn.shares import NONE_RULE, MixtureShares
from lightning_topics.run.parts import Entries, Refits, Tags, Topics, Words
from lightning_topics.run.settings import Settings
from lightning_topics.tables.lengths import batched
from lightning_topics.tables.token_lists import readable
from lightning_topics.text.codebook import as_codebook, entry_vectors
from lightning_topics.text.corpus.prepared import Prepared
from lightning_topics.text.options import TextOptions
from lightning_topics.text.words.dropped import DroppedWords
from lightning_topics.text.words.stop_words import function_word_advice
from lightning_topics.text.words.vocabulary import Tokenize

# From this size batches are full. Below it a step is too small to repay a GPU's overhead.
_GPU_TEXTS = 50_000
_GPU_TEXTS_TO_EMBED = 2_000
_SHORT_TEXT_WORDS = 12


class Fit(NamedTuple):
    """The parts of a run that come from the model. `topics` still lacks its families and labels."""

    model: TopicModel
    documents: pd.DataFrame  # the input's, with `text`, `known_words` and `placed`
    tags: Tags
    words: Words
    topics: Topics
    refits: Refits
    codebook: Entries
    notes: list[str]


def fit_topics(
    given: Input,
    settings: Settings,
    say: Say,
    check: Callable[[pd.DataFrame, int], list[str]],
    model: Any = None,
    tokenizer: Tokenize | None = None,
) -> Fit:
    """Learn from the texts of `given.learned`, and tag them all. `model` and `tokenizer` are `explore`'s.

    `check` gets the documents and the number of topics before any training. It raises, or returns notes.
    """
    accelerator = settings.accelerator or automatic_accelerator(len(given.texts), given.embeddings)
    # The user's own classes and functions may not reach another process.
    portable = accelerator == "cpu" and model is None and tokenizer is None and not callable(given.embeddings)
    with fit_pool(portable * (settings.refits + len(settings.compare_topics)), given.texts) as submit:
        estimator, options = _estimator(given, settings, accelerator, model, tokenizer)
        if isinstance(given.embeddings, str):
            say(f"Embedding the texts with {given.embeddings}")
        prepared, names = estimator.prepare(given.texts, given.learned), given.columns.text
        schema = replace(prepared.schema, text_column=names if names[1:] else names[0])
        prepared = replace(prepared, schema=schema)  # so that the checkpoint reads a table as the run did
        training = prepared.only(prepared.learned).unit_rows().without_empty().matrix()
        codebook = estimator.codebook or {}
        estimator.n_components, notes = choose_num_topics(training, settings, model, len(codebook))

        known = np.bincount(prepared.pieces.owners, prepared.rows.lengths()).astype(np.int64)
        may_fit = known > 0 if given.embeddings is None else [bool(text.strip()) for text in given.texts]
        counted = ~given.documents["placeholder"].to_numpy()
        documents = given.documents.assign(known_words=known, placed=counted & may_fit)
        checked = check(documents, estimator.n_components)
        further = FurtherFits(estimator, prepared, settings, submit)
        words, word_notes = _words(given, prepared, options, training)
        say(f"Read {len(documents):,} rows. The vocabulary has {len(words.vocabulary):,} words.")
        for note in checked + word_notes + notes + _suggestions(given, known):
            say(f"  {note}")

        say(f"Fitting {estimator.n_components} topics")
        with one_thread():
            fitted = estimator.train(prepared, [_Steps(say)]).model_
        if fitted.codebook and not codebook:
            raise InputError("Give the codebook to `explore` itself, and not to its `model`.")
        with one_thread() if given.embeddings is None else nullcontext():  # it may embed passages
            tagged = estimator.tag(prepared)
        advice = function_word_advice([word for own in fitted.top_words() for word in own], settings.language)
        late = [f"Warning: {advice}"] if advice else []
        with one_thread():
            if settings.num_topics is None and not (settings.compare_topics or model or codebook):
                late += finer_topics(estimator, prepared)
            refits = further.compared_with(estimator, tagged, say)
    for note in late:
        say(f"  {note}")

    texts = pd.Series(list(map(readable, given.texts)), documents.index, object)
    documents = documents.assign(placed=tagged.placed & counted, text=texts)
    entries = Entries()
    if codebook:
        keywords = fitted.codebook_table(tagged.text_rows())[["topic", "keyword", "documents"]]
        entries = Entries(list(codebook), keywords, list(fitted.absent_entries()))
    topics = Topics(
        fitted.word_scores("relevance").float().numpy(),
        coherence(fitted.top_word_indices(10).numpy(), training),
        estimator.topic_word_.astype(np.float32),
        none_rule=NONE_RULE if isinstance(fitted.shares, MixtureShares) else "",
    )
    tags = as_tags(estimator, tagged, counted)
    return Fit(estimator, documents, tags, words, topics, refits, entries, late + word_notes + notes)


def _estimator(
    given: Input, settings: Settings, accelerator: str, model: Any, tokenizer: Tokenize | None
) -> tuple[TopicModel, TextOptions]:
    options = TextOptions.among(vars(settings) | {"tokenizer": tokenizer})
    # Noise is learned with the repeats in view, or a much copied text that a few others quote is a footer.
    answers = list(compress(given.texts, ~given.documents["placeholder"]))
    options = replace(options, tokenizer=options.learner.denoising_tokenizer(answers))
    codebook = None if given.codebook is None else as_codebook(given.codebook)
    if given.embeddings is None:
        entry_vectors(codebook or {}, None)  # it refuses an entry that has no keyword
    estimator = TopicModel(
        random_state=settings.seed,
        text_args=options.arguments(),
        accelerator=accelerator,
        embeddings=given.embeddings,
        codebook=codebook,
        passage_words=settings.passage_words,
        model=model,
    )
    return estimator, options


def automatic_accelerator(texts: int, embeddings: Any) -> str:
    large = texts >= (_GPU_TEXTS_TO_EMBED if isinstance(embeddings, str) else _GPU_TEXTS)
    return "cuda" if large and torch.cuda.is_available() else "cpu"


class _Steps(Callback):
    def __init__(self, say: Say) -> None:
        self.say = say

    def on_train_start(self, trainer: Trainer, *_: Any) -> None:
        self.countdown, self.steps = Countdown(self.say), trainer.estimated_stepping_batches

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        self.countdown.reached(trainer.global_step, self.steps, "steps")


def _words(given: Input, prepared: Prepared, options: TextOptions, training: Any) -> tuple[Words, list[str]]:
    """The vocabulary and what it leaves out, with sentences that say so."""
    vocabulary, tokenizer = prepared.schema.vocabulary, prepared.schema.tokenizer
    texts, listed = prepared.only(prepared.learned).unit_texts(), options.learner.base_tokenizer()
    dropped = DroppedWords(lambda: batched(texts), tokenizer, options.max_df, vocabulary)
    filters = options.learner.word_filter(tokenizer).as_used(training, vocabulary)
    words = Words(
        vocabulary,
        filters | {"min_length": tokenizer.min_length},
        dropped.table,
        tokenizer.boilerplate_in(given.texts),
    )
    return words, dropped.notes(listed.stop_words, listed.keep_words)


def _suggestions(given: Input, known: np.ndarray) -> list[str]:
    if given.embeddings is not None or (middle := np.median(known[known > 0])) >= _SHORT_TEXT_WORDS:
        return []
    return [
        f"These texts are short: the middle one has {middle:.0f} known words. Sentence embeddings often "
        "group such texts better: try --embeddings sentence-transformers/all-MiniLM-L6-v2 (one download)."
    ]
