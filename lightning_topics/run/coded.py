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


def with_codes(run: Run, codes: pd.Series, source: str, overwrite: bool) -> tuple[Run, str]:
    """The run with more codes, given by their rows' positions; and a sentence on what changed.

    A sheet may correct its own earlier codes. It replaces those from another `source` only with `overwrite`.
    """
    documents = run.documents.reindex(columns=run.documents.columns.union(["code", "coded_in"], sort=False))
    documents = documents.astype({"code": object, "coded_in": object})
    earlier = documents.loc[codes.index].dropna(subset="code")
    changed = earlier[earlier["code"].map(code_key) != codes[earlier.index].map(code_key)]
    if len(clashes := changed[changed["coded_in"] != source]) and not overwrite:
        row = clashes.index[0]
        where = clashes["coded_in"].fillna(run.columns.check or "").iloc[0]
        raise InputError(
            f"Row {row + 1} has two different codes: {listing([codes[row]])} now, and "
            f"{listing([clashes['code'].iloc[0]])} from {where!r}. {len(clashes):,} of the rows clash like "
            "this. Correct them, or add --overwrite to take the new codes."
        )
    documents.loc[codes.index, "code"], documents.loc[codes.index, "coded_in"] = codes, source
    said = f"Added {len(codes) - len(earlier):,} codes" + f" and changed {len(changed):,}" * bool(
        len(changed)
    )
    run = with_coder(replace(run, rows=replace(run.rows, documents=documents)))
    return run, f"{said}. The run has {documents['code'].notna().sum():,}."


def with_coder(run: Run) -> Run:
    """The run with a coder that has learned from all of its codes."""
    documents = run.documents
    features, passages = _features(run, run.tags, documents["text"].tolist(), documents.get("guess"))
    coder, coding = fit_coder(features, code_table(documents["code"]), passages)
    return replace(run, codes=stored_coding(coding, Codes(run.codes.drawn, coder.to_arrays())))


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
