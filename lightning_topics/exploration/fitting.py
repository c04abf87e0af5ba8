"""All the training of an exploration: the topics, their refits, other topic counts and the themes."""

import platform
import warnings
from collections.abc import Callable
from importlib.metadata import version

import numpy as np
import pandas as pd
import scipy.sparse as sp
from lightning.pytorch import Trainer

from lightning_topics import __version__
from lightning_topics.analysis.plan import Plan, plan_analysis
from lightning_topics.analysis.run import Run
from lightning_topics.analysis.stability import resampled, stability_table
from lightning_topics.analysis.trends import shares_over_time
from lightning_topics.callbacks.function_words import FunctionWordWarning
from lightning_topics.data.bag_of_words import BagOfWordsDataModule
from lightning_topics.exploration import themes
from lightning_topics.exploration.study import Study
from lightning_topics.functional.coherence import npmi_of_counts
from lightning_topics.models.contrastive_ntm import ContrastiveNTM
from lightning_topics.text.passages import document_proportions
from lightning_topics.text.stop_words import function_word_advice
from lightning_topics.text.vocabulary import count_words
from lightning_topics.training import fit_quietly

Say = Callable[[str], object]

_LIBRARIES = ("torch", "lightning", "statsmodels", "numpy", "pandas", "scipy")
_COMPARISON = ["num_topics", "topic", "npmi", "stability", "words"]
_COMPARISON_REFITS = 2
_SCORED_DOCUMENTS = 50_000


def fit_run(study: Study, source: str, say: Say) -> tuple[Run, Trainer]:
    """The run, and the Trainer that holds its topic model."""
    settings, vocabulary, owners = (
        study.settings,
        study.data.vocabulary,
        study.passages["document"].to_numpy(),
    )
    counts = _all_counts(study)
    known_words = np.ravel(counts.sum(1)).astype(np.int64)
    documents = study.documents.assign(known_words=np.bincount(owners, known_words).astype(np.int64))
    plan = plan_analysis(documents, study.covariates, settings)
    split = f", split into {len(owners):,} passages" if settings.passage_words else ""
    say(f"Read {len(documents):,} rows{split}. The vocabulary has {len(vocabulary):,} words.")
    for note in study.notes + plan.notes:
        say(f"  {note}")

    assert settings.num_topics is not None
    say(f"Fitting {settings.num_topics} topics")
    model = ContrastiveNTM(settings.num_topics, seed=settings.seed)
    trainer = _fit(model, study)
    advice = function_word_advice(np.ravel(model.top_words(10)).tolist(), settings.language)
    cautions = [f"Warning: {advice}"] if advice else []
    for caution in cautions:
        say(f"  {caution}")
    proportions = model.transform(counts).numpy()
    stability = _stability(model, study, settings.refits, say)
    comparison = _comparison(model, stability, study, say)
    tree, error, said = _themes(
        document_proportions(owners, known_words, proportions), plan, settings.seed, say
    )
    run = Run(
        settings=settings,
        source=source,
        versions={"lightning-topics": __version__, "Python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        notes=cautions + study.notes + said,
        vocabulary=vocabulary,
        theme_error=error,
        documents=documents,
        covariates=study.covariates,
        passages=study.passages.assign(known_words=known_words),
        stability=stability,
        themes=tree,
        comparison=comparison,
        proportions=proportions,
        word_scores=_scores(model),
        npmi=_coherence(model, study),
    )
    return run, trainer


def _fit(model: ContrastiveNTM, study: Study) -> Trainer:
    with warnings.catch_warnings(action="ignore", category=FunctionWordWarning):  # it goes in the notes
        return fit_quietly(model, study.data)


def _all_counts(study: Study) -> sp.csr_matrix:
    """Of every passage: dropped duplicates are not fitted, but they keep their rows."""
    fitted, data = study.fitted, study.data
    dropped = count_words(study.passages["text"][~fitted], data.tokenizer, data.vocabulary)
    places = np.concatenate([np.flatnonzero(fitted), np.flatnonzero(~fitted)])
    return sp.vstack([data.counts(), dropped], format="csr")[np.argsort(places)]


def _scores(model: ContrastiveNTM) -> np.ndarray:
    return model.word_scores("relevance").cpu().numpy()


def _stability(model: ContrastiveNTM, study: Study, refits: int, say: Say) -> pd.DataFrame:
    rows = study.data.training_rows()
    owners = study.passages["document"].to_numpy()[study.fitted][rows.numbers]
    if len(np.unique(owners)) < 5:  # four fifths of so few documents is all of them, so passages are drawn
        owners = rows.numbers
    scores = []
    for number in range(1, refits + 1):
        say(f"Testing the stability of {model.num_topics} topics: refit {number} of {refits}")
        seed = study.settings.seed + number
        refit = ContrastiveNTM(model.num_topics, seed=seed)
        fit_quietly(
            refit, BagOfWordsDataModule(rows.counts[rows.numbers[resampled(owners, seed)]], model.vocabulary)
        )
        scores.append(_scores(refit))
    return stability_table(_scores(model), scores, model.vocabulary)


def _coherence(model: ContrastiveNTM, study: Study) -> np.ndarray:
    rows = study.data.training_rows().sample(_SCORED_DOCUMENTS, np.random.default_rng(0))
    return npmi_of_counts(model.top_word_indices(10), rows.matrix()).numpy()


def _comparison(model: ContrastiveNTM, stability: pd.DataFrame, study: Study, say: Say) -> pd.DataFrame:
    """A row for each topic of each count, the report's own included. All get the same first refits."""
    settings, tables = study.settings, []
    refits = min(settings.refits, _COMPARISON_REFITS)
    for count in sorted({*settings.compare_topics, model.num_topics}) if settings.compare_topics else ():
        other, returns = model, stability[stability["refit"] <= refits]
        if count != model.num_topics:
            say(f"Fitting {count} topics, to compare")
            other = ContrastiveNTM(count, seed=settings.seed)
            _fit(other, study)
            returns = _stability(other, study, refits, say)
        stable = returns.groupby("topic")["returned"].mean().reindex(range(count)).to_numpy(float)
        values = (
            count,
            range(count),
            _coherence(other, study),
            stable,
            list(map(" ".join, other.top_words(10))),
        )
        tables.append(pd.DataFrame(dict(zip(_COMPARISON, values, strict=True))))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_COMPARISON)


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
        say(f"  {note}")
        return nothing, None, [note]
    say("Finding themes")
    return *themes.fit_themes(tensor, labels, seed), []
