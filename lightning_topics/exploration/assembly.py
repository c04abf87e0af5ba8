"""From the input to a `Run`: check the comparisons, fit the topics, then group and name them."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics import __version__
from lightning_topics.analysis.plan import Plan, plan_analysis
from lightning_topics.analysis.run import Origin, Rows, Run, Themes
from lightning_topics.analysis.trends import shares_over_time
from lightning_topics.errors import InputError
from lightning_topics.exploration import themes
from lightning_topics.exploration.fitting import fit_topics
from lightning_topics.exploration.progress import Say
from lightning_topics.exploration.reading import Input
from lightning_topics.exploration.settings import Settings
from lightning_topics.hierarchy.families import topic_families
from lightning_topics.text.vocabulary import Tokenize

_LIBRARIES = ("torch", "lightning", "numpy", "pandas", "scipy")


def fit_run(
    given: Input, settings: Settings, say: Say, model: Any = None, tokenizer: Tokenize | None = None
) -> tuple[Run, Any]:
    """The run, and its topic model. The last two arguments are those of `explore`."""

    def check(documents: pd.DataFrame, num_topics: int) -> list[str]:
        return given.notes + _plan(documents, given, settings, num_topics).notes

    fit = fit_topics(given, settings, say, check, model, tokenizer)
    plan = _plan(fit.documents, given, settings, len(fit.topics.word_scores))
    shares = fit.tags.shares[plan.used]
    tree, said = fit_themes(shares, plan, settings.seed, say)
    fit.topics.families = (
        topic_families(fit.topics.topic_word, shares.mean(0), seed=settings.seed).argmax(1).tolist()
    )
    for note in said:
        say(f"  {note}")
    asked = settings.as_dict() | (
        {"codebook": given.codebook} if isinstance(settings.codebook, Mapping) else {}
    )
    versions = {"lightning-topics": __version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in _LIBRARIES}
    origin = Origin(asked, given.source, versions, given.notes + fit.notes + said)
    rows = Rows(fit.documents, given.covariates, given.table)
    run = Run(origin, given.columns, rows, fit.tags, fit.words, fit.topics, fit.refits, tree, fit.codebook)
    return run, fit.model


def fit_themes(shares: np.ndarray, plan: Plan, seed: int, say: Say) -> tuple[Themes, list[str]]:
    """From the shares of the documents that count. The notes say why there are none."""
    if plan.groups is None or plan.bins is None:
        return Themes(), []
    tensor, labels = themes.emphasis_tensor(shares_over_time(pd.DataFrame(shares), plan.bins, plan.groups))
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
