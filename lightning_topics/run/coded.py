"""People's codes into a run, and the coder that learns from them. The topics never see them."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from lightning_topics.analysis.categories.coder import Coder, Coding, fit_coder
from lightning_topics.analysis.categories.codes import code_table
from lightning_topics.analysis.categories.ridge import Features, Passages
from lightning_topics.errors import InputError
from lightning_topics.run.code_sheet import code_key
from lightning_topics.run.parts import Codes, Run, Tags
from lightning_topics.tables.columns import listing
from lightning_topics.text.words.tokenizer import Tokenizer
from lightning_topics.text.words.vocabulary import count_words


def with_codes(run: Run, codes: pd.Series, source: str | None, overwrite: bool = False) -> tuple[Codes, str]:
    """The run's codes and these, given by their rows' positions; and a sentence on what changed.

    `source` is their sheet, or None for the check column. A sheet may correct its own earlier codes. It
    replaces those from another source only with `overwrite`.
    """
    given = run.codes.given
    earlier = given.loc[given.index.intersection(codes.index)]
    changed = earlier[earlier["code"].map(code_key) != codes[earlier.index].map(code_key)]
    if len(clashes := changed[changed["coded_in"] != source]) and not overwrite:
        row = clashes.index[0]
        where = clashes["coded_in"].fillna(run.columns.check or "").iloc[0]
        raise InputError(
            f"Row {row + 1} has two different codes: {listing([codes[row]])} now, and "
            f"{listing([clashes['code'].iloc[0]])} from {where!r}. {len(clashes):,} of the rows clash like "
            "this. Correct them, or add --overwrite to take the new codes."
        )
    new = pd.DataFrame({"code": codes, "coded_in": source}, dtype=object)
    given = pd.concat([given.drop(earlier.index), new]).sort_index() if len(given) else new.sort_index()
    said = f"Added {len(codes) - len(earlier):,} codes" + f" and changed {len(changed):,}" * (
        len(changed) > 0
    )
    return _learned(run.with_codes(replace(run.codes, given=given))), f"{said}. The run has {len(given):,}."


def _learned(run: Run) -> Codes:
    """With a coder that has learned from all of the run's codes."""
    documents = run.documents
    features, passages = _features(run, run.tags, documents["text"].tolist(), documents.get("guess"))
    coder, coding = fit_coder(features, code_table(run.code_cells()), passages)
    return stored_coding(coding, replace(run.codes, coder=coder.to_arrays()))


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
        counts = count_words(texts, Tokenizer(keep_words=words, numbers=True, emoji=True, **options), words)
        return Features(counts, shares=tags.shares, guesses=guesses), None
    whole = Features(tags.counts, tags.vectors, tags.embeddings, tags.shares, guesses)
    if tags.passage_counts is None or not (several := tags.among_several).any():
        return whole, None
    parts = tags.passage_counts, tags.passage_vectors, tags.passage_embeddings, tags.passage_shares[several]
    return whole, Passages(tags.passages["document"].to_numpy()[several], Features(*parts))
