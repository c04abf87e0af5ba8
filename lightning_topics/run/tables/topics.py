"""The tables that describe the topics and their families."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from lightning_topics.analysis.names import typical as examples
from lightning_topics.analysis.stats.stability import COLUMNS, size_range
from lightning_topics.analysis.stats.together import raised_together
from lightning_topics.analysis.stats.trends import shares_overall
from lightning_topics.run.entries import added_words, entry_sizes
from lightning_topics.run.memo import derived
from lightning_topics.run.own_words import own_words
from lightning_topics.run.sides import with_sides
from lightning_topics.run.state import RunState
from lightning_topics.run.tables.drivers import outcomes
from lightning_topics.text.words.stop_words import foreign_language

_WORDS = 15


@derived
def topics(state: RunState) -> pd.DataFrame:
    """A merged topic has its weakest member's `stability`, and one that was shaped by hand has none."""
    table, naming = _sizes(state).copy(), state.naming
    table.insert(1, "name", table["topic"].map(naming.names))
    table.insert(table.columns.get_loc("documents"), "hidden", table["topic"].isin(naming.hidden))
    family = table["topic"].map(naming.family_of).astype("Int64")
    table.insert(table.columns.get_loc("documents") + 1, "family", family)
    return entry_sizes(state).applied(table)


@derived
def _sizes(state: RunState) -> pd.DataFrame:
    run, plan, contents = state.run, state.plan, state.contents
    numbers, members = list(contents.members), contents.members.values()
    tested = run.refits.stability[~run.refits.stability["topic"].isin(contents.reshaped)]
    returns = tested.groupby("topic")["returned"].mean().astype(float)
    npmi = pd.Series(run.topics.npmi, run.numbers).drop(contents.reshaped, errors="ignore")
    largest = np.bincount(state.shares.to_numpy().argmax(1), plan.weights, len(numbers))
    overall = with_sides(
        state,
        lambda raised: shares_overall(state.shares, plan.clusters, plan.weights, raised, plan.intervals),
    )
    counts = state.main_topic[plan.used].value_counts().reindex(numbers, fill_value=0)
    sizes = size_range(tested.reindex(columns=COLUMNS), counts)
    sizes = sizes.where(pd.Series([len(own) == 1 for own in members], numbers), axis=0)
    return pd.DataFrame(
        {
            "topic": numbers,
            "words": [in_one_cell(words) for words in contents.top_words.values()],
            "share": overall["share"],
            "leads": largest / largest.sum(),
            "stability": [returns.reindex(own).min(skipna=False) for own in members],
            "npmi": [npmi.get(own[0], np.nan) if len(own) == 1 else np.nan for own in members],
            "merged": [" ".join(map(str, own[1:])) for own in members],
            "documents": counts.to_numpy(np.int64),
            **_languages(state),
            **{name: sizes[name].array for name in ("fewest", "most")},
            **overall.drop(columns=["topic", "share"]).rename(columns={"documents": "base"}),
            **outcomes(state, "topic"),
        }
    )


def _languages(state: RunState) -> dict[str, list[str]]:
    if not state.run.ways.marks_languages:
        return {}
    leading, named = state.contents.top_words.values(), state.run.asked["language"]
    return {"language": [foreign_language(words, named) or "" for words in leading]}


@derived
def families(state: RunState) -> pd.DataFrame:
    """`share` and `documents` are the sums of the topics'. In `mentions`, a text counts once."""
    table, lines = topics(state).set_index("topic"), []
    for number, (name, shared, members, *_) in state.naming.families.items():
        sums = (table.loc[members, column].sum() for column in ("share", "documents"))
        raised = np.average(state.mentions[members].any(axis=1), weights=state.plan.weights)
        lines.append((number, name, in_one_cell(shared), " ".join(map(str, members)), *sums, raised))
    return pd.DataFrame(
        lines, columns=["family", "name", "words", "topics", "share", "documents", "mentions"]
    )


@derived
def words(state: RunState) -> pd.DataFrame:
    """Each topic's leading words and their `relevance`: p · log(p / the word's overall probability)."""
    lines = [
        (topic, state.run.words.vocabulary[word], float(scores[word]))
        for topic, scores in state.contents.word_scores.items()
        if topic not in state.contents.absent
        for word in np.argsort(-scores, kind="stable")[:_WORDS]
    ]
    return state.named(pd.DataFrame(lines, columns=["topic", "word", "relevance"]))


@derived
def typical(state: RunState) -> pd.DataFrame:
    """Each topic's most typical passages, indexed as in `counted_passages`."""
    return state.named(_typical(state))


@derived
def _typical(state: RunState) -> pd.DataFrame:
    tables, passages, read = [], state.counted_passages, partial(own_words, state)
    for (topic, leading), shares in zip(
        state.contents.top_words.items(), state.passage_shares.T, strict=True
    ):
        best = examples.typical_passages(passages, shares, leading, read) if leading else []
        tables.append(passages.iloc[best].assign(topic=topic, share=shares[best]))
    table = pd.concat(tables)
    return table[["topic", "row", "passage", "share"]].assign(
        text=pd.Series(read(table), table.index, object)
    )


@derived
def quotes(state: RunState) -> pd.DataFrame:
    """Two or three short sentences for each topic, by different authors."""
    return quotes_among(state, dict.fromkeys(state.contents.members, np.ones(state.counted.sum(), bool)))


def quotes_among(state: RunState, chosen: dict[int, np.ndarray]) -> pd.DataFrame:
    """`topic`, `row`, `passage` and `quote`, from the `counted_passages` that are chosen for each topic."""
    texts, passages, found = state.texts, state.counted_passages, []
    who = texts.get("cluster", texts.get("group", texts.index.to_series()))
    authors = pd.factorize(who)[0][passages["row"] - 1]
    for topic, own in chosen.items():
        if (leading := state.contents.top_words[topic]) and own.any():
            some = passages if own.all() else passages[own]
            shares = state.passage_shares[own, state.shares.columns.get_loc(topic)]
            for place, quote in examples.quotes(
                some, shares, leading, authors[own], partial(own_words, state)
            ):
                found.append((topic, some["row"].iat[place], some["passage"].iat[place], quote))
    return pd.DataFrame(found, columns=["topic", "row", "passage", "quote"])


@derived
def together(state: RunState) -> pd.DataFrame:
    """The pairs of a `topic` and an `other` that texts raise together more often than chance."""
    return state.named(_together(state))


@derived
def _together(state: RunState) -> pd.DataFrame:
    return raised_together(state.mentions, state.plan.clusters, state.plan.weights)


@derived
def codebook(state: RunState) -> pd.DataFrame:
    """For each `keyword`, the `documents` that hold it; and its entry's `added` words, or `absent`."""
    book, added = state.run.codebook, added_words(state)
    entries = state.named(pd.DataFrame({"topic": range(len(book.names))}))
    table = entries.merge(book.keywords.astype({"topic": int}), "left", "topic")
    return table.astype({"documents": "Int64"}).assign(
        absent=table["topic"].isin(book.absent),
        added=table["topic"].map(lambda topic: in_one_cell(added[topic])),
    )


def in_one_cell(words: Iterable[str]) -> str:
    """With spaces between the words, and so with underscores within a phrase."""
    return " ".join(word.replace(" ", "_") for word in words)
