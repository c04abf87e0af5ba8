"""All that fitting produced. A report is rebuilt from this alone."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


@dataclass
class Columns:
    """The input's columns by their role, in the table's own spelling."""

    text: list[str]
    group: str | None = None
    time: str | None = None
    cluster: str | None = None
    check: str | None = None
    vectors: str | None = None
    references: dict[str, str] = field(default_factory=dict)  # covariate → the level it is compared with


def _empty(*columns: str) -> Callable[[], pd.DataFrame]:
    return lambda: pd.DataFrame(columns=list(columns))


@dataclass
class Run:
    """`asked` holds the user's settings as they were given. Every other field was derived from the input."""

    asked: dict[str, Any]
    source: str  # the input's file name, without its folder
    versions: dict[str, str]
    notes: list[str]
    columns: Columns
    passage_words: int  # 0 where texts are whole
    # A row for each of the input's: `duplicate`, `placeholder`, `known_words`, `placed` (it fits a topic),
    # and `group`, `date`, `cluster` and `code` where asked.
    documents: pd.DataFrame
    covariates: pd.DataFrame  # a row for each document: floats for numbers, and labels for categories
    passages: pd.DataFrame  # `document` (a position in `documents`), `text`, `known_words` and `placed`
    vocabulary: list[str]
    proportions: np.ndarray  # (passages, topics) shares
    word_scores: np.ndarray  # (topics, words) relevance
    npmi: np.ndarray  # (topics,)
    stability: pd.DataFrame  # `topic`, `refit`, `similarity`, `returned`, and `words` as lists
    comparison: pd.DataFrame  # `num_topics`, `topic`, `npmi`, `stability`, and `words` as lists
    themes: pd.DataFrame
    theme_error: float | None
    measured: bool = True  # False for format 1, whose shares are the encoder's nearly even proportions
    none_rule: str = ""  # how it was decided that a document fits no topic
    held_out: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row for each compared count
    topic_word: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))  # (topics, words) probabilities
    families: list[int] = field(default_factory=list)  # each topic's; a format-1 run has none
    entries: list[str] = field(default_factory=list)  # the codebook's names, for topics 0, 1, …
    keywords: pd.DataFrame = field(default_factory=_empty("topic", "keyword", "documents"))
    absent: list[int] = field(default_factory=list)  # entries that the texts do not discuss
    filters: dict[str, Any] = field(default_factory=dict)  # the word filters, with automatic values filled in
    dropped: pd.DataFrame = field(default_factory=_empty("filter", "word", "documents"))

    @property
    def num_topics(self) -> int:
        return len(self.word_scores)
