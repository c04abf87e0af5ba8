"""A run's passages, as the edits that shape its topics look at them."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lightning_topics.analysis.shaping.points import PassagePoints, Scales
from lightning_topics.analysis.shaping.rules import Rule
from lightning_topics.errors import InputError
from lightning_topics.run.parts import Run, Tags, passage_texts
from lightning_topics.run.steps import Place
from lightning_topics.text.regexes import UNSPACED_RUN
from lightning_topics.text.words.keywords import star_pattern


class RunPassages:
    """Each part is computed when it is first needed. No edit changes any."""

    def __init__(self, run: Run, used: np.ndarray) -> None:
        self.run, self.used, self.owners = run, used, run.tags.passages["document"].to_numpy()
        self._scores: dict[int, np.ndarray] = {}

    @cached_property
    def counted(self) -> np.ndarray:
        """The positions of those that count in the figures."""
        return np.flatnonzero(self.run.tags.counted(self.used))

    @cached_property
    def texts(self) -> pd.Series:
        return pd.Series(passage_texts(self.run.tags.passages, self.run.documents["text"]), dtype=object)

    @cached_property
    def counts(self) -> sp.csr_matrix:
        if self.run.tags.counts is None:
            raise InputError(
                "This run is in an older format, which kept no words of its texts, so topics cannot be split "
                "or added. Run `explore` on its input once more. Moves, merges and families still work."
            )
        return of_passages(self.run.tags, "counts")

    @cached_property
    def points(self) -> PassagePoints:
        return points_of(self.run.tags, self.scales)

    def scores(self, rule: Rule) -> np.ndarray:
        """Of all the passages. They are kept, since an undo applies all earlier rules again."""
        key = hash((*rule.support, *np.ravel(rule.weights).tolist(), rule.sharpness))
        if key not in self._scores:
            self._scores[key] = rule._replace(offsets=[0.0]).scores(self.points, self.points)
        return self._scores[key] + rule.offsets

    def at(self, place: Place) -> np.ndarray:
        """The position of a passage, or those of a text's passages that count."""
        if not 1 <= place.row <= len(self.used):
            raise InputError(f"There is no row {place.row}. The rows are 1 to {len(self.used):,}.")
        if not self.used[place.row - 1]:
            raise InputError(f"Row {place.row} is set aside, so it has no topic. documents.csv says why.")
        own = np.arange(*np.searchsorted(self.owners, [place.row - 1, place.row]))
        if not 0 <= place.passage <= len(own):
            raise InputError(f"Row {place.row} has no passage {place.passage}. It has {len(own)}.")
        own = own[place.passage - 1 : place.passage] if place.passage else own
        own = self.counted[slice(*np.searchsorted(self.counted, [own[0], own[-1] + 1]))]
        if not len(own):
            raise InputError(f"Passage {place} has no known word, so it has no topic.")
        return own

    def numbered(self, positions: np.ndarray) -> pd.DataFrame:
        """By position: each one's `row`, and its number there as `passage`."""
        owners = self.owners[positions]
        numbers = positions - np.searchsorted(self.owners, owners) + 1
        return pd.DataFrame({"row": owners + 1, "passage": numbers}, positions)

    def all_at(self, places: Iterable[Place]) -> np.ndarray:
        return np.unique(np.concatenate([np.zeros(0, int), *map(self.at, places)]))

    def holding(self, keyword: str) -> np.ndarray:
        """The positions of the counted passages that hold this word or phrase, in any case."""
        pattern = star_pattern(keyword).pattern
        search = re.compile(
            pattern if UNSPACED_RUN.search(keyword) else rf"(?<!\w){pattern}(?:e?s)?(?!\w)", re.I
        ).search
        return self.counted[[bool(search(text)) for text in self.texts.to_numpy()[self.counted]]]

    def word_use(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(topics, words) probabilities and relevance, from the (counted passages, topics) weights."""
        present = (self.counts[self.counted] > 0).astype(np.float32)
        overall, own = np.ravel(present.mean(0)) + 1e-12, (present.T @ weights).T + 1e-12
        overall, own = overall / overall.sum(), own / own.sum(1, keepdims=True)
        return own, own * np.log(own / overall)

    @cached_property
    def scales(self) -> Scales:
        first = self.run.waves[self.owners] == 0  # so that an update moves no earlier passage
        return Scales.of(
            self.counts[first], {name: own[first] for name, own in _vectors(self.run.tags).items()}
        )


def points_of(tags: Tags, scales: Scales) -> PassagePoints:
    return scales.points(of_passages(tags, "counts"), _vectors(tags))


def _vectors(tags: Tags) -> dict[str, np.ndarray]:
    return {
        name: of_passages(tags, name) for name in ("vectors", "embeddings") if getattr(tags, name) is not None
    }


def of_passages(tags: Tags, name: str, chosen: np.ndarray | slice = slice(None)) -> Any:
    """Their "counts", "vectors" or "embeddings". A text that is one passage stands for that passage."""
    whole, parts, several = getattr(tags, name), getattr(tags, f"passage_{name}"), tags.among_several
    owners = tags.passages["document"].to_numpy()
    if parts is None or not several.any():
        return None if whole is None else whole[owners[chosen]]
    both = sp.vstack([whole, parts], "csr") if sp.issparse(whole) else np.vstack([whole, parts])
    return both[np.where(several, whole.shape[0] + several.cumsum() - 1, owners)[chosen]]
