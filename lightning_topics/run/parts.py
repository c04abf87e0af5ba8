"""All that a run holds, in a few parts. Its tables and its report are rebuilt from this alone.

run.zip stores each field under the names of its part and of itself. A field that a stored run lacks takes its
default, so a new field needs one; any other change needs a migration in `storage/run_formats.py`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lightning_topics.notes import Note
from lightning_topics.storage.old_ways import Ways, ways_of
from lightning_topics.text.words.top_words import leading_words


def _empty(*columns: str) -> Callable[[], pd.DataFrame]:
    return lambda: pd.DataFrame(columns=list(columns))


@dataclass
class Origin:
    """How the run came about."""

    asked: dict[str, Any]  # the user's settings, as they were given, but for the folders of files
    source: str  # the input's file name, without its folder
    versions: dict[str, str]
    notes: list[Note]
    updates: list[str] = field(default_factory=list)  # as `source`, for each update
    first_format: int = 4  # that it was stored in, or 3 for any earlier one
    intervals: str = ""  # names the methods of an older format
    plain_changes: bool = False  # format 3 tested the plain difference from all earlier rows


@dataclass
class Columns:
    """The input's columns by their role, in the table's own spelling."""

    text: list[str]
    group: str | None = None
    time: str | None = None
    cluster: str | None = None
    weight: str | None = None
    check: str | None = None
    guess: str | None = None
    id: str | None = None  # only where the user named it
    outcome: str | None = None
    scale: dict[str, float] = field(default_factory=dict)  # the number of each of the outcome's labels
    vectors: str | None = None
    found_cluster: bool = False  # it holds people, and a row that names no one counts as a person
    # For each column that is compared, the order that it declares, if any. Before format 4 none had an order.
    orders: dict[str, list[str]] = field(default_factory=dict)
    references: dict[str, str] = field(default_factory=dict)  # covariate → the level it is compared with


@dataclass
class InputRows:
    """Each table has a row for each of the input's, in its order.

    Attributes:
        documents: `text`, `duplicate`, `placeholder`, `known_words` and `placed` (it fits a topic);
            `no_answer`, a kind of placeholder, in a run that looked for those; `group`, `date`, `cluster`,
            `weight`, `outcome` and `guess` where asked; and `wave` after an update.
        covariates: floats for numbers, and labels for categories.
        table: the user's own, with its index and types.
    """

    documents: pd.DataFrame
    covariates: pd.DataFrame
    table: pd.DataFrame


@dataclass
class Tags:
    """What the model made of each text."""

    shares: np.ndarray  # (documents, topics)
    # `document` (a position among the documents), `start` and `end` in its text, `known_words` and `placed`.
    # Every document has at least one, and they are in order.
    passages: pd.DataFrame
    passage_shares: np.ndarray  # (passages, topics)
    mentions: np.ndarray  # (documents, topics) whether a text raises a topic
    passage_words: int = 0  # the passages' length, where texts were cut by length
    # Formats 1 and 2 kept none of the rest.
    counts: sp.csr_matrix | None = None  # (documents, words)
    vectors: np.ndarray | None = None  # (documents, width) of the trained encoder
    embeddings: np.ndarray | None = None  # (documents, width) of a pretrained encoder, or the user's own
    # The same three, for the passages of the texts that have several.
    passage_counts: sp.csr_matrix | None = None
    passage_vectors: np.ndarray | None = None
    passage_embeddings: np.ndarray | None = None

    @property
    def placed(self) -> np.ndarray:
        """(documents,) whether any of its passages fits a topic."""
        return np.bincount(self.passages["document"], self.passages["placed"]) > 0

    @property
    def known_words(self) -> np.ndarray:
        """(documents,)."""
        return np.bincount(self.passages["document"], self.passages["known_words"]).astype(np.int64)

    def counted(self, used: np.ndarray) -> np.ndarray:
        """(passages,) those of the `used` documents that have a known word or a topic."""
        passages = self.passages
        return used[passages["document"]] & ((passages["known_words"] > 0) | passages["placed"]).to_numpy()

    @property
    def among_several(self) -> np.ndarray:
        """(passages,) whether its text has others."""
        return (np.bincount(owners := self.passages["document"]) > 1)[owners]


@dataclass
class Words:
    vocabulary: list[str]
    filters: dict[str, Any] = field(default_factory=dict)  # with automatic values filled in
    dropped: pd.DataFrame = field(default_factory=_empty("filter", "word", "documents"))
    boilerplate: pd.DataFrame = field(default_factory=_empty("sentence", "documents"))

    @property
    def rules(self) -> int:
        """The version of the text rules, for non-answers and top words. Runs before 4 did not record it."""
        return self.filters.get("rules", 3)

    def leading(self, scores: np.ndarray, n: int = 10) -> list[str]:
        """The best words of a topic with these (words,) scores."""
        return leading_words(scores, self.vocabulary, n, self.rules)


@dataclass
class Topics:
    word_scores: np.ndarray  # (topics, words) relevance
    npmi: np.ndarray  # (topics,)
    topic_word: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))  # (topics, words) probabilities
    families: list[int] = field(default_factory=list)  # each topic's; a format-1 run has none
    # Automatic names, made once so that they never change.
    labels: list[str] = field(default_factory=list)
    family_labels: list[str] = field(default_factory=list)  # of formats 2 and 3 alone
    waves: list[int] = field(default_factory=list)  # after an update, the one that brought each topic, or 0
    # After an update, each topic's number. Those of its new topics follow any that a person made.
    numbers: list[int] = field(default_factory=list)
    measured: bool = True  # False for format 1, whose shares are the encoder's nearly even proportions
    none_rule: str = ""  # how it was decided that a document fits no topic
    own_model: str = ""  # the name of its class, where the user gave the model
    by_clause: bool = False  # whether each clause got a topic of its own


@dataclass
class Refits:
    """What further fits showed. A `words` column holds lists."""

    stability: pd.DataFrame = field(
        default_factory=_empty("topic", "refit", "similarity", "returned", "words")
    )
    comparison: pd.DataFrame = field(
        default_factory=_empty("num_topics", "topic", "npmi", "stability", "words")
    )
    held_out: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row for each compared count
    one_encoder: bool = False  # whether the refits of `stability` shared one that the first of them trained


@dataclass
class Themes:
    """The Neural NCPD of group × period × topic."""

    weights: pd.DataFrame = field(default_factory=_empty("theme", "subtheme", "mode", "label", "weight"))
    error: float | None = None


@dataclass
class Entries:
    """The codebook."""

    names: list[str] = field(default_factory=list)  # of topics 0, 1, …
    keywords: pd.DataFrame = field(default_factory=_empty("topic", "keyword", "documents"))
    absent: list[int] = field(default_factory=list)  # entries that the texts do not discuss


ENTERED = {
    "document": int,  # the row's position
    "start": int,  # of a marked passage in its text, or −1 for the whole text
    "end": int,
    "code": object,  # the cell as it was typed
    "person": object,  # "" where nobody was named
    "settles": bool,  # whether it overrules the other people's
    "coded_in": object,  # the sheet's name, or "" for the check column
    "folder": object,  # a checksum that tells two sheets of one name apart
    "after": int,  # how many rows had been drawn when the row was first coded
}


@dataclass
class Codes:
    """What people did, and then what followed from that when the model last learned."""

    BY_PEOPLE: ClassVar = ("entered", "drawn", "chosen", "first", "categories", "revision")

    entered: pd.DataFrame = field(default_factory=lambda: _empty(*ENTERED)().astype(ENTERED))
    drawn: list[int] = field(default_factory=list)  # the positions that `sample` drew, in its order
    chosen: list[int] = field(default_factory=list)  # those that it chose to teach the model
    first: list[int] = field(default_factory=list)  # those of a wave's first codes, where it did neither
    categories: list[str] = field(default_factory=list)  # those that were listed, and may have no code yet
    revision: int = 0  # counts the changes of `entered`

    method: int = 4  # the format whose features and intervals the model has
    learned: int = 0  # the revision that the rest follows from
    # By position, for each coded row: the `code` that stands, and whether it is `sampled` at random.
    given: pd.DataFrame = field(default_factory=_empty("code", "coded_in", "after", "sampled"))
    # The other tables have a row for each document.
    coder: dict[str, np.ndarray] = field(default_factory=dict)  # empty until there are codes
    # A column a category. Neither saw its row's own code.
    probabilities: pd.DataFrame = field(default_factory=pd.DataFrame)
    tags: pd.DataFrame = field(default_factory=pd.DataFrame)
    answers: pd.DataFrame = field(default_factory=pd.DataFrame)  # `category` and `confidence`


@dataclass
class Shaping:
    """What was learned from each split and added topic in the edits, by that step's line."""

    lessons: dict[str, Any] = field(default_factory=dict)


@dataclass
class Tones:
    """How far each passage praises or complains, and what scores new ones."""

    passages: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))  # from −1 to 1
    better: int = 1  # −1 where a lower outcome is the better one
    model: dict[str, Any] = field(default_factory=dict)  # a pretrained one
    # Or else a `LearnedTone`, and for each document the fold whose fit did not see its outcome.
    vocabulary: list[str] = field(default_factory=list)
    learned: dict[str, np.ndarray] = field(default_factory=dict)
    folds: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int8))


@dataclass
class Run:
    origin: Origin
    columns: Columns
    rows: InputRows
    tags: Tags
    words: Words
    topics: Topics
    refits: Refits = field(default_factory=Refits)
    themes: Themes = field(default_factory=Themes)
    codebook: Entries = field(default_factory=Entries)
    codes: Codes = field(default_factory=Codes)
    tones: Tones = field(default_factory=Tones)
    shaping: Shaping = field(default_factory=Shaping)

    @property
    def asked(self) -> dict[str, Any]:
        return self.origin.asked

    @property
    def ways(self) -> Ways:
        return ways_of(self.origin.first_format)

    @property
    def documents(self) -> pd.DataFrame:
        return self.rows.documents

    @property
    def languages(self) -> list[str]:
        """Those whose stop words were dropped, whether they were named or found."""
        return self.words.filters.get("languages", self.asked["language"])

    @property
    def num_topics(self) -> int:
        return len(self.topics.word_scores)

    @property
    def numbers(self) -> list[int]:
        """Of the model's topics."""
        return self.topics.numbers or list(range(self.num_topics))

    def next_numbers(self, count: int) -> list[int]:
        """For the topics of an update. They follow any that a person made."""
        free = max([*self.numbers, *(one for own in self.shaping.lessons.values() for one in own["new"])]) + 1
        return list(range(free, free + count))

    @property
    def waves(self) -> np.ndarray:
        """(documents,) the update that brought each, or 0."""
        return np.asarray(self.documents.get("wave", np.zeros(len(self.documents), int)))

    @property
    def topic_waves(self) -> list[int]:
        """As `waves`, for the model's topics."""
        return self.topics.waves or [0] * self.num_topics

    @property
    def split(self) -> bool:
        """Whether the texts were cut into passages."""
        return bool(self.tags.passage_words) or len(self.tags.passages) > len(self.documents)

    @property
    def has_tone(self) -> bool:
        return bool(len(self.tones.passages))

    def with_codes(self, codes: Codes) -> Self:
        return replace(self, codes=codes)

    def code_cells(self) -> pd.Series:
        """(documents,) each one's code, or a missing value."""
        return self.codes.given["code"].reindex(self.documents.index)

    def passages(self) -> pd.DataFrame:
        """All of them, `numbered`, with each one's `text`."""
        texts = pd.Series(passage_texts(self.tags.passages, self.documents["text"]), dtype=object)
        return numbered(self.tags.passages).assign(text=texts)


def numbered(passages: pd.DataFrame) -> pd.DataFrame:
    """`Tags.passages` with each one's `row` from 1, and its number in that row as `passage`."""
    return passages.assign(row=passages["document"] + 1, passage=passages.groupby("document").cumcount() + 1)


def passage_texts(passages: pd.DataFrame, texts: pd.Series) -> list[str]:
    """Of any of `Tags.passages`, from the `texts` of all the documents."""
    documents, owners = np.unique(passages["document"], return_inverse=True)
    whole = texts.iloc[documents].to_numpy(object)[owners]
    places = zip(whole, passages["start"].tolist(), passages["end"].tolist(), strict=True)
    return [text[start:end] for text, start, end in places]
