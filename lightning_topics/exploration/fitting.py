"""From the input to a `Run`: count the words, fit the topics, measure every row, and test the fit."""

import math
import platform
import warnings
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
from lightning_topics.analysis.run import Run
from lightning_topics.analysis.trends import shares_over_time
from lightning_topics.callbacks.function_words import FunctionWordWarning
from lightning_topics.data.text import TextDataModule
from lightning_topics.exploration import themes
from lightning_topics.exploration.jobs import Jobs, spare_workers
from lightning_topics.exploration.progress import Countdown, Say
from lightning_topics.exploration.reading import FEWEST_TEXTS, Input
from lightning_topics.exploration.refits import Outcome, Refitter
from lightning_topics.exploration.settings import MAX_TOPICS, Settings
from lightning_topics.families import topic_families
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.nn.shares import NONE_RULE, MixtureShares
from lightning_topics.tables.token_lists import readable
from lightning_topics.text.codebook import Codebook, as_codebook, entry_vectors, keywords_of
from lightning_topics.text.embeddings import VectorSource
from lightning_topics.text.options import TextOptions
from lightning_topics.text.passages import document_proportions
from lightning_topics.text.stop_words import function_word_advice
from lightning_topics.text.vocabulary import Tokenize, count_words
from lightning_topics.training import default_model, fit_quietly

_LIBRARIES = ("torch", "lightning", "statsmodels", "numpy", "pandas", "scipy")
_SHORT_TEXT_WORDS = 12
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
    data = _count_words(given, settings, codebook, tokenizer)
    num_topics = _num_topics(data, settings, model, len(codebook or ()))
    fitted = build(num_topics, settings.seed)
    documents, passages = _with_known_words(given, data)
    plan = plan_analysis(
        documents, given.covariates, given.columns, num_topics, settings.bin_size, settings.within_periods
    )
    if given.columns.check and documents["code"][plan.used].isna().all():
        raise ValueError(f"No row with a text has a code in {given.columns.check!r}. Name another column.")
    notes = given.notes + data.word_notes()
    split = f", split into {len(passages):,} passages" if given.passage_words else ""
    say(f"Read {len(documents):,} rows{split}. The vocabulary has {len(data.vocabulary):,} words.")
    for note in notes + plan.notes + _suggestions(given, passages):
        say(f"  {note}")

    accelerator = settings.accelerator or automatic_accelerator(len(passages), given.embeddings)
    if isinstance(given.embeddings, str):
        say(f"Embedding the texts with {given.embeddings}")
        _embed_on(accelerator, data)
    entries = entry_vectors(codebook or {}, data.encoder)
    rows = data.training_rows()
    owners = passages["document"].to_numpy()[given.fitted][rows.numbers]
    vectors = None if (vectors := data.vectors()) is None else np.asarray(vectors[rows.numbers])
    refit = Refitter(
        build, rows.matrix(), vectors, entries, owners, data.vocabulary, data.tokenizer, settings, accelerator
    )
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

    plan = plan_analysis(
        documents, given.covariates, given.columns, num_topics, settings.bin_size, settings.within_periods
    )
    whole = document_proportions(passages["document"].to_numpy(), passages["known_words"].to_numpy(), shares)
    tree, error, said = _themes(whole, plan, settings.seed, say)
    topic_word = fitted.topic_word().cpu().numpy()
    families = topic_families(topic_word, whole[plan.used].mean(0), seed=settings.seed).argmax(1)
    advice = function_word_advice([word for own in fitted.top_words(10) for word in own], settings.language)
    cautions = [f"Warning: {advice}"] if advice else []
    for note in said + cautions:
        say(f"  {note}")
    run = Run(
        asked=settings.as_dict(),
        source=given.source,
        versions={"lightning-topics": __version__, "Python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        notes=cautions + notes + said,
        columns=given.columns,
        passage_words=given.passage_words,
        documents=documents,
        covariates=given.covariates,
        passages=passages.assign(text=passages["text"].map(readable)),
        vocabulary=data.vocabulary,
        proportions=shares,
        word_scores=scores,
        npmi=refit.coherence(fitted.top_word_indices(10).cpu().numpy()),
        stability=refit.stability(outcomes, num_topics, settings.refits),
        comparison=comparison,
        themes=tree,
        theme_error=error,
        none_rule=NONE_RULE if isinstance(fitted.shares, MixtureShares) else "",
        held_out=held_out,
        topic_word=topic_word,
        families=families.tolist(),
        filters=data.word_filters(),
        dropped=data.dropped_words(),
    )
    if codebook:
        run.entries, run.absent = list(codebook), list(fitted.absent_entries())
        run.keywords = fitted.codebook_table(data.rows())[["topic", "keyword", "documents"]]
    return run, trainer


def build_model(model: Any, codebook: Codebook | None, num_topics: int, seed: int) -> TopicModule:
    """Every model of an exploration, refits included, is built here."""
    if not isinstance(model, TopicModule):
        return (model or default_model)(num_topics, seed=seed, **{"codebook": codebook} if codebook else {})
    if model.schema is not None or codebook or num_topics != model.num_topics:
        raise ValueError(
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


def automatic_topics(texts: int, words: int) -> int:
    """√texts / 2 up to 20, at 1,600 texts. Then it doubles for 16 times the texts, up to 60."""
    count = min(math.sqrt(texts) / 2, 20 * (texts / 1_600) ** 0.25, 60)
    return max(min(round(count), words // 10), 2)


class _Texts(TextDataModule):
    """Knows the codebook's keywords before there is a model, whose size depends on the words."""

    keywords: list[str]

    def model_keywords(self) -> list[str]:
        return self.keywords


class _Steps(Callback):
    def __init__(self, say: Say) -> None:
        self.say = say

    def on_train_start(self, trainer: Trainer, *_: Any) -> None:
        self.countdown, self.steps = Countdown(self.say), trainer.estimated_stepping_batches

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        self.countdown.reached(trainer.global_step, self.steps, "steps")


def _count_words(
    given: Input, settings: Settings, codebook: Codebook | None, tokenizer: Tokenize | None
) -> TextDataModule:
    options = TextOptions.among(vars(settings) | {"tokenizer": tokenizer})
    embeddings = given.embeddings
    if isinstance(embeddings, np.ndarray):
        embeddings = embeddings[given.fitted]
    # The texts stand under every text column's name, so that the checkpoint reads a table as the run did.
    first, *others = given.columns.text
    texts = given.passages["text"][given.fitted].to_frame(first).assign(**dict.fromkeys(others, ""))
    columns = given.columns.text if others else first
    data = _Texts(texts, columns, val_fraction=0, embeddings=embeddings, **options.arguments())
    data.keywords = [keyword for own in (codebook or {}).values() for keyword in keywords_of(own)]
    return data


def _embed_on(accelerator: str, data: TextDataModule) -> None:
    """Fill the cache of vectors on the GPU. Before it has a Trainer, `data` would use the CPU."""
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None
    if accelerator != "cpu" and device:
        rows = data.corpus.counts.shape[0]
        VectorSource(data.encoder).vectors(
            None, rows, data.text_chunks, data.table_chunks, torch.device(device)
        )


def _num_topics(data: TextDataModule, settings: Settings, model: Any, entries: int) -> int:
    counts, words = data.corpus.rows().without_empty().matrix(), len(data.vocabulary)
    chosen = settings.num_topics or (model.num_topics if isinstance(model, TopicModule) else None)
    if chosen is None:
        chosen = automatic_topics(counts.shape[0], words)
        # A codebook leaves some topics free, for what it does not cover.
        chosen = max(chosen, min(entries + max(chosen // 4, 2), MAX_TOPICS)) if entries else chosen
    most, fewest = max([chosen, *settings.compare_topics]), min([chosen, *settings.compare_topics])
    if entries > fewest:
        raise ValueError(
            f"The codebook has {entries} entries, which is more than {fewest} topics. Each entry needs one: "
            f"give num_topics and compare_topics {entries} or more, up to {MAX_TOPICS}."
        )
    # Texts with the same known words have the same product with any vector, and others all but never do.
    texts = len(np.unique(counts @ np.random.default_rng(0).random(words)))
    if texts < FEWEST_TEXTS or most > min(texts, words):
        raise ValueError(
            f"{texts:,} documents with {words:,} different words are too few for {most} topics. A report "
            f"needs {FEWEST_TEXTS} documents that differ, and a document and a word for each topic. Add "
            "texts, lower num_topics, or split long texts with passage_words."
        )
    return chosen


def _with_known_words(given: Input, data: TextDataModule) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The documents and passages. Until the fit, all count as `placed` that may be."""
    texts, known = given.passages["text"], np.zeros(len(given.passages), np.int64)
    known[given.fitted] = np.ravel(data.counts().sum(1))
    if not given.fitted.all():
        aside = count_words(texts[~given.fitted], data.tokenizer, data.vocabulary)
        known[~given.fitted] = np.ravel(aside.sum(1))
    placed = known > 0 if given.embeddings is None else texts.str.strip() != ""
    passages = given.passages.assign(known_words=known, placed=placed)
    sums = passages.groupby("document").agg({"known_words": "sum", "placed": "any"})
    return given.documents.join(sums), passages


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


def _suggestions(given: Input, passages: pd.DataFrame) -> list[str]:
    middle = passages["known_words"][passages["known_words"] > 0].median()
    if given.embeddings is not None or middle >= _SHORT_TEXT_WORDS:
        return []
    return [
        f"These texts are short: the middle one has {middle:.0f} known words. Sentence embeddings often "
        "group such texts better: try --embeddings sentence-transformers/all-MiniLM-L6-v2 (one download)."
    ]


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
