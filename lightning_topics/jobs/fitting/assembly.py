"""From the input to a `Run`: check the comparisons, fit the topics, then group and name them."""

import platform
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics import __version__
from lightning_topics.analysis.categories.codes import code_table
from lightning_topics.analysis.names.labels import Labels, label_run
from lightning_topics.analysis.stats.trends import shares_over_time
from lightning_topics.errors import InputError
from lightning_topics.hierarchy.families import topic_families
from lightning_topics.jobs.fitting import themes
from lightning_topics.jobs.fitting.topics import fit_topics
from lightning_topics.jobs.progress import Say
from lightning_topics.jobs.reading.input import Input, asked_of
from lightning_topics.run.coded import with_coder
from lightning_topics.run.exploration import Exploration
from lightning_topics.run.parts import Origin, Rows, Run, Themes
from lightning_topics.run.plan import Plan, plan_analysis
from lightning_topics.run.settings import Settings, without_paths
from lightning_topics.text.words.vocabulary import Tokenize

_LIBRARIES = ("torch", "lightning", "numpy", "pandas", "scipy")


def fit_run(
    given: Input, settings: Settings, say: Say, model: Any = None, tokenizer: Tokenize | None = None
) -> tuple[Run, Any]:
    """The run, and its topic model. The last two arguments are those of `explore`."""

    def check(documents: pd.DataFrame, num_topics: int) -> list[str]:
        return given.notes + _plan(documents, given, settings, num_topics).notes

    if "code" in given.documents:
        code_table(given.documents["code"])  # it refuses too many categories
    fit = fit_topics(given, settings, say, check, model, tokenizer)
    plan = _plan(fit.documents, given, settings, len(fit.topics.word_scores))
    shares = fit.tags.shares[plan.used]
    tree, said = fit_themes(shares, plan, settings.seed, say)
    fit.topics.families = (
        topic_families(fit.topics.topic_word, shares.mean(0), seed=settings.seed).argmax(1).tolist()
    )
    for note in said:
        say(f"  {note}")
    versions = {"lightning-topics": __version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in _LIBRARIES}
    origin = Origin(
        without_paths(asked_of(given, settings)), given.source, versions, given.notes + fit.notes + said
    )
    rows = Rows(fit.documents, given.covariates, given.table)
    run = Run(origin, given.columns, rows, fit.tags, fit.words, fit.topics, fit.refits, tree, fit.codebook)
    name_topics(run)
    return with_coder(run) if "code" in run.documents else run, fit.model


def name_topics(run: Run) -> None:
    """Give an automatic name to each topic and family that has none yet."""
    found, topics = Exploration(run), run.topics
    topics.labels, topics.family_labels = label_run(
        found.passages["text"].tolist(),
        found.passage_shares,
        topics.word_scores,
        topics.families,
        run.words.vocabulary,
        Labels(topics.labels, topics.family_labels),
    )


def fit_themes(shares: np.ndarray, plan: Plan, seed: int, say: Say) -> tuple[Themes, list[str]]:
    """From the shares of the documents that count. The notes say why there are none."""
    if plan.groups is None or plan.bins is None:
        return Themes(), []
    tensor, labels = themes.emphasis_tensor(
        shares_over_time(pd.DataFrame(shares), plan.bins, plan.groups, weights=plan.weights)
    )
    if (tensor > 0).any(2).sum() < 2:
        note = "Themes are left out: too few documents have both a group and a date, or they are all alike."
        return Themes(), [note]
    say("Finding themes")
    return Themes(*themes.fit_themes(tensor, labels, seed)), []


def _plan(documents: pd.DataFrame, given: Input, settings: Settings, num_topics: int) -> Plan:
    asked = settings.bin_size, settings.within_periods
    plan = plan_analysis(documents, given.covariates, given.columns, num_topics, *asked)
    if given.columns.check and documents["code"][plan.used].isna().all():
        raise InputError(f"No row with a text has a code in {given.columns.check!r}. Name another column.")
    return plan
