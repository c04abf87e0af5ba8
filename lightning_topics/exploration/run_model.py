"""A run's topic model: one that was just fitted, or a checkpoint that is loaded only to tag with."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lightning_topics.analysis.run import Run, Tags
from lightning_topics.errors import InputError


@dataclass
class FittedModel:
    model: Any

    def save(self, path: Path) -> None:
        self.model.save_checkpoint(path, weights_only=True)

    def load(self, run: Run, **own: Any) -> Any:
        vars(self.model.lightning_module)["_kept"] = self
        return self.model.lightning_module


class StoredModel:
    def __init__(self, path: Path) -> None:
        # Read at once, so that a copy of this run never gets the model of a later one in its folder.
        self.path, self._content = path, path.read_bytes() if path.is_file() else None

    def save(self, path: Path) -> None:
        if self._content is not None:
            path.write_bytes(self._content)

    def load(self, run: Run, model: Any = None, tokenizer: Any = None, embeddings: Any = None) -> Any:
        """`model` and `tokenizer` are the user's own, which no file can hold."""
        from lightning_topics.models.checkpoint import stored_class

        loaded = (model or stored_class(self.path)).load_from_checkpoint(self.path, tokenizer=tokenizer)
        scores, stored = loaded.word_scores("relevance").numpy(), run.topics.word_scores
        if (
            loaded.vocabulary != run.words.vocabulary
            or scores.shape != stored.shape
            or not np.allclose(scores, stored, atol=1e-4)
        ):
            raise InputError(
                f"{self.path} is not the model of the run beside it. Restore it, or run `explore` again."
            )
        loaded.schema = replace(loaded.schema, passage_words=run.tags.passage_words)
        vars(loaded)["_kept"] = self
        return loaded


class Extension(NamedTuple):
    model: FittedModel | StoredModel
    tags: Tags  # of the new texts
    known_words: np.ndarray
    placed: np.ndarray
    vocabulary: list[str]
    word_scores: np.ndarray
    topic_word: np.ndarray
    npmi: np.ndarray


def tag_texts(model: Any, texts: list[str], embeddings: Any) -> tuple[Tags, np.ndarray, np.ndarray]:
    """The texts' tags, and for each its number of known words and whether it fits a topic."""
    from lightning_topics.text.passages import document_proportions

    passages = model.schema.passages(texts)
    owners, pieces = passages["document"].to_numpy(), passages.pop("text")
    counts = model.count(pieces.tolist())
    known = np.ravel(counts.sum(1)).astype(np.int64)
    shares, placed = model.measure(pieces.tolist() if model.vector_source else counts, embeddings)
    ends = pieces.map(len).groupby(owners).cumsum()
    passages = passages.assign(
        start=ends - pieces.map(len), end=ends, known_words=known, placed=placed.numpy()
    )
    tags = Tags(document_proportions(owners, known, shares.numpy()), passages, shares.numpy())
    return tags, np.bincount(owners, known).astype(np.int64), np.bincount(owners, placed) > 0


def new_subjects(model: Any, run: Run, texts: list[str], embeddings: Any) -> list[list[str]]:
    return []


def extended(model: Any, run: Run, texts: list[str], embeddings: Any, documents: Any) -> Extension:
    topics = run.topics
    return Extension(
        model._kept,
        *tag_texts(model, texts, embeddings),
        run.words.vocabulary,
        topics.word_scores,
        topics.topic_word,
        topics.npmi,
    )
