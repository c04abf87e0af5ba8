"""What the user asks of an exploration. Each field is a flag of `explore`, and a key of its config.yaml."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import Field, dataclass, fields
from numbers import Integral, Real
from pathlib import Path, PureWindowsPath
from typing import Any

from lightning_topics.errors import InputError
from lightning_topics.tables.options import FileOptions
from lightning_topics.text.options import TextOptions, option
from lightning_topics.text.rules import AUTO

MAX_TOPICS = 200
MAX_REFITS = 100
SHORTEST_PASSAGE = 10
NO_EMBEDDINGS = "none"
ACCELERATORS = ("cpu", "gpu", "cuda", "mps", "auto")


_PATHS = ("codebook", "embeddings", "tone_model", "stop_words", "keep_words", "phrases")


@dataclass(frozen=True, kw_only=True)
class Settings(FileOptions, TextOptions):
    """Of all that is derived from the input, only the choice of encoder is written back here."""

    text_column: Sequence[str] = option(
        (), "COLUMN", "holds the text, where that is not plain; repeat it to join several"
    )
    group_column: str | None = option(None, "COLUMN", "who speaks: a party, an outlet, an author")
    time_column: str | None = option(None, "COLUMN", "when: dates, years or numbered waves")
    outcome_column: str | None = option(None, "COLUMN", "a rating, to explain by praise and complaints")
    covariates: Sequence[str] = option(
        (), "COLUMN", "with which topics' shares may differ; by default the group"
    )
    cluster_column: str | None = option(
        None, "COLUMN", "whose rows are related; by default a column of authors; or none"
    )
    reference: Sequence[str] = option((), "COLUMN=LEVEL", "the level that a covariate is compared with")
    within_periods: bool = option(False, "", "estimate effects among documents of the same period")
    bin_size: str | None = option(None, "SIZE", "day, week, month, quarter, year, decade, or '5 years'")
    weight_column: str | None = option(None, "COLUMN", "survey weights, for every figure but not the topics")
    check_column: str | None = option(
        None, "COLUMN", "people's codes for random rows, for the model to learn"
    )
    guess_column: str | None = option(None, "COLUMN", "another model's answers, such as a language model's")
    id_column: str | None = option(None, "COLUMN", "names each row, for `update`; by default a plain id")

    num_topics: int | None = option(None, "N", "by default it follows from the texts' subjects")
    compare_topics: Sequence[int] = option((), "N", "other numbers of topics to fit, compare and recommend")
    codebook: str | Mapping[str, Sequence[str]] | None = option(
        None, "FILE", "your own topics: names and keywords, in YAML or two columns"
    )
    embeddings: str | None = option(
        None, "NAME", "an encoder's name or folder, a column, or none; by default an encoder where it helps"
    )
    tone: bool = option(False, "", "tell praise from complaints by a pretrained model, for English")
    tone_model: str | None = option(None, "NAME", "another sentiment model's name or folder")
    refits: int = option(5, "N", "refits that test each topic's stability; 0 skips them")
    accelerator: str | None = option(None, "DEVICE", "cpu, gpu or auto; by default a GPU for large jobs only")
    title: str | None = option(None, "TEXT", "the heading of the report and of its workbook")
    seed: int = option(0, "N", "the same seed gives the same report")

    language: Sequence[str] = option((AUTO,), "CODE", "of the stop words, or none; by default they are found")
    phrases: bool | Sequence[str] = option(True, "", "learn phrases, such as 'new york' (the default)")
    passage_words: int | None = option(
        None, "N", "cut texts into passages of about so many words, and not by subject; 0 never cuts"
    )
    drop_duplicates: bool = option(False, "", "count a repeated text only once")
    keep_personal: bool = option(False, "", "show e-mail addresses, phone and card numbers in the report")
    keep_placeholders: bool = option(False, "", "count texts such as [deleted] and 'no comment'")

    date_format: str | None = option(None, "FORMAT", "as for strptime, where it is ambiguous; or excel")
    missing: Sequence[str] = option((), "VALUE", "marks a blank, as -99 or age=999 may; or none")
    decimal: str | None = option(None, "MARK", "the decimal mark, where 1,234 could be read two ways")

    def __post_init__(self) -> None:
        values = vars(self)
        if isinstance(values["tone"], str | os.PathLike) and not self.tone_model:
            values["tone"], values["tone_model"] = True, self.tone
        for flag in flags():
            name, value, kind = flag.name, values[flag.name], kind_of(flag)
            if name == "codebook" and isinstance(value, Mapping):
                continue
            if isinstance(flag.default, tuple) or (name == "phrases" and not isinstance(value, bool)):
                values[name] = _as_list(str if name == "phrases" else kind, name, value)
            elif value is not None or flag.default is not None:
                values[name] = _as(kind, name, value)
        codes = [code for codes in values["language"] for code in codes.lower().replace(",", " ").split()]
        values["language"] = [code for code in codes if code not in ("none", "null")]
        # Spaces part the words of an entry, unless it names a file. A phrase has to be in a file.
        parts = ([one] if os.path.isfile(one) else one.split() for one in values["stop_words"])  # noqa: PTH113
        values["stop_words"] = [word for words in parts for word in words]
        if (self.embeddings or "").lower() == NO_EMBEDDINGS:
            values["embeddings"] = NO_EMBEDDINGS
        self._check_ranges()

    def as_dict(self) -> dict[str, Any]:
        return {flag.name: getattr(self, flag.name) for flag in flags()}

    def files(self) -> list[Path]:
        """Those that the settings name, such as the codebook."""
        named = (one for name in _PATHS for one in _entries(getattr(self, name)) if isinstance(one, str))
        return [path for path in map(Path, map(os.path.expanduser, named)) if os.path.isfile(path)]  # noqa: PTH113

    def _check_ranges(self) -> None:
        for name, counts in ("num_topics", [self.num_topics]), ("compare_topics", self.compare_topics):
            if wrong := [count for count in counts if count is not None and not 2 <= count <= MAX_TOPICS]:
                raise InputError(f"{name}={wrong[0]} must be from 2 to {MAX_TOPICS}, the limit of a report.")
        FileOptions.__post_init__(self)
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


def flags() -> list[Field[Any]]:
    """The fields that are flags: those declared here, then the file's, and then the text options."""
    inherited = [one.name for one in (*fields(FileOptions), *fields(TextOptions))]
    found = [one for one in fields(Settings) if one.metadata["value"] is not None]
    return sorted(found, key=lambda one: inherited.index(one.name) if one.name in inherited else -1)


def kind_of(flag: Field[Any]) -> type:
    return {"N": int, "X": float, "": bool}.get(flag.metadata["value"], str)


def without_paths(asked: dict[str, Any]) -> dict[str, Any]:
    """With each file's name in place of its path, since a run's settings are shown on its page."""

    def name(entry: Any) -> Any:
        if not isinstance(entry, str):
            return entry
        path = PureWindowsPath(entry)  # it parts a path at either kind of slash
        local = (
            path.anchor or entry.startswith(("~", "..")) or path.suffix.lower() in (".txt", ".csv", ".npy")
        )
        return (path.name or entry) if local else entry

    return asked | {
        key: list(map(name, value)) if isinstance(value := asked[key], list) else name(value)
        for key in _PATHS
    }


def _entries(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _as_list(kind: type, name: str, value: Any) -> list[Any]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    values = [] if value is None else value if several else [value]
    return list(dict.fromkeys(_as(kind, name, one) for one in values))


def _as(kind: type, name: str, value: Any) -> Any:
    """The value as a builtin, which YAML and JSON can hold."""
    accepted = {str: str | Real | os.PathLike, int: Integral, float: Real, bool: bool}[kind]
    if not isinstance(value, accepted):
        expected = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}[kind]
        raise InputError(f"{name}={value!r} must be {expected}.")
    return kind(value)
