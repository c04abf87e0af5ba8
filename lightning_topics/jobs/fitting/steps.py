"""The one way from checked rows to a run: count the words, plan the analysis, fit, and assemble."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.jobs.fitting.default_encoder import default_encoder
from lightning_topics.jobs.fitting.toning import sentiment_model, with_tones
from lightning_topics.jobs.memory import release_memory
from lightning_topics.jobs.progress import Say, tell
from lightning_topics.jobs.reading.input import Input
from lightning_topics.run.parts import Run
from lightning_topics.run.plan import Plan, plan_analysis, set_aside
from lightning_topics.run.settings import NO_EMBEDDINGS, Settings
from lightning_topics.text.embeddings.head_start import head_start
from lightning_topics.text.options import TextOptions
from lightning_topics.text.passages.by_length import mostly_long
from lightning_topics.text.words.vocabulary import Tokenize

if TYPE_CHECKING:
    from lightning_topics.estimator import TopicModel


def fit_run(
    given: Input, settings: Settings, say: Say, model: Any = None, tokenizer: Tokenize | None = None
) -> tuple[Run, Plan, "TopicModel"]:
    """The last two arguments are those of `explore`. The plan comes before training, since it may refuse."""
    if given.embeddings is None and settings.embeddings is None and model is None and tokenizer is None:
        name, notes = default_encoder(given.texts, settings.language, say)
        given = replace(given, embeddings=name, notes=given.notes + notes)
        settings = replace(settings, embeddings=name or NO_EMBEDDINGS)  # so that the run can be repeated
    options = _denoising(given, settings, tokenizer)
    with ExitStack() as stack:
        if isinstance(given.embeddings, str):
            say(f"Embedding the texts with {given.embeddings}")
            if not (settings.passage_words or mostly_long(given.texts)):
                clean = options.learner.base_tokenizer().clean
                stack.enter_context(head_start(given.embeddings, given.texts, clean))
        # These bring in Lightning, which takes seconds.
        from lightning_topics.jobs.fitting.assembly import assembled, labelled
        from lightning_topics.jobs.fitting.counting import count_texts
        from lightning_topics.jobs.fitting.topics import fit_topics

        counted = count_texts(given, settings, options, model)
    plan = _plan(counted.documents, given, settings, counted.estimator.n_components)
    sentiment = sentiment_model(settings, counted.words.filters.get("languages", settings.language))
    say(f"Read {len(given.texts):,} rows. The vocabulary has {len(counted.words.vocabulary):,} words.")
    tell(say, given.notes + plan.notes + counted.notes)
    release_memory()
    fit = fit_topics(given, counted, settings, say)
    release_memory()
    # Beside an encoder, a text with no known word counts only if it has turned out to fit a topic.
    if not set_aside(fit.documents).equals(set_aside(counted.documents)):
        plan = _plan(fit.documents, given, settings, counted.estimator.n_components)
    run = assembled(given, settings, fit, plan, say)
    return labelled(with_tones(run, plan.used, sentiment, say), plan), plan, counted.estimator


def _denoising(given: Input, settings: Settings, tokenizer: Tokenize | None) -> TextOptions:
    """The text options, with a tokenizer that knows the noise of these texts."""
    options = TextOptions.among(vars(settings) | {"tokenizer": tokenizer})
    answered = ~given.documents["placeholder"]
    groups = given.documents["group"][answered].tolist() if "group" in given.documents else None
    denoising = options.learner.denoising_tokenizer(list(compress(given.texts, answered)), groups=groups)
    return replace(options, tokenizer=denoising)


def _plan(documents: pd.DataFrame, given: Input, settings: Settings, num_topics: int) -> Plan:
    asked = settings.bin_size, settings.within_periods
    plan = plan_analysis(documents, given.covariates, given.columns, num_topics, *asked)
    if given.columns.check and not plan.used[given.codes.index].any():
        raise InputError(f"No row with a text has a code in {given.columns.check!r}. Name another column.")
    return plan
