"""New rows, tagged with the topics of an earlier run."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.jobs import outputs
from lightning_topics.jobs.fitting.run_model import new_subjects
from lightning_topics.jobs.progress import Countdown, sayer, tell
from lightning_topics.jobs.reading.input import clean_texts, is_column, own_vectors
from lightning_topics.jobs.reading.new_rows import file_form, other_language
from lightning_topics.jobs.results import Results, as_results
from lightning_topics.jobs.saving import own_paths
from lightning_topics.jobs.tagger import RowTagger, text_columns
from lightning_topics.notes import Note
from lightning_topics.run.parts import Columns
from lightning_topics.tables.columns import find_column, listing, refuse_repeats
from lightning_topics.tables.folders import source_files
from lightning_topics.tables.ids import first_copies, is_id_name, row_id_column
from lightning_topics.tables.options import Notify
from lightning_topics.tables.readers import is_path, open_texts
from lightning_topics.tables.spreadsheet import with_columns, write_csv

_SET_ASIDE = {"placeholder": "placeholders", "no answer": "no answer", "duplicate": "duplicates"}
_SEARCHED_ROWS = 10_000  # of a large file, for a new subject
_MORE_UNPLACED = 0.1  # by how much the part of the new rows with no topic must pass the run's own
_SUBJECT_WORDS = 6


class Tagging(NamedTuple):
    """`counts` has a row for each `topic`, and last one for none: its `name`, whether it is `hidden`, and its
    `documents` and their `fraction` beside `run_documents` and `run_fraction`."""

    table: pd.DataFrame | None  # the tagged rows, unless they were written to a file
    counts: pd.DataFrame
    notes: list[Note]


def apply(
    run: Results | str | os.PathLike[str],
    source: Any,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    text_column: str | list[str] | None = None,
    progress: bool = True,
    model: Any = None,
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
    names = text_columns(found.run, text_column)
    form = file_form(found.run, source, options)

    def chunks(notify: Notify = lambda note: None) -> Iterator[pd.DataFrame]:
        yield from open_texts(source, names, notify=notify, leave_out=[target] if target else [], **form)[1]

    notes: list[Note] = []
    header, copies = _survey(chunks(notes.append), names, found.run.columns, text_column is None)
    total = len(copies)
    if options.get("skip_rows") is None and form["skip_rows"]:
        notes.append(
            Note(
                f"As in the run, {form['skip_rows']} rows under the header were skipped.",
                "skip_rows sets that.",
            )
        )
    column = None
    if embeddings is None and found.run.columns.vectors:
        embeddings = str(find_column(header, found.run.columns.vectors))
    if is_column(pd.DataFrame(columns=header), embeddings):
        column, embeddings = embeddings, None
    embeddings = own_vectors(pd.DataFrame(index=range(total)), embeddings)
    tagger, tally = RowTagger(found, model, tokenizer), _Tally(found, total)

    def tables() -> Iterator[pd.DataFrame]:
        countdown, start = Countdown(say), 0
        for chunk in chunks():
            table = chunk.reindex(columns=header)
            rows = slice(start, start := start + len(table))
            vectors = embeddings[rows] if isinstance(embeddings, np.ndarray) else embeddings
            vectors = own_vectors(table, column) if column else vectors
            texts = clean_texts(table.rename(columns=str), names)
            added = tagger(table, texts, vectors, copies[rows], rows.start)
            tally.add(added, texts, vectors)
            yield with_columns(table, added)
            countdown.reached(start, total, "rows")

    table = None
    if target is None:
        table = pd.concat(tables())
        kept = isinstance(source, pd.DataFrame | pd.Series)
        table.index = source.index[len(source) - len(table) :] if kept else pd.RangeIndex(len(table))
    else:
        write_csv(tables(), target.resolve())  # a link stays a link
    notes += tally.notes(tagger.model)
    say(f"Tagged {total:,} rows.")
    tell(say, notes)
    return Tagging(table, tally.counts(), notes)


class _Tally:
    """What is kept of one chunk after another, to compare the new rows with the run's."""

    def __init__(self, found: Results, total: int) -> None:
        self.found = found
        self.topics, self.aside = Counter[Any](), Counter[str]()
        self.step = -(-total // _SEARCHED_ROWS)
        self.searched: list[str] = []
        self.vectors: list[Any] = []  # of the searched texts, where the user gives them
        self.encoder: Any = None

    def add(self, added: pd.DataFrame, texts: list[str], embeddings: Any) -> None:
        self.aside.update(added["set_aside"])
        self.topics.update(added["main_topic"][added["set_aside"] == ""].fillna(-1))
        chosen = np.flatnonzero(((added["row"] - 1) % self.step == 0) & ~added["set_aside"].isin(_SET_ASIDE))
        self.searched += [texts[row] for row in chosen]
        if isinstance(embeddings, np.ndarray):
            self.vectors.append(embeddings[chosen])
        else:
            self.encoder = embeddings

    def counts(self) -> pd.DataFrame:
        """Rows without a known word have no topic. Those that are set aside otherwise are not counted."""
        found = self.found
        table = found.topics[["topic", "name", "hidden"]].astype({"topic": "Int64"})
        table = table.reindex(range(len(table) + 1)).fillna({"name": "(no topic)", "hidden": False})
        wordless = int((found.tables.texts["set_aside"] == "no known word").sum())
        new = [
            *(self.topics[topic] for topic in found.names),
            self.topics[-1] + self.aside["no known word"],
        ]
        for prefix, sizes in (
            ("", new),
            ("run_", [*found.topics["documents"], found.tables.unplaced + wordless]),
        ):
            table[f"{prefix}documents"] = sizes
            table[f"{prefix}fraction"] = np.divide(sizes, max(sum(sizes), 1))
        return table.astype({"hidden": bool})

    def notes(self, model: Any) -> list[Note]:
        run, none = self.found.run, self.counts().iloc[-1]
        notes = [
            Note(f"Left out of the counts as {label}: {self.aside[kind]:,} of the rows.")
            for kind, label in _SET_ASIDE.items()
            if self.aside[kind]
        ]
        if not run.asked["drop_duplicates"] and self.step == 1 and (repeated := _repeated(self.searched)):
            notes.append(
                Note(f"{repeated:,} rows repeat an earlier text. As in the run, every one of them counts.")
            )
        if run.codes.coder:
            fact = "Counts of `category` in this file are uncorrected: they hold the model's mistakes."
            advice = (
                "For figures with intervals, `update` the run with it, and code a `sample` of the new rows."
            )
            notes.append(Note(fact, advice))
        if reason := other_language(run, self.searched):
            notes.append(Note(f"{reason} Their tags mean little.", kind="warning"))
        else:
            vectors = np.vstack(self.vectors) if self.vectors else self.encoder
            for words in new_subjects(model, run, self.searched, vectors):
                fact = f"The file has a subject that the run lacks: {', '.join(words[:_SUBJECT_WORDS])}."
                advice = "Its rows are filed under other topics here. `update` gives it a topic of its own."
                notes.append(Note(fact, advice, "warning"))
        if none["fraction"] > none["run_fraction"] + _MORE_UNPLACED:
            new, old = none["fraction"], none["run_fraction"]
            fact = f"{new:.0%} of the new rows fit no topic, against {old:.0%} of the run's own."
            advice = "Read those with a blank main_topic. `update` looks for new subjects among them."
            notes.append(Note(fact, advice, "warning"))
        return notes


def _repeated(texts: list[str]) -> int:
    filled = [text for text in texts if text.strip()]
    return len(filled) - len(set(filled))


def _checked_output(out: str | os.PathLike[str], overwrite: bool, source: Any, found: Results) -> Path:
    target = Path(out).expanduser()
    inputs = source_files(Path(source).expanduser()) if is_path(source) else []
    if target.suffix.lower() not in (".csv", ".txt", "") and not target.is_dir():
        outputs.checked_file(target, True, inputs, own_paths(found))
        raise InputError(
            f"The tagged rows are written as CSV, so name the file {target.with_suffix('.csv')}."
        )
    return outputs.checked_file(target, overwrite, inputs, own_paths(found))


def _survey(
    chunks: Iterator[pd.DataFrame], names: list[str], roles: Columns, inherited: bool
) -> tuple[list[Any], np.ndarray]:
    """Every column, since JSON can bring a new one late; and whether each row is a copy of an earlier one."""
    header, keys = dict[Any, None](), []
    try:
        for chunk in chunks:
            refuse_repeats(map(str, chunk.columns))
            header |= dict.fromkeys(chunk.columns)
            keys.append(_keys(chunk.rename(columns=str), names, roles))
    except InputError as error:
        if inherited and str(error).startswith("There is no column"):
            raise InputError(
                f"The run read its texts from {listing(names)}. {error} Its name goes in text_column."
            ) from None
        raise
    return list(header), _copies(pd.concat(keys, ignore_index=True), names[0], roles)


def _keys(table: pd.DataFrame, names: list[str], roles: Columns) -> pd.DataFrame:
    """What tells a copy, in a table that has ids. A hash stands for each text, so that none is kept."""
    if not (ids := [name for name in table if (is_id_name(name) or name == roles.id) and name not in names]):
        return pd.DataFrame(index=table.index)
    hashes = [text and f"{hash(text):x}" for text in clean_texts(table, names)]
    return table[table.columns.intersection([*ids, roles.group, roles.time])].assign(**{names[0]: hashes})


def _copies(keys: pd.DataFrame, text: str, roles: Columns) -> np.ndarray:
    """(rows,) as in `explore`, those with the text, the id, the group and the time of an earlier row."""
    texts = keys.pop(text).fillna("").tolist() if text in keys else []
    if len(set(texts)) < len(texts) and (
        name := roles.id if roles.id in keys else row_id_column(keys, texts)
    ):
        apart = [role for role in (roles.group, roles.time) if role and role in keys]
        return first_copies(keys, texts, name, apart) != np.arange(len(keys))
    return np.zeros(len(keys), bool)
