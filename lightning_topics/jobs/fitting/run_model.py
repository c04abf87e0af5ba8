"""A run's topic model: one that was just fitted, or a checkpoint that is loaded only to tag with."""

from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.jobs.reading.input import clean_texts
from lightning_topics.run.parts import Run, Tags, Topics

if TYPE_CHECKING:
    from lightning_topics.estimator import TopicModel
    from lightning_topics.models.tagging import Tagged
    from lightning_topics.text.corpus.splits import Rows

_EMBEDDED = 16_384  # rows at a time
# New subjects are sought among at most this many new texts, beside four times as many old ones.
_MOST_NEW, _FEWEST_OLD = 10_000, 4_000
_OLD_OF_EACH_TOPIC = 30  # at least, so that a small topic is not taken for new when it comes back


@dataclass
class FittedModel:
    model: "TopicModel"

    def save(self, path: Path) -> None:
        self.model.save(path)

    def load(self, run: Run, **own: Any) -> "TopicModel":
        return self.model


class StoredModel:
    def __init__(self, path: Path) -> None:
        # Read at once, so that a copy of this run never gets the model of a later one in its folder.
        self.path, self._content = path, path.read_bytes() if path.is_file() else None

    def save(self, path: Path) -> None:
        if self._content is not None:
            path.write_bytes(self._content)

    def load(
        self, run: Run, model: Any = None, tokenizer: Any = None, embeddings: Any = None
    ) -> "TopicModel":
        """`model` and `tokenizer` are the user's own, which no file can hold."""
        from lightning_topics.estimator import TopicModel

        loaded = TopicModel.load(
            self.path, model, tokenizer, embeddings if isinstance(embeddings, str) else None
        )
        scores, stored = loaded.model_.word_scores("relevance").numpy(), run.topics.word_scores
        if (
            loaded.vocabulary_ != run.words.vocabulary
            or scores.shape != stored.shape
            or not np.allclose(scores, stored, atol=1e-4)
        ):
            raise InputError(
                f"{self.path} is not the model of the run beside it. Restore it, or run `explore` again."
            )
        loaded.model_.schema = replace(loaded.model_.fitted_schema, passage_words=run.tags.passage_words)
        return loaded


def as_tags(model: "TopicModel", tagged: "Tagged", counted: np.ndarray) -> Tags:
    """What a run keeps. A text that is not `counted`, such as a placeholder, has no topic."""
    rows, passages = tagged.text_rows(), tagged.passages
    tags = Tags(
        tagged.shares.astype(np.float32),
        passages.assign(placed=passages["placed"] & counted[passages["document"]]),
        tagged.passage_shares.astype(np.float32),
        tagged.mentions & counted[:, None],
        model.model_.fitted_schema.passage_words,
        rows.counts,
        _vectors(model, rows),
        rows.vectors(),
    )
    parts = tagged.passage_rows._replace(numbers=tagged.passage_rows.numbers[tags.among_several])
    assert tags.vectors is not None
    vectors = _vectors(model, parts) if len(parts.numbers) else tags.vectors[:0].copy()
    return replace(
        tags, passage_counts=parts.matrix(), passage_vectors=vectors, passage_embeddings=parts.vectors()
    )


def _vectors(model: "TopicModel", rows: "Rows") -> np.ndarray:
    """In blocks, since the model makes them in float64."""
    vectors = np.zeros((0, 0), np.float32)
    for start in range(0, len(rows.numbers), _EMBEDDED):
        block = model.model_.embed(rows._replace(numbers=rows.numbers[start : start + _EMBEDDED])).numpy()
        vectors = vectors if start else np.empty((len(rows.numbers), block.shape[1]), np.float32)
        vectors[start : start + _EMBEDDED] = block
    return vectors


def new_subjects(model: "TopicModel", run: Run, texts: list[str], embeddings: Any) -> list[list[str]]:
    """The leading words of each subject that the texts have and the run lacks."""
    return _with_new_topics(model, run, texts, embeddings, train=False).top_words()[run.num_topics :]


def extended(
    model: "TopicModel", run: Run, texts: list[str], embeddings: Any, counted: np.ndarray
) -> tuple["TopicModel", Tags, Topics]:
    """The model with topics for the `counted` texts' new subjects, its tags of all texts, and all topics.

    The earlier topics keep their scores, and have none for the new words.
    """
    from lightning_topics.jobs.fitting.refits import coherence

    own = embeddings[counted] if isinstance(embeddings, np.ndarray) else embeddings
    grown = _with_new_topics(model, run, list(compress(texts, counted)), own, train=True)
    tags, old = as_tags(grown, grown.tag(texts, embeddings), counted), run.topics
    top = grown.model_.top_word_indices(10).numpy()[run.num_topics :]
    topics = replace(
        old,
        word_scores=grown.model_.word_scores("relevance").float().numpy(),
        topic_word=grown.topic_word_.astype(np.float32),
        npmi=np.append(old.npmi, coherence(top, tags.counts)) if len(top) else old.npmi,
        numbers=run.numbers + run.next_numbers(len(top)),
        # A subject is new because no topic is like it, so it joins no family.
        families=[*old.families, *(len(set(old.families)) + new for new in range(len(top)))],
        waves=run.topic_waves + [int(run.waves[-1]) + 1] * len(top),
    )
    return grown, tags, topics


def _with_new_topics(
    model: "TopicModel", run: Run, texts: list[str], embeddings: Any, train: bool
) -> "TopicModel":
    """From bounded samples, so that the cost follows the new rows."""
    rng, documents = np.random.default_rng(0), run.documents
    old = rng.permutation(np.flatnonzero(~documents["placeholder"]))
    new = np.sort(rng.permutation(len(texts))[: min(_MOST_NEW, len(old))])
    early = pd.Series(old).groupby(run.tags.shares.argmax(1)[old]).cumcount().to_numpy() < _OLD_OF_EACH_TOPIC
    old = np.sort(old[early | (np.arange(len(old)) < max(4 * len(new), _FEWEST_OLD))])
    if isinstance(embeddings, np.ndarray):
        if run.tags.embeddings is None:  # an older run did not keep them
            return model
        embeddings = np.concatenate([run.tags.embeddings[old], embeddings[new]])
    earlier = documents["text"].iloc[old].tolist()
    if run.tags.counts is not None:  # where a text is a list of tokens, only the user's table has them apart
        earlier = clean_texts(run.rows.table.iloc[old].rename(columns=str), run.columns.text)
    return model.extended(earlier, [texts[row] for row in new], embeddings, train)
