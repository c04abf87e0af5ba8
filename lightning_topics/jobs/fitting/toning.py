"""The tone of a run's passages and of new ones: from a pretrained model, or learned from the outcome."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lightning_topics.analysis.tone.learned import FOLDS, LearnedTone, folds_of
from lightning_topics.analysis.tone.sides import agreement, plain_tones, text_tones
from lightning_topics.errors import InputError
from lightning_topics.jobs.progress import Say, tell
from lightning_topics.notes import Note
from lightning_topics.run.parts import Run, Tags, Tones, passage_texts
from lightning_topics.run.passages import of_passages
from lightning_topics.run.settings import Settings
from lightning_topics.text.repeats import duplicate_keys

if TYPE_CHECKING:
    from lightning_topics.text.embeddings.sentiment import SentimentModel

# In standard errors. Fits that score each other's rows agree by chance √2 times as far as usual.
_BEYOND_CHANCE = 3.5
_REVERSED = 2.5  # by so many, praise must go with a lower outcome before that is taken to be better
_WEAK = 0.35  # a correlation


def sentiment_model(settings: Settings, languages: Sequence[str]) -> "SentimentModel | None":
    """The one that was asked for. It is loaded before the topics are fitted, since it may be refused."""
    if not (settings.tone or settings.tone_model):
        return None
    from lightning_topics.text.embeddings.sentiment import ENGLISH, SentimentModel

    if not settings.tone_model and languages and languages[0] != "en":
        raise InputError(
            f"`tone` reads English, and these texts are mostly in {languages[0]!r}. Name a sentiment model "
            "for that language as tone_model. Or leave `tone` out and give an outcome_column, from which "
            "tone is learned in any language."
        )
    return SentimentModel.checked(settings.tone_model or ENGLISH)


def with_tones(run: Run, used: np.ndarray, model: "SentimentModel | None", say: Say) -> Run:
    """A run that asked for neither a model nor an outcome stays as it is."""
    if not (model or run.columns.outcome):
        return run
    tags, texts, notes = run.tags, run.documents["text"], list[Note]()
    outcomes = np.where(used, run.documents.get("outcome", np.nan), np.nan)
    say("Reading the tone" if model else "Learning the tone from the outcome")
    if model:
        tones = Tones(model=model.to_dict(), passages=_pretrained(model, tags, texts))
        better = _better(tones.passages, tags, outcomes)
    else:
        plain = plain_tones(passage_texts(tags.passages, texts))
        better = _better(plain, tags, outcomes)
        tones, notes = _learned(run, better * outcomes, plain)
    if better < 0:
        fact = (
            f"A lower {run.columns.outcome!r} is read as the better one, since it goes with words of praise."
        )
        notes.append(Note(fact))
    tell(say, notes)
    origin = replace(run.origin, notes=run.origin.notes + notes)
    return replace(run, tones=replace(tones, better=better), origin=origin)


class NewTones:
    """Scores rows that are tagged later. A text of the run's gets the tone it had, but no text is kept."""

    def __init__(self, run: Run) -> None:
        stored = run.tones
        self.model, self.vocabulary, self.learned = stored.model, stored.vocabulary, stored.learned
        # Elsewhere a text's fold follows from its words alone.
        by_person = slice(None if run.columns.cluster and stored.learned else 0)
        folds = pd.Series(stored.folds[by_person], _digests(run.documents["text"].iloc[by_person]))
        self.folds = folds[~folds.index.duplicated(keep="last")]

    def __call__(self, tags: Tags, texts: pd.Series) -> Tones:
        """Only `passages` and `folds` are filled."""
        if self.model:
            from lightning_topics.text.embeddings.sentiment import SentimentModel

            return Tones(passages=_pretrained(SentimentModel(**self.model), tags, texts))
        folds, earlier = (
            folds_of(duplicate_keys(texts.tolist())),
            self.folds.index.get_indexer(_digests(texts)),
        )
        folds[earlier >= 0] = self.folds.to_numpy()[earlier[earlier >= 0]]
        passages, vectors, owners = _parts(tags, texts)
        scored = LearnedTone(self.vocabulary, **self.learned)(passages, vectors, folds[owners])
        return Tones(passages=scored, folds=folds)


def joined_tones(run: Run, tags: Tags, texts: pd.Series) -> Tones:
    """The run's, and then those of new rows. Nothing is learned anew, so earlier figures stand."""
    if not run.has_tone:
        return run.tones
    old, new = run.tones, NewTones(run)(tags, texts)
    return replace(old, passages=np.append(old.passages, new.passages), folds=np.append(old.folds, new.folds))


def _digests(texts: pd.Series) -> np.ndarray:
    """The same in every process, unlike `hash`."""
    return pd.util.hash_array(texts.to_numpy(object))


def _better(tones: np.ndarray, tags: Tags, outcomes: np.ndarray) -> int:
    return -1 if agreement(text_tones(tones, tags.passages), outcomes)[1] < -_REVERSED else 1


def _pretrained(model: "SentimentModel", tags: Tags, texts: pd.Series) -> np.ndarray:
    import torch

    from lightning_topics.text.embeddings.vectors import embed

    passages = passage_texts(tags.passages, texts)
    return np.array(embed(lambda: [passages], len(passages), model, torch.device("cpu"))[:, 0], np.float32)


def _learned(run: Run, ratings: np.ndarray, plain: np.ndarray) -> tuple[Tones, list[Note]]:
    texts, name = run.documents["text"], run.columns.outcome
    keys, people = pd.Series(duplicate_keys(texts.tolist()), dtype=object), run.documents.get("cluster")
    # One person's answers often share one rating, so they share a fold, where there are people enough.
    if people is not None and people.value_counts(normalize=True).max() < 1 / (2 * FOLDS):
        keys = people.fillna(keys)
    folds, (passages, vectors, owners) = folds_of(keys), _parts(run.tags, texts)
    learned = LearnedTone.fit(passages, vectors, owners, ratings, folds, plain)
    tones, notes = learned(passages, vectors, folds[owners]), []
    correlation, errors = agreement(text_tones(tones, run.tags.passages), ratings)
    advice = "--tone takes the tone from a pretrained model instead."
    if errors < _BEYOND_CHANCE:
        learned.weights[:], tones[:] = 0, 0
        fact = (
            f"The words of the {np.count_nonzero(~np.isnan(ratings)):,} rated texts do not predict {name!r} "
            "beyond chance, so no tone was learned from it, and every passage counts as neutral."
        )
        notes.append(Note(fact, advice, "warning"))
    elif correlation < _WEAK:
        fact = (
            f"Tone was learned from {name!r}, which the words predict only weakly (a correlation of "
            f"{correlation:.2f}), so many passages will be on the wrong side."
        )
        notes.append(Note(fact, advice, "warning"))
    arrays = {"rarity": learned.rarity, "weights": learned.weights}
    return Tones(passages=tones, folds=folds, vocabulary=learned.vocabulary, learned=arrays), notes


def _parts(tags: Tags, texts: pd.Series) -> tuple[list[str], np.ndarray | None, np.ndarray]:
    """The passages' texts, any vectors of an encoder's, and their documents."""
    return (
        passage_texts(tags.passages, texts),
        of_passages(tags, "embeddings"),
        tags.passages["document"].to_numpy(),
    )
