"""From the input to a `Run`: fit the topics, measure every row, test the fit, and group the topics."""

import platform
import warnings
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
import torch
from lightning.pytorch import Callback, Trainer

from lightning_topics import __version__
from lightning_topics.analysis.plan import Plan, plan_analysis
from lightning_topics.analysis.run import Entries, Origin, Refits, Rows, Run, Tags, Themes, Topics, Words
from lightning_topics.analysis.trends import shares_over_time
from lightning_topics.callbacks.function_words import FunctionWordWarning
from lightning_topics.data.text import TextDataModule
from lightning_topics.errors import InputError
from lightning_topics.exploration import themes
from lightning_topics.exploration.counting import (
    choose_num_topics,
    count_texts,
    suggestions,
    with_known_words,
)
from lightning_topics.exploration.jobs import Jobs, spare_workers
from lightning_topics.exploration.progress import Countdown, Say
from lightning_topics.exploration.reading import Input
from lightning_topics.exploration.refits import Outcome, Refitter
from lightning_topics.exploration.settings import Settings
from lightning_topics.hierarchy.families import topic_families
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.nn.shares import NONE_RULE, MixtureShares
from lightning_topics.tables.token_lists import readable
from lightning_topics.text.codebook import Codebook, as_codebook, entry_vectors
from lightning_topics.text.embeddings import VectorSource
from lightning_topics.text.passages import document_proportions
from lightning_topics.text.stop_words import function_word_advice
from lightning_topics.text.vocabulary import Tokenize
from lightning_topics.training import default_model, fit_quietly

_LIBRARIES = ("torch", "lightning", "statsmodels", "numpy", "pandas", "scipy")
# From this size batches are full. Below it a step is too small to repay a GPU's overhead.
_GPU_TEXTS = 50_000
_GPU_TEXTS_TO_EMBED = 2_000
# Below this many nonzero counts, all the refits take less time than starting one worker.
_PARALLEL_COUNTS = 20_000


def fit_run(
    given: Input, settings: Settings, say: Say, model: Any = None, tokenizer: Tokenize | None = None
) -> tuple[Run, Trainer]:
    """The run, and the Trainer that holds its topic model. The last two arguments are those of `explore`."""
    codebook = None if given.codebook is None else as_codebook(given.codebook)
    build = partial(build_model, model, codebook)
    data = count_texts(given, settings, codebook, tokenizer)
    num_topics = choose_num_topics(data, settings, model, len(codebook or ()))
    fitted = build(num_topics, settings.seed)
    if fitted.codebook and not codebook:
        raise InputError("Give the codebook to `explore` itself, and not to its `model`.")
    documents, passages = with_known_words(given, data)
    plan = _plan(documents, given, settings, num_topics)
    notes = given.notes + data.word_notes()
    split = f", split into {len(passages):,} passages" if given.passage_words else ""
    say(f"Read {len(documents):,} rows{split}. The vocabulary has {len(data.vocabulary):,} words.")
    for note in notes + plan.notes + suggestions(given, passages):
        say(f"  {note}")

    accelerator = settings.accelerator or automatic_accelerator(len(passages), given.embeddings)
    if isinstance(given.embeddings, str):
        say(f"Embedding the texts with {given.embeddings}")
        _embed_on(accelerator, data)
    owners = passages["document"].to_numpy()
    entries = entry_vectors(codebook or {}, data.encoder)
    refit = Refitter.of(data, owners[given.fitted], entries, build, settings, accelerator)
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

    plan = _plan(documents, given, settings, num_topics)  # a text with only a vector may have fitted no topic
    whole = document_proportions(owners, passages["known_words"].to_numpy(), shares)
    tree, error, said = _themes(whole, plan, settings.seed, say)
    topic_word = fitted.topic_word().cpu().numpy()
    families = topic_families(topic_word, whole[plan.used].mean(0), seed=settings.seed).argmax(1)
    advice = function_word_advice([word for own in fitted.top_words(10) for word in own], settings.language)
    cautions = [f"Warning: {advice}"] if advice else []
    for note in said + cautions:
        say(f"  {note}")
    pieces = passages.pop("text").map(readable)
    ends = pieces.map(len).groupby(owners).cumsum()
    documents["text"] = (pieces.groupby(owners).agg("".join) if given.passage_words else pieces).to_numpy()
    asked = settings.as_dict() | ({"codebook": codebook} if isinstance(settings.codebook, Mapping) else {})
    versions = {"lightning-topics": __version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in _LIBRARIES}
    run = Run(
        Origin(asked, given.source, versions, cautions + notes + said),
        given.columns,
        Rows(documents, given.covariates, given.table),
        Tags(whole, passages.assign(start=ends - pieces.map(len), end=ends), shares, given.passage_words),
        Words(data.vocabulary, data.word_filters(), data.dropped_words()),
        Topics(
            scores,
            refit.coherence(fitted.top_word_indices(10).cpu().numpy()),
            topic_word,
            families.tolist(),
            none_rule=NONE_RULE if isinstance(fitted.shares, MixtureShares) else "",
        ),
        Refits(refit.stability(outcomes, num_topics, settings.refits), comparison, held_out),
        Themes(tree, error),
    )
    if codebook:
        keywords = fitted.codebook_table(data.rows())[["topic", "keyword", "documents"]]
        run.codebook = Entries(list(codebook), keywords, list(fitted.absent_entries()))
    return run, trainer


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


def _plan(documents: pd.DataFrame, given: Input, settings: Settings, num_topics: int) -> Plan:
    asked = settings.bin_size, settings.within_periods
    plan = plan_analysis(documents, given.covariates, given.columns, num_topics, *asked)
    if given.columns.check and documents["code"][plan.used].isna().all():
        raise InputError(f"No row with a text has a code in {given.columns.check!r}. Name another column.")
    return plan


def _embed_on(accelerator: str, data: TextDataModule) -> None:
    """Fill the cache of vectors on the GPU. Before it has a Trainer, `data` would use the CPU."""
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None
    if accelerator != "cpu" and device:
        rows = data.corpus.counts.shape[0]
        VectorSource(data.encoder).vectors(
            None, rows, data.text_chunks, data.table_chunks, torch.device(device)
        )


def _measure(model: TopicModule, data: TextDataModule, given: Input) -> tuple[np.ndarray, np.ndarray]:
    """Every passage's shares, and whether it is placed. Those that were set aside keep their rows."""
    fitted, embeddings = given.fitted, given.embeddings
    shares, placed = np.zeros((len(fitted), model.num_topics), np.float32), np.zeros(len(fitted), bool)
    shares[fitted], placed[fitted] = model.measure(data.rows())
    if not fitted.all():
        embeddings = embeddings[~fitted] if isinstance(embeddings, np.ndarray) else None
        texts = given.passages["text"][~fitted].tolist()
        shares[~fitted], placed[~fitted] = model.measure(texts, embeddings)
    return shares, placed & ~given.documents["placeholder"].to_numpy()[given.passages["document"]]


def _themes(
    shares: np.ndarray, plan: Plan, seed: int, say: Say
) -> tuple[pd.DataFrame, float | None, list[str]]:
    nothing = pd.DataFrame(columns=themes.COLUMNS)
    if plan.groups is None or plan.bins is None:
        return nothing, None, []
    tensor, labels = themes.emphasis_tensor(
        shares_over_time(pd.DataFrame(shares[plan.used]), plan.bins, plan.groups)
    )
    if tensor.any(2).sum() < 2:
        note = "Themes are left out: too few documents have both a group and a date, or they are all alike."
        return nothing, None, [note]
    say("Finding themes")
    return *themes.fit_themes(tensor, labels, seed), []
