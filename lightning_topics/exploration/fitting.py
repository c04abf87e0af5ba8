"""Fit the topics, tag every row, and test the fit."""

import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from lightning.pytorch import Callback, Trainer

from lightning_topics.analysis.run import Entries, Refits, Tags, Topics, Words
from lightning_topics.callbacks.function_words import FunctionWordWarning
from lightning_topics.data.text import TextDataModule
from lightning_topics.errors import InputError
from lightning_topics.exploration.counting import (
    Split,
    choose_num_topics,
    count_texts,
    in_passages,
    suggestions,
    with_known_words,
)
from lightning_topics.exploration.jobs import Jobs, spare_workers
from lightning_topics.exploration.progress import Countdown, Say
from lightning_topics.exploration.reading import Input
from lightning_topics.exploration.refits import Outcome, Refitter
from lightning_topics.exploration.settings import Settings
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.nn.shares import NONE_RULE, MixtureShares
from lightning_topics.tables.token_lists import readable
from lightning_topics.text.codebook import Codebook, as_codebook, entry_vectors
from lightning_topics.text.embeddings import VectorSource
from lightning_topics.text.passages import document_proportions
from lightning_topics.text.stop_words import function_word_advice
from lightning_topics.text.vocabulary import Tokenize
from lightning_topics.training import default_model, fit_quietly

# From this size batches are full. Below it a step is too small to repay a GPU's overhead.
_GPU_TEXTS = 50_000
_GPU_TEXTS_TO_EMBED = 2_000
# Below this many nonzero counts, all the refits take less time than starting one worker.
_PARALLEL_COUNTS = 20_000


class Fit(NamedTuple):
    """The parts of a run that come from the model. `topics` still lacks its families and labels."""

    model: Any
    documents: pd.DataFrame  # the input's, with `text`, `known_words` and `placed`
    tags: Tags
    words: Words
    topics: Topics
    refits: Refits
    codebook: Entries
    notes: list[str]


def fit_topics(
    whole: Input,
    settings: Settings,
    say: Say,
    check: Callable[[pd.DataFrame, int], list[str]],
    model: Any = None,
    tokenizer: Tokenize | None = None,
) -> Fit:
    """Learn from the texts of `whole.learned`, and tag them all. `model` and `tokenizer` are `explore`'s.

    `check` gets the documents and the number of topics before any training. It raises, or returns notes.
    """
    given = in_passages(whole, settings)
    codebook = None if given.codebook is None else as_codebook(given.codebook)
    build = partial(build_model, model, codebook)
    data = count_texts(given, settings, codebook, tokenizer)
    num_topics = choose_num_topics(data, settings, model, len(codebook or ()))
    fitted = build(num_topics, settings.seed)
    if fitted.codebook and not codebook:
        raise InputError("Give the codebook to `explore` itself, and not to its `model`.")
    documents, passages = with_known_words(given, data)
    checked, notes = check(documents, num_topics), data.word_notes()
    split = f", split into {len(passages):,} passages" if given.passage_words else ""
    say(f"Read {len(documents):,} rows{split}. The vocabulary has {len(data.vocabulary):,} words.")
    for note in checked + notes + suggestions(given, passages):
        say(f"  {note}")

    accelerator = settings.accelerator or automatic_accelerator(len(passages), given.embeddings)
    if isinstance(given.embeddings, str):
        say(f"Embedding the texts with {given.embeddings}")
        _embed_on(accelerator, data)
    owners = passages["document"].to_numpy()
    named = entry_vectors(codebook or {}, data.encoder)
    refit = Refitter.of(data, owners[given.fitted], named, build, settings, accelerator)
    say(f"Fitting {num_topics} topics")
    fits = refit.fits(num_topics)
    workers = spare_workers(len(fits)) if accelerator == "cpu" and refit.counts.nnz >= _PARALLEL_COUNTS else 0
    with Jobs([partial(refit, fit) for fit in fits], workers) as jobs:
        with warnings.catch_warnings(action="ignore", category=FunctionWordWarning):  # it goes in the notes
            trainer = fit_quietly(fitted, data, accelerator=accelerator, callbacks=[_Steps(say)])
        assert fitted.schema is not None
        fitted.schema = replace(fitted.schema, passage_words=given.passage_words)
        shares, passages["placed"] = _measure(fitted, data, given)
        documents["placed"] = passages.groupby("document")["placed"].any()
        if fits:
            say(f"Testing the topics with {len(fits)} more fit{'s' * (len(fits) > 1)}")
        results = jobs.results(partial(Countdown(say).reached, total=len(fits), unit="fits"))
    scores = fitted.word_scores("relevance").cpu().numpy()
    outcomes = dict(zip(fits, results, strict=True)) | {(num_topics, 0): Outcome(scores, np.zeros(0))}
    comparison, held_out = refit.comparison(outcomes, num_topics)

    advice = function_word_advice([word for own in fitted.top_words(10) for word in own], settings.language)
    cautions = [f"Warning: {advice}"] if advice else []
    for note in cautions:
        say(f"  {note}")
    pieces = passages.pop("text").map(readable)
    ends = pieces.map(len).groupby(owners).cumsum()
    documents["text"] = (pieces.groupby(owners).agg("".join) if given.passage_words else pieces).to_numpy()
    means = document_proportions(owners, passages["known_words"].to_numpy(), shares)
    entries = Entries()
    if codebook:
        keywords = fitted.codebook_table(data.rows())[["topic", "keyword", "documents"]]
        entries = Entries(list(codebook), keywords, list(fitted.absent_entries()))
    return Fit(
        trainer,
        documents,
        Tags(means, passages.assign(start=ends - pieces.map(len), end=ends), shares, given.passage_words),
        Words(data.vocabulary, data.word_filters(), data.dropped_words()),
        Topics(
            scores,
            refit.coherence(fitted.top_word_indices(10).cpu().numpy()),
            fitted.topic_word().cpu().numpy(),
            none_rule=NONE_RULE if isinstance(fitted.shares, MixtureShares) else "",
        ),
        Refits(refit.stability(outcomes, num_topics, settings.refits), comparison, held_out),
        entries,
        cautions + notes,
    )


def build_model(model: Any, codebook: Codebook | None, num_topics: int, seed: int) -> TopicModule:
    """Every model of an exploration, refits included, is built here."""
    if not isinstance(model, TopicModule):
        return (model or default_model)(num_topics, seed=seed, **{"codebook": codebook} if codebook else {})
    if model.schema is not None or codebook or num_topics != model.num_topics:
        raise InputError(
            "A `model` that is already built must not be fitted, and takes no codebook or other numbers of "
            "topics. Pass its class, or functools.partial(its class, its other arguments)."
        )
    copy = deepcopy(model)
    if not copy._seed_given:
        copy.seed, copy._seed_given = seed, True
    return copy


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


def _embed_on(accelerator: str, data: TextDataModule) -> None:
    """Fill the cache of vectors on the GPU. Before it has a Trainer, `data` would use the CPU."""
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None
    if accelerator != "cpu" and device:
        rows = data.corpus.counts.shape[0]
        VectorSource(data.encoder).vectors(
            None, rows, data.text_chunks, data.table_chunks, torch.device(device)
        )


def _measure(model: TopicModule, data: TextDataModule, given: Split) -> tuple[np.ndarray, np.ndarray]:
    """Every passage's shares, and whether it is placed. Those that were set aside keep their rows."""
    fitted, embeddings = given.fitted, given.embeddings
    shares, placed = np.zeros((len(fitted), model.num_topics), np.float32), np.zeros(len(fitted), bool)
    shares[fitted], placed[fitted] = model.measure(data.rows())
    if not fitted.all():
        embeddings = embeddings[~fitted] if isinstance(embeddings, np.ndarray) else None
        texts = given.passages["text"][~fitted].tolist()
        shares[~fitted], placed[~fitted] = model.measure(texts, embeddings)
    return shares, placed & ~given.documents["placeholder"].to_numpy()[given.passages["document"]]
