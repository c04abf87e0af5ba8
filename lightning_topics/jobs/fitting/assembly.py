"""From fitted topics to a whole `Run`: its families, names and themes."""

import platform
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pandas as pd

from lightning_topics import __version__
from lightning_topics.analysis.names.labels import label_run
from lightning_topics.analysis.stats.trends import shares_over_time
from lightning_topics.analysis.tone.sides import passage_sides
from lightning_topics.hierarchy.families import close_families
from lightning_topics.jobs.fitting import themes
from lightning_topics.jobs.fitting.topics import Fitted
from lightning_topics.jobs.progress import Say, tell
from lightning_topics.jobs.reading.input import Input, asked_of
from lightning_topics.notes import Note
from lightning_topics.run.parts import InputRows, Origin, Run, Themes, passage_texts
from lightning_topics.run.plan import Plan
from lightning_topics.run.settings import Settings, without_paths

_LIBRARIES = ("torch", "lightning", "numpy", "pandas", "scipy")


def assembled(given: Input, settings: Settings, fit: Fitted, plan: Plan, say: Say) -> Run:
    shares = fit.tags.shares[plan.used]
    tree, said = fit_themes(shares, plan, settings.seed, say)
    tell(say, said)
    families = close_families(fit.topics.topic_word, shares.mean(0), settings.seed)
    topics = replace(fit.topics, families=families)
    versions = {"lightning-topics": __version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in _LIBRARIES}
    asked = without_paths(asked_of(given, settings))
    origin = Origin(asked, given.source, versions, given.notes + fit.notes + said)
    rows = InputRows(fit.documents, given.covariates, given.table)
    return Run(origin, given.columns, rows, fit.tags, fit.words, topics, fit.refits, tree, fit.codebook)


def labelled(run: Run, plan: Plan) -> Run:
    """With an automatic name for each topic that has none yet. The tones come first, if there are any."""
    topics, tags = run.topics, run.tags
    if len(topics.labels) == run.num_topics:
        return run
    placed = tags.counted(plan.used) & tags.passages["placed"].to_numpy()
    texts, shares = passage_texts(tags.passages[placed], run.documents["text"]), tags.passage_shares[placed]
    sides = passage_sides(run.tones.passages[placed]) if run.has_tone else None
    labels = label_run(texts, shares, topics.word_scores, run.words.vocabulary, topics.labels, sides)
    return replace(run, topics=replace(topics, labels=labels))


def fit_themes(shares: np.ndarray, plan: Plan, seed: int, say: Say) -> tuple[Themes, list[Note]]:
    """From the shares of the documents that count. The notes say why there are none."""
    if plan.groups is None or plan.bins is None:
        return Themes(), []
    tensor, labels = themes.emphasis_tensor(
        shares_over_time(pd.DataFrame(shares), plan.bins, plan.groups, weights=plan.weights)
    )
    if not themes.has_enough(tensor):
        fact = f"Patterns are left out. They need {themes.ENOUGH}, and topics that differ among those."
        return Themes(), [Note(fact, kind="detail")]
    say("Finding themes")
    return Themes(*themes.fit_themes(tensor, labels, seed)), []
