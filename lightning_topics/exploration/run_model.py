"""A run's topic model: one that was just fitted, or a checkpoint that is loaded only to tag with."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lightning_topics.analysis.run import Run
from lightning_topics.errors import InputError


@dataclass
class FittedModel:
    model: Any

    def save(self, path: Path) -> None:
        self.model.save_checkpoint(path, weights_only=True)

    def load(self, run: Run, **own: Any) -> Any:
        return self.model.lightning_module


class StoredModel:
    def __init__(self, path: Path) -> None:
        # Read at once, so that a copy of this run never gets the model of a later one in its folder.
        self.path, self._content = path, path.read_bytes() if path.is_file() else None

    def save(self, path: Path) -> None:
        if self._content is not None:
            path.write_bytes(self._content)

    def load(self, run: Run, model: Any = None, tokenizer: Any = None) -> Any:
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
        return loaded
