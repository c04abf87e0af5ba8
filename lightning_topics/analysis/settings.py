"""What an exploration is asked to do. Each field is a flag of `explore`, and a key of its config.yaml."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any

from lightning_topics.tables.numbers import check_decimal

MAX_TOPICS = 200
MAX_REFITS = 100
SHORTEST_PASSAGE = 10


def _option(default: Any, kind: type, description: str) -> Any:
    return field(default=default, metadata={"kind": kind, "help": description})


@dataclass
class Settings:
    text_column: str = _option("text", str, "the column that holds the text")
    group_column: str | None = _option(None, str, "who speaks: a party, an outlet, an author")
    time_column: str | None = _option(None, str, "when: dates or years")
    covariates: Sequence[str] = _option((), str, "columns whose effects to estimate; by default the group")
    cluster_column: str | None = _option(None, str, "rows that share this value, an author say, are related")
    reference: Sequence[str] = _option((), str, "COLUMN=LEVEL: the level that a covariate is compared with")
    within_periods: bool = _option(False, bool, "estimate effects among documents of the same period")
    num_topics: int | None = _option(None, int, "by default 20, and fewer for a small table")
    compare_topics: Sequence[int] = _option((), int, "other numbers of topics to fit and compare")
    refits: int = _option(5, int, "refits that test each topic's stability; 0 skips them")
    bin_size: str | None = _option(None, str, "day, week, month, quarter, year, decade, or as in '5 years'")
    passage_words: int | None = _option(
        None,
        int,
        "split texts into passages of about this many words; 0 never splits; by default long ones are",
    )
    drop_duplicates: bool = _option(False, bool, "count a repeated text only once")
    language: str | None = _option("en", str, "ISO 639-1 code of the stop words, or none")
    stop_words: Sequence[str] = _option((), str, "more words to ignore")
    lemmatize: bool = _option(False, bool, "replace each word by its lemma; needs the lemmas extra")
    max_words: int = _option(5_000, int, "the size of the vocabulary")
    date_format: str | None = _option(
        None, str, "as for strptime, where day and month could be swapped; or excel"
    )
    decimal: str | None = _option(
        None, str, "the decimal mark of covariates, where 1,234 could be read two ways"
    )
    encoding: str = _option("utf-8", str, "of the file")
    separator: str | None = _option(None, str, "of a CSV file; by default found from its first rows")
    seed: int = _option(0, int, "the same seed gives the same report")

    def __post_init__(self) -> None:
        for option in fields(self):
            value, kind = getattr(self, option.name), option.metadata["kind"]
            if option.default == ():
                values = [] if value is None else [value] if isinstance(value, str | int) else value
                setattr(self, option.name, list(dict.fromkeys(_as(kind, option.name, v) for v in values)))
            elif value is not None or (option.default is not None and option.name != "language"):
                setattr(self, option.name, _as(kind, option.name, value))
        if self.language is not None and self.language.lower() in ("none", "null"):
            self.language = None
        self.stop_words = [word for words in self.stop_words for word in words.replace(",", " ").split()]
        self._check_ranges()

    def _check_ranges(self) -> None:
        for name, counts in ("num_topics", [self.num_topics]), ("compare_topics", self.compare_topics):
            if wrong := [count for count in counts if count is not None and not 2 <= count <= MAX_TOPICS]:
                raise ValueError(f"{name}={wrong[0]} must be from 2 to {MAX_TOPICS}, the limit of a report.")
        if not 0 <= self.refits <= MAX_REFITS:
            raise ValueError(f"refits={self.refits} must be from 0 to {MAX_REFITS}.")
        if self.passage_words and self.passage_words < SHORTEST_PASSAGE:
            raise ValueError(f"passage_words={self.passage_words} must be 0, or at least {SHORTEST_PASSAGE}.")
        if not 0 <= self.seed < 2**32:
            raise ValueError(f"seed={self.seed} must be from 0 to {2**32 - 1}.")
        check_decimal(self.decimal)
        if wrong_pairs := [pair for pair in self.reference if "=" not in pair]:
            raise ValueError(f"reference={wrong_pairs[0]!r} must read COLUMN=LEVEL, as in party=Democratic.")
        for name in ("bin_size", "within_periods"):
            if getattr(self, name) and not self.time_column:
                raise ValueError(f"{name} needs a time_column.")


def _as(kind: type, name: str, value: Any) -> Any:
    """The value as a builtin, which YAML and JSON can hold."""
    accepted = {str: str | Integral, int: Integral, bool: bool}[kind]
    if not isinstance(value, accepted):
        expected = {str: "text", int: "a whole number", bool: "true or false"}[kind]
        raise ValueError(f"{name}={value!r} must be {expected}.")
    return kind(value)
