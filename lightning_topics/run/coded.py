"""People's codes into a run, and the coder that learns from them. The topics never see them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lightning_topics.analysis.categories.coder import Coder, Coding, fit_coder
from lightning_topics.analysis.categories.codes import code_table
from lightning_topics.analysis.categories.mentions import Marks
from lightning_topics.analysis.categories.ridge import Features, Passages
from lightning_topics.analysis.categories.wording import wording
from lightning_topics.run.entered import IN_PYTHON, WHOLE, as_lines, refuse_slips, spelt, standing, with_lines
from lightning_topics.run.parts import Codes, Run, Tags, passage_texts
from lightning_topics.run.random_part import first_codes, in_sample
from lightning_topics.storage.old_ways import ways_of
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
    chosen = np.concatenate([table["document"][table["chosen"]] for table in tables])
    first = first_codes(run.codes, rows[~np.isin(rows, chosen)], run.waves)
    chosen = np.setdiff1d(chosen, run.codes.chosen + run.codes.drawn).tolist()
    codes, said = replace(run.codes, first=run.codes.first + first, chosen=run.codes.chosen + chosen), []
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
    run = run.with_codes(replace(codes, given=given, learned=codes.revision, method=Codes.method))
    features, passages = _Reader(run)(run.tags, documents["text"], documents.get("guess"))
    table = code_table(run.code_cells())
    coder, coding = fit_coder(
        features, table, passages, _marks(run, lines, table.columns) if passages else None
    )
    return stored_coding(coding, replace(run.codes, coder=coder.to_arrays()))


def _marks(run: Run, standing: pd.DataFrame, categories: pd.Index) -> Marks | None:
    """The codes on passages that stand. A mark covers a passage that shares half of either's characters."""
    lines, keys = spelt(run.codes), ["document", "person", "settles"]
    lines = lines[lines["start"] != WHOLE].merge(standing.reset_index(names="document")[keys])
    passages = run.tags.passages.loc[run.tags.among_several, ["document", "start", "end"]]
    pairs = lines.reset_index(names="mark").merge(
        passages.assign(place=range(len(passages))), on="document", suffixes=("", "_own")
    )
    shared = np.minimum(pairs["end"], pairs["end_own"]) - np.maximum(pairs["start"], pairs["start_own"])
    pairs = pairs[
        2 * shared >= np.minimum(pairs["end"] - pairs["start"], pairs["end_own"] - pairs["start_own"])
    ]
    if pairs.empty:
        return None
    cells = np.ones(len(pairs), np.float32), (pairs["mark"], pairs["place"])
    codes = np.array([categories.isin(names) for names in lines["code"]])
    return Marks(sp.csr_matrix(cells, (len(lines), len(passages))), codes)


def _people(sources: list[str]) -> list[str]:
    """A name for whoever filled each sheet: its file's, or its folder's too where two files have one name."""
    paths = list(map(PurePath, sources))
    for names in [path.stem for path in paths], [f"{path.parent.name}/{path.name}" for path in paths]:
        if len(set(names)) == len(set(paths)) and IN_PYTHON not in sources:
            return names
    return [f"sheet {number}" for number in range(1, len(paths) + 1)]


class NewCodes:
    """What the run's coder makes of other texts. It holds none of the run's own."""

    def __init__(self, run: Run) -> None:
        self.coder, self.read = Coder.from_arrays(run.codes.coder), _Reader(run)

    def __call__(self, tags: Tags, texts: Sequence[str], guesses: pd.Series | None) -> Coding:
        return self.coder.predict(*self.read(tags, pd.Series(texts, dtype=object), guesses))


def passage_chances(run: Run) -> np.ndarray:
    """(passages, categories) that each mentions a category. Where texts have one code, each is sure to."""
    coder, several = Coder.from_arrays(run.codes.coder), run.tags.among_several
    chances = np.ones((len(several), len(coder.judge.categories)), np.float32)
    if coder.mentions and (passages := _Reader(run)(run.tags, run.documents["text"], None)[1]):
        points, size = coder.space.points(passages.features), len(passages.owners)
        chances[several] = -np.expm1(-coder.mentions.rates(points, np.arange(size), size))
    return chances


def stored_coding(coding: Coding, codes: Codes) -> Codes:
    answers = pd.DataFrame({"category": coding.category, "confidence": coding.confidence.astype("float32")})
    return replace(codes, probabilities=coding.probabilities, tags=coding.tags, answers=answers)


class _Reader:
    """From texts and their tags to what a run's coder reads."""

    def __init__(self, run: Run) -> None:
        self.by_wording, self.vocabulary = ways_of(run.codes.method).codes_by_wording, run.words.vocabulary
        self.tokenizer = None
        if run.tags.counts is None:  # formats 1 and 2 kept only shares, so their words are counted again
            options = {name: run.asked[name] for name in ("language", "lemmatize")}
            self.tokenizer = Tokenizer(
                keep_words=self.vocabulary, numbers=True, emoji=True, rules=3, **options
            )

    def __call__(
        self, tags: Tags, texts: pd.Series, guesses: pd.Series | None
    ) -> tuple[Features, Passages | None]:
        if self.tokenizer:
            counts = self._words(count_words(texts.tolist(), self.tokenizer, self.vocabulary), texts)
            return Features(counts, shares=tags.shares, guesses=guesses), None
        whole = Features(self._words(tags.counts, texts), tags.vectors, tags.embeddings, tags.shares, guesses)
        if tags.passage_counts is None or not (several := tags.among_several).any():
            return whole, None
        counts = self._words(tags.passage_counts, passage_texts(passages := tags.passages[several], texts))
        parts = Features(counts, tags.passage_vectors, tags.passage_embeddings, tags.passage_shares[several])
        return whole, Passages(passages["document"].to_numpy(), parts)

    def _words(self, counts: sp.csr_matrix, texts: Sequence[str] | pd.Series) -> sp.csr_matrix:
        """The run's own words add its phrases, lemmas and segmenting."""
        return sp.hstack([wording(texts), counts], "csr", np.float32) if self.by_wording else counts
