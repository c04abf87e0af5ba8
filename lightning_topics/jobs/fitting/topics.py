"""Fit the topics, tag every row, and test the fit."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from lightning.pytorch import Callback, Trainer

from lightning_topics.errors import InputError
from lightning_topics.jobs.fitting.counting import Counted
from lightning_topics.jobs.fitting.fit_pool import fit_pool
from lightning_topics.jobs.fitting.refits import FurtherFits, coherence
from lightning_topics.jobs.fitting.run_model import as_tags
from lightning_topics.jobs.progress import Countdown, Say
from lightning_topics.jobs.reading.input import Input
from lightning_topics.notes import Note
from lightning_topics.run.parts import Entries, Refits, Tags, Topics, Words
from lightning_topics.run.settings import Settings
from lightning_topics.tables.token_lists import readable


class Fitted(NamedTuple):
    """The parts of a run that come from the model. `topics` still lacks its families and labels."""

    documents: pd.DataFrame  # the input's, with `text`, `known_words` and `placed`
    tags: Tags
    words: Words
    topics: Topics
    refits: Refits
    codebook: Entries
    notes: list[Note]


def fit_topics(given: Input, counted: Counted, settings: Settings, say: Say) -> Fitted:
    """Learn from the texts of `given.learned`, and tag them all."""
    estimator, prepared, codebook = counted.estimator, counted.prepared, counted.estimator.codebook or {}
    say(f"Fitting {estimator.n_components} topics")
    further = FurtherFits(estimator, prepared, settings)
    # The user's own code may not bear two threads at once, nor may the tokenizer that reads a codebook.
    beside = not (codebook or callable(given.embeddings) or estimator.model)
    with fit_pool(beside) as submit:
        further.start(submit)
        fitted = estimator.train(prepared, [_Steps(say)]).model_
        if fitted.codebook and not codebook:
            raise InputError("Give the codebook to `explore` itself, and not to its `model`.")
        tagged = estimator.tag(prepared) if given.embeddings is None else None
        further.finish(submit, say)
    tagged = tagged or estimator.tag(prepared)  # it may embed passages, which takes every core
    with fit_pool(beside) as submit:
        refits = further.compared_with(tagged, submit)

    answered = ~given.documents["placeholder"].to_numpy()
    texts = pd.Series(list(map(readable, given.texts)), given.documents.index, object)
    documents = counted.documents.assign(placed=tagged.placed & answered, text=texts)
    entries = Entries()
    if codebook:
        keywords = fitted.codebook_table(tagged.text_rows())[["topic", "keyword", "documents"]]
        entries = Entries(list(codebook), keywords, list(fitted.absent_entries()))
    topics = Topics(
        fitted.word_scores("relevance").float().numpy(),
        coherence(fitted.top_word_indices(10).numpy(), counted.training),
        estimator.topic_word_.astype(np.float32),
        none_rule=fitted.shares.none_rule,
        own_model="" if estimator.model is None else type(fitted).__name__,
        by_clause=fitted.fitted_schema.by_clause,
    )
    tags = as_tags(estimator, tagged, answered)
    return Fitted(documents, tags, counted.words, topics, refits, entries, counted.notes)


class _Steps(Callback):
    def __init__(self, say: Say) -> None:
        self.say = say

    def on_train_start(self, trainer: Trainer, *_: Any) -> None:
        self.countdown, self.steps = Countdown(self.say), trainer.estimated_stepping_batches

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        self.countdown.reached(trainer.global_step, self.steps, "steps")
