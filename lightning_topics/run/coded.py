"""People's codes into a run, and the coder that learns from them. The topics never see them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.coder import Coder, Coding, fit_coder
from lightning_topics.analysis.categories.codes import code_table
from lightning_topics.analysis.categories.ridge import Features, Passages
from lightning_topics.run.entered import IN_PYTHON, as_lines, refuse_slips, standing, with_lines
from lightning_topics.run.parts import Codes, Run, Tags
from lightning_topics.run.random_part import first_codes, in_sample
from lightning_topics.text.words.tokenizer import Tokenizer
from lightning_topics.text.words.vocabulary import count_words


def with_codes(
    run: Run, codes: pd.Series | pd.DataFrame, source: str | None, overwrite: bool = False
) -> tuple[Codes, str]:
    """The run's codes and these, given by their rows' positions; and a sentence on what changed.

    `source` is their sheet, or None for the check column. A sheet may correct its own earlier codes, and
    take one back with a blank. It replaces those from another source only with `overwrite`.
    """
    return with_sheets(run, [(codes, source)], overwrite)


def with_sheets(
    run: Run, sheets: Sequence[tuple[pd.Series | pd.DataFrame, str | None]], overwrite: bool = False
) -> tuple[Codes, str]:
    """As `with_codes`, for several sheets. Those that code the same rows are different people's."""
    tables = [as_lines(*sheet) for sheet in sheets]
    filled = [table["document"][table["code"].notna() & ~table["settles"]].unique() for table in tables]
    times = np.bincount(rows := np.concatenate(filled), minlength=len(run.documents))
    codes, said = replace(run.codes, first=run.codes.first + first_codes(run.codes, rows, run.waves)), []
    people = _people([source or "" for _, source in sheets])
    for table, own, person in zip(tables, filled, people, strict=True):
        if (times[own] > 1).any():
            table["person"] = table["person"].mask(table["person"] == "", person)
        lines, done = with_lines(codes, table, overwrite, run.columns.check)
        codes = replace(codes, entered=lines, revision=codes.revision + 1)
        said.append(f"{person}: " * (len(sheets) > 1) + done)
    if not overwrite and any(source for _, source in sheets):
        refuse_slips(codes, [*run.codes.tags, *run.codes.categories, *run.codebook.names])
    codes = _learned(run.with_codes(codes))
    return codes, " ".join([*said, f"The run has {len(codes.given):,} coded rows."])


def up_to_date(run: Run) -> Codes:
    """The run's codes, once the model has learned any that were saved one at a time."""
    return run.codes if run.codes.learned == run.codes.revision else _learned(run)


def _learned(run: Run) -> Codes:
    """With all that follows from the codes as they are now entered."""
    codes, documents, lines = run.codes, run.documents, standing(run.codes)
    if lines.empty:
        return Codes(**{name: vars(codes)[name] for name in Codes.BY_PEOPLE}, learned=codes.revision)
    given = lines[["code", "coded_in", "after"]].assign(
        coded_in=lines["coded_in"].replace({"": None}), sampled=in_sample(codes, lines.index, run.waves)
    )
    run = run.with_codes(replace(codes, given=given, learned=codes.revision))
    features, passages = _features(run, run.tags, documents["text"].tolist(), documents.get("guess"))
    coder, coding = fit_coder(features, code_table(run.code_cells()), passages)
    return stored_coding(coding, replace(run.codes, coder=coder.to_arrays()))


def _people(sources: list[str]) -> list[str]:
    """A name for whoever filled each sheet: its file's, or its folder's too where two files have one name."""
    paths = list(map(PurePath, sources))
    for names in [path.stem for path in paths], [f"{path.parent.name}/{path.name}" for path in paths]:
        if len(set(names)) == len(set(paths)) and IN_PYTHON not in sources:
            return names
    return [f"sheet {number}" for number in range(1, len(paths) + 1)]


def predicted(run: Run, tags: Tags, texts: Sequence[str], guesses: pd.Series | None) -> Coding:
    """What the run's coder makes of other texts."""
    return Coder.from_arrays(run.codes.coder).predict(*_features(run, tags, texts, guesses))


def stored_coding(coding: Coding, codes: Codes) -> Codes:
    answers = pd.DataFrame({"category": coding.category, "confidence": coding.confidence.astype("float32")})
    return replace(codes, probabilities=coding.probabilities, tags=coding.tags, answers=answers)


def _features(
    run: Run, tags: Tags, texts: Sequence[str], guesses: pd.Series | None
) -> tuple[Features, Passages | None]:
    if run.tags.counts is None:  # a run that kept only its shares has its known words counted again
        words, options = run.words.vocabulary, {name: run.asked[name] for name in ("language", "lemmatize")}
        counts = count_words(
            texts, Tokenizer(keep_words=words, numbers=True, emoji=True, rules=3, **options), words
        )
        return Features(counts, shares=tags.shares, guesses=guesses), None
    whole = Features(tags.counts, tags.vectors, tags.embeddings, tags.shares, guesses)
    if tags.passage_counts is None or not (several := tags.among_several).any():
        return whole, None
    parts = tags.passage_counts, tags.passage_vectors, tags.passage_embeddings, tags.passage_shares[several]
    return whole, Passages(tags.passages["document"].to_numpy()[several], Features(*parts))
