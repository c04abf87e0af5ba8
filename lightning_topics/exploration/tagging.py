"""New rows, tagged with the topics of an earlier run."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.exploration import Exploration
from lightning_topics.analysis.plan import set_aside
from lightning_topics.analysis.tagged import document_columns
from lightning_topics.errors import InputError
from lightning_topics.exploration import outputs
from lightning_topics.exploration.progress import Countdown, Say, sayer
from lightning_topics.exploration.reading import clean_texts, is_column, own_vectors
from lightning_topics.exploration.results import Results, as_results
from lightning_topics.exploration.settings import Settings
from lightning_topics.tables.columns import find_column, listing, refuse_repeats
from lightning_topics.tables.folders import source_files
from lightning_topics.tables.options import FILE_OPTIONS
from lightning_topics.tables.readers import is_path, open_texts
from lightning_topics.tables.spreadsheet import with_columns, write_csv
from lightning_topics.text.non_answers import non_answers
from lightning_topics.text.passages import document_proportions
from lightning_topics.text.repeats import duplicate_keys

if TYPE_CHECKING:
    from lightning_topics.models.topic_module import TopicModule

_SET_ASIDE = {"placeholder": "placeholders", "no answer": "no answer", "duplicate": "duplicates"}
_SAMPLED_TEXTS = 500  # of each chunk, for the rate of unknown words
# By how much a fraction of the new rows or words must pass the run's own to get a warning.
_MORE_UNKNOWN, _MORE_UNPLACED = 0.15, 0.1


class Tagging(NamedTuple):
    """`counts` has a row for each `topic`, and last one for none: its `name`, whether it is `hidden`, and its
    `documents` and their `fraction` beside `run_documents` and `run_fraction`."""

    table: pd.DataFrame | None  # the tagged rows, unless they were written to a file
    counts: pd.DataFrame
    notes: list[str]


def apply(
    run: Results | str | os.PathLike[str],
    source: Any,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    text_column: str | list[str] | None = None,
    progress: bool = True,
    model: "type[TopicModule] | None" = None,
    tokenizer: Callable[[str], list[str]] | None = None,
    embeddings: Any = None,
    **options: Any,
) -> Tagging:
    """Give each row of `source` the columns that the run's documents.csv adds, with the run's edits.

    Args:
        run: what `explore` returned, or the folder that it wrote.
        source: anything that `explore` reads.
        out: the CSV file to write, a few thousand rows at a time. With None the rows are returned.
        overwrite: replace an existing file. An input is never replaced.
        text_column: where it differs from the run's.
        progress: print the time left, and the notes.
        model: your own model's class, if the run used one. Likewise `tokenizer` and `embeddings`.
        options: `encoding`, `separator`, `skip_rows` and `sheet`, where they differ from the run's.
    """
    found, say = as_results(run), sayer(progress)
    target = None if out is None else _checked_output(out, overwrite, source, found)
    source = list(source) if isinstance(source, Iterator) else source
    names = [text_column] if isinstance(text_column, str) else text_column or found.run.columns.text
    form = file_form(found, source, options)
    leave_out = [target] if target else []

    def chunks(notify: Say = lambda note: None) -> Iterator[pd.DataFrame]:
        return open_texts(source, names, notify=notify, leave_out=leave_out, **form)[1]

    notes: list[str] = []
    header, total = _survey(lambda: chunks(notes.append), names, text_column is None)
    if options.get("skip_rows") is None and form["skip_rows"]:
        notes.append(f"As in the run, {form['skip_rows']} rows under the header were skipped (skip_rows).")
    if embeddings is None and found.run.columns.vectors:
        embeddings = str(find_column(header, found.run.columns.vectors))
    elif not is_column(pd.DataFrame(columns=header), embeddings):
        embeddings = own_vectors(pd.DataFrame(index=range(total)), embeddings)
    tagger = _Tagger(found, found.model.load(found.run, model=model, tokenizer=tokenizer))

    def tables() -> Iterator[pd.DataFrame]:
        countdown, start = Countdown(say), 0
        for chunk in chunks():
            table = chunk.reindex(columns=header)
            rows = slice(start, start := start + len(table))
            vectors = (
                embeddings[rows] if isinstance(embeddings, np.ndarray) else own_vectors(table, embeddings)
            )
            yield tagger.tag(table, names, vectors)
            countdown.reached(start, total, "rows")

    table = None
    if target is None:
        table = pd.concat(tables())
        kept = isinstance(source, pd.DataFrame | pd.Series)
        table.index = source.index[len(source) - len(table) :] if kept else pd.RangeIndex(len(table))
    else:
        write_csv(tables(), target.resolve())  # a link stays a link
    notes += tagger.notes()
    say(f"Tagged {total:,} rows.")
    for note in notes:
        say(f"  {note}")
    return Tagging(table, tagger.counts(), notes)


def file_form(found: Results, source: Any, options: dict[str, Any]) -> dict[str, Any]:
    """The `FileOptions` for a new file: those given, or else the run's. A table in memory inherits none."""
    if unknown := options.keys() - set(FILE_OPTIONS):
        raise TypeError(f"Unknown arguments: {listing(sorted(unknown))}.")
    inherited = found.run.asked if is_path(source) else Settings().as_dict()
    return {name: inherited[name] if options.get(name) is None else options[name] for name in FILE_OPTIONS}


class _Tagger:
    """Tags one chunk after another, and keeps the tallies that are compared with the run's."""

    def __init__(self, found: Exploration, model: "TopicModule") -> None:
        assert model.schema is not None
        self.found, self.model, self.schema = found, model, model.schema
        documents = found.rows
        self.placeholders = set(
            duplicate_keys(list(documents["text"][documents["set_aside"] == "placeholder"]))
        )
        self.seen: set[int] = set()
        self.topics, self.aside, self.words = Counter[Any](), Counter[str](), np.zeros(2)

    def tag(self, table: pd.DataFrame, columns: list[str], embeddings: Any) -> pd.DataFrame:
        texts = clean_texts(table.rename(columns=str), columns)
        passages = self.schema.passages(texts)
        owners, pieces = passages["document"].to_numpy(), passages["text"].tolist()
        counts = self.model.count(pieces)
        known = np.ravel(counts.sum(1)).astype(np.int64)
        shares, placed = self.model.measure(pieces if self.model.vector_source else counts, embeddings)
        rows = pd.DataFrame({"known_words": known, "placed": placed.numpy()})
        rows = (
            rows.groupby(owners).agg({"known_words": "sum", "placed": "any"}).assign(**self._repeats(texts))
        )
        rows["placed"] &= ~rows["placeholder"]
        whole = document_proportions(owners, known, shares.numpy())
        rows.index += self.aside.total()
        added = document_columns(
            rows, whole, None, self.found.naming, self.found.run.asked["drop_duplicates"]
        )
        result = with_columns(table, added)

        reasons = set_aside(rows).to_numpy()
        self.aside.update(reasons)
        self.topics.update(result["main_topic"][reasons == ""].fillna(-1))
        self.words += self._known_and_all(pieces) * len(pieces)
        return result

    def counts(self) -> pd.DataFrame:
        """Rows without a known word have no topic. Placeholders and dropped duplicates are not counted."""
        found = self.found
        table = found.topics[["topic", "name", "hidden"]].astype({"topic": "Int64"})
        table = table.reindex(range(len(table) + 1)).fillna({"name": "(none)", "hidden": False})
        wordless = int((found.rows["set_aside"] == "no known word").sum())
        new = [
            *(self.topics[topic] for topic in found.members),
            self.topics[-1] + self.aside["no known word"],
        ]
        for prefix, sizes in ("", new), ("run_", [*found.topics["documents"], found.unplaced + wordless]):
            table[f"{prefix}documents"], table[f"{prefix}fraction"] = (
                sizes,
                np.divide(sizes, max(sum(sizes), 1)),
            )
        return table.astype({"hidden": bool})

    def notes(self) -> list[str]:
        notes = [
            f"Left out of the counts as {label}: {self.aside[kind]:,} of the rows."
            for kind, label in _SET_ASIDE.items()
            if self.aside[kind]
        ]
        own = self._known_and_all(self.found.passages["text"].tolist())
        new, old = (1 - known / words if words else 0 for known, words in (self.words, own))
        if new > old + _MORE_UNKNOWN:
            notes.append(
                f"Warning: {new:.0%} of the new rows' words are unknown to the run, against {old:.0%} of its "
                "own. They may be about other things, or in another language. Consider exploring them afresh."
            )
        none = self.counts().iloc[-1]
        if none["fraction"] > none["run_fraction"] + _MORE_UNPLACED:
            notes.append(
                f"Warning: {none['fraction']:.0%} of the new rows fit no topic, against "
                f"{none['run_fraction']:.0%} of the run's own. Read those with a blank main_topic."
            )
        return notes

    def _repeats(self, texts: list[str]) -> dict[str, Any]:
        dropping = self.found.run.asked["drop_duplicates"]
        keys = duplicate_keys(texts) if dropping or self.placeholders else [""] * len(texts)
        placeholder = np.array([key in self.placeholders for key in keys])
        duplicate, silent = np.zeros((2, len(texts)), bool)
        if "no_answer" in self.found.run.documents and not self.found.run.asked["keep_placeholders"]:
            silent = non_answers(texts) & ~placeholder
            placeholder |= silent
        for row in np.flatnonzero(~placeholder) if dropping else ():
            # Hashes, so that the texts of a large file are not all kept.
            duplicate[row] = keys[row] != "" and hash(keys[row]) in self.seen
            self.seen.add(hash(keys[row]))
        return {"placeholder": placeholder, "duplicate": duplicate, "no_answer": silent}

    def _known_and_all(self, texts: list[str]) -> np.ndarray:
        """The mean numbers of known words and of words in a sample of the texts."""
        sample, vocabulary = texts[:: max(len(texts) // _SAMPLED_TEXTS, 1)], set(self.schema.vocabulary)
        words = [word for text in sample for word in self.schema.tokenizer(text)]
        return np.array([sum(word in vocabulary for word in words), len(words)]) / len(sample)


def _checked_output(out: str | os.PathLike[str], overwrite: bool, source: Any, found: Results) -> Path:
    target = Path(out).expanduser()
    if target.suffix.lower() not in (".csv", ".txt", "") and not target.is_dir():
        raise InputError(
            f"The tagged rows are written as CSV, so name the file {target.with_suffix('.csv')}."
        )
    inputs = source_files(Path(source).expanduser()) if is_path(source) else []
    return outputs.checked_file(target, overwrite, inputs, found)


def _survey(
    chunks: Callable[[], Iterator[pd.DataFrame]], names: list[str], inherited: bool
) -> tuple[list[Any], int]:
    """Every column, since JSON can bring a new one late, and the number of rows."""
    header, total = dict[Any, None](), 0
    try:
        for chunk in chunks():
            refuse_repeats(map(str, chunk.columns))
            header, total = header | dict.fromkeys(chunk.columns), total + len(chunk)
    except ValueError as error:
        if inherited and str(error).startswith("There is no column"):
            raise InputError(
                f"The run read its texts from {listing(names)}. {error} Its name goes in text_column."
            ) from None
        raise
    return list(header), total
