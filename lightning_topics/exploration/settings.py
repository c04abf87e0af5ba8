"""What the user asks of an exploration. Each field is a flag of `explore`, and a key of its config.yaml."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from numbers import Integral
from typing import Any

from lightning_topics.errors import InputError

MAX_TOPICS = 200
MAX_REFITS = 100
SHORTEST_PASSAGE = 10
ACCELERATORS = ("cpu", "gpu", "cuda", "mps", "auto")


def _option(default: Any, value: str, description: str) -> Any:
    """`value` is the flag's placeholder in the help: N for a whole number, and "" for a switch."""
    kind = {"N": int, "": bool}.get(value, str)
    metadata = {"kind": kind, "value": value, "many": isinstance(default, tuple), "help": description}
    return field(default=default, metadata=metadata)


@dataclass
class Settings:
    """Nothing that is derived from the input is ever written back here."""

    text_column: Sequence[str] = _option(("text",), "COLUMN", "holds the text; repeat it to join several")
    group_column: str | None = _option(None, "COLUMN", "who speaks: a party, an outlet, an author")
    time_column: str | None = _option(None, "COLUMN", "when: dates, years or numbered waves")
    covariates: Sequence[str] = _option((), "COLUMN", "whose effects to estimate; by default the group's")
    cluster_column: str | None = _option(None, "COLUMN", "rows with one value, an author say, are related")
    reference: Sequence[str] = _option((), "COLUMN=LEVEL", "the level that a covariate is compared with")
    within_periods: bool = _option(False, "", "estimate effects among documents of the same period")
    bin_size: str | None = _option(None, "SIZE", "day, week, month, quarter, year, decade, or '5 years'")
    check_column: str | None = _option(None, "COLUMN", "people's codes for some rows, to check the topics by")

    num_topics: int | None = _option(None, "N", "by default it grows with the number of texts")
    compare_topics: Sequence[int] = _option((), "N", "other numbers of topics to fit, compare and recommend")
    codebook: str | Mapping[str, Sequence[str]] | None = _option(
        None, "FILE", "your own topics: names and keywords, in YAML or two columns"
    )
    embeddings: str | None = _option(None, "NAME", "a sentence encoder's name or folder, or a vector column")
    refits: int = _option(5, "N", "refits that test each topic's stability; 0 skips them")
    accelerator: str | None = _option(
        None, "DEVICE", "cpu, gpu or auto; by default a GPU for large jobs only"
    )
    seed: int = _option(0, "N", "the same seed gives the same report")

    language: Sequence[str] = _option(("en",), "CODE", "of the stop words, such as de, or none; repeatable")
    stop_words: Sequence[str] = _option((), "WORD", "more words to ignore, or a file of them")
    keep_words: Sequence[str] = _option((), "WORD", "words or 'quoted phrases' that no filter may drop")
    phrases: bool | Sequence[str] = _option(True, "", "learn phrases, such as 'new york' (the default)")
    numbers: bool = _option(False, "", "count numbers as words")
    emoji: bool = _option(False, "", "count emoji as words")
    lemmatize: bool = _option(False, "", "replace each word by its lemma; needs the lemmas extra")
    max_words: int = _option(5_000, "N", "the size of the vocabulary")
    min_df: int | None = _option(None, "N", "the fewest texts that must hold a word; by default from 2 to 5")
    passage_words: int | None = _option(
        None, "N", "split texts into passages of about this many words; 0 never splits; long texts by default"
    )
    drop_duplicates: bool = _option(False, "", "count a repeated text only once")
    keep_placeholders: bool = _option(False, "", "count a text such as [deleted] that many rows hold")

    encoding: str = _option("utf-8", "NAME", "of the file")
    separator: str | None = _option(None, "MARK", "of a CSV file; by default found from its first rows")
    skip_rows: int = _option(0, "N", "rows under the header that hold no data, as survey exports have")
    date_format: str | None = _option(None, "FORMAT", "as for strptime, where it is ambiguous; or excel")
    decimal: str | None = _option(None, "MARK", "the decimal mark, where 1,234 could be read two ways")

    def __post_init__(self) -> None:
        for option in fields(self):
            name, value, kind = option.name, getattr(self, option.name), option.metadata["kind"]
            if name == "codebook" and isinstance(value, Mapping):
                continue
            if name == "phrases" and isinstance(value, list | tuple):
                self.phrases = _as_list(str, name, value)
            elif option.metadata["many"]:
                setattr(self, name, _as_list(kind, name, value))
            elif value is not None or option.default is not None:
                setattr(self, name, _as(kind, name, value))
        codes = [code for codes in self.language for code in codes.lower().replace(",", " ").split()]
        self.language = [code for code in codes if code not in ("none", "null")]
        # Spaces part the words of an entry, unless it names a file. A phrase has to be in a file.
        parts = ([entry] if os.path.isfile(entry) else entry.split() for entry in self.stop_words)  # noqa: PTH113
        self.stop_words = [word for words in parts for word in words]
        self._check_ranges()

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def _check_ranges(self) -> None:
        for name, counts in ("num_topics", [self.num_topics]), ("compare_topics", self.compare_topics):
            if wrong := [count for count in counts if count is not None and not 2 <= count <= MAX_TOPICS]:
                raise InputError(f"{name}={wrong[0]} must be from 2 to {MAX_TOPICS}, the limit of a report.")
        if not self.text_column:
            raise InputError("text_column must name a column.")
        if not 0 <= self.refits <= MAX_REFITS:
            raise InputError(f"refits={self.refits} must be from 0 to {MAX_REFITS}.")
        if self.passage_words and self.passage_words < SHORTEST_PASSAGE:
            raise InputError(f"passage_words={self.passage_words} must be 0, or at least {SHORTEST_PASSAGE}.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"seed={self.seed} must be from 0 to {2**32 - 1}.")
        if self.accelerator not in (None, *ACCELERATORS):
            raise InputError(f"accelerator={self.accelerator!r} must be one of {', '.join(ACCELERATORS)}.")
        if wrong_pairs := [pair for pair in self.reference if "=" not in pair]:
            raise InputError(f"reference={wrong_pairs[0]!r} must read COLUMN=LEVEL, as in party=Democratic.")
        for name in ("bin_size", "within_periods"):
            if getattr(self, name) and not self.time_column:
                raise InputError(f"{name} needs a time_column.")


def _as_list(kind: type, name: str, value: Any) -> list[Any]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    values = [] if value is None else value if several else [value]
    return list(dict.fromkeys(_as(kind, name, one) for one in values))


def _as(kind: type, name: str, value: Any) -> Any:
    """The value as a builtin, which YAML and JSON can hold."""
    accepted = {str: str | Integral | os.PathLike, int: Integral, bool: bool}[kind]
    if not isinstance(value, accepted):
        expected = {str: "text", int: "a whole number", bool: "true or false"}[kind]
        raise InputError(f"{name}={value!r} must be {expected}.")
    return kind(value)
