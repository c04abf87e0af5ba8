"""What the page asks to see, as plain values. Each is small, so that an edit shows at once in a large run."""

from typing import Any

import pandas as pd

from lightning_topics.jobs.results import Results
from lightning_topics.report.method import title_of
from lightning_topics.run.placement import NO_TOPIC
from lightning_topics.run.steps import Add
from lightning_topics.run.tables import browsing, shaping
from lightning_topics.text.words.keywords import split_keywords

View = dict[str, Any]

_REACH = 45  # characters of a passage's text that are shown on each side of it
_EXAMPLES = 8
_OPENING = 300  # characters of an upcoming text, which the page shortens
_UPCOMING = 8


def topics(found: Results) -> View:
    """The most `raised` first, with the hidden ones. Where codes correct a topic, that is its share."""
    state, steps = found.tables, found.tables.edits.shape
    counts, added = browsing.passage_counts(state), [one.new[0] for one in steps if isinstance(one, Add)]
    table = found.topics.assign(raised=lambda own: own["mentions"].fillna(own["share"]))
    table = table.sort_values("raised", ascending=False, kind="stable")
    return {
        "title": title_of(found.run),
        "unit": "passage" if found.run.split else "text",
        "unplaced": counts.get(NO_TOPIC, 0),
        "topics": [
            one
            | {
                "words": found.top_words[topic := one["topic"]],
                "count": counts.get(topic, 0),
                "members": state.contents.members[topic],
                "added": topic in added,
                "made": topic not in found.run.numbers,
            }
            for one in _records(table[["topic", "name", "raised", "hidden", "family"]])
        ],
        "families": [{"family": number, "name": one.name} for number, one in state.naming.families.items()],
    }


def suggestions(found: Results) -> View:
    return {"suggestions": _records(found.suggestions)}


def passages(
    found: Results, topic: int | None, words: str = "", order: browsing.Order = "random", count: int = 20
) -> View:
    keywords = split_keywords(words)
    table = browsing.passages_in(found.tables, topic, keywords, order)
    spread = list(table["topic"].value_counts().items())
    return {"total": len(table), "keywords": keywords, "spread": spread} | _read(found, table[:count])


def places(found: Results, rows: list[tuple[int, int]]) -> View:
    known = browsing.passages_in(found.tables, None, [], "random")
    return _read(found, pd.DataFrame(rows, columns=["row", "passage"], dtype=int).merge(known))


def candidates(found: Results, topic: int, count: int = 10) -> View:
    return _read(found, shaping.candidates(found.tables, topic, count, doubtful=True))


def parts(found: Results) -> View:
    """Of the last split."""
    step, shown = found.tables.edits.shape[-1], {one["topic"]: one for one in topics(found)["topics"]}
    numbers = [*getattr(step, "topics", ())[:1], *step.new]
    return {"parts": [shown[topic] | passages(found, topic, count=_EXAMPLES) for topic in numbers]}


def text(found: Results, row: int) -> View:
    """One text to code, with its passages, its codes so far and the model's tags."""
    coding, spans = found.coding, found.run.tags.passages
    tags = coding.tags(row)
    return {
        "row": row,
        "marks": _records(coding.codes(row)),
        "text": found.run.documents["text"].iloc[row - 1],
        "passages": spans.loc[spans["document"] == row - 1, ["start", "end"]].to_numpy().tolist(),
        "tags": _records(tags),
        "suggested": tags["category"][tags["tagged"].astype(bool)].tolist(),
        "topics": browsing.topics_as_categories(found.tables, row),
    }


def queue(found: Results, teach: bool, skip: list[int]) -> View:
    """The next text. One of the random sample has no tags."""
    rows = (found.coding.to_teach if teach else found.coding.to_sample)(1, skip)["row"].tolist()
    if not rows:
        return {"next": None}
    first = text(found, rows[0])
    return {"next": first | {"suggested": browsing.suggestion(found.tables, rows[0], first["suggested"])}}


def tagged(found: Results, category: str, skip: list[int]) -> View:
    """The next text with this tag, and the start of some that follow it."""
    rows, texts = browsing.tagged_rows(found.tables, category).tolist(), found.run.documents["text"]
    left = [row for row in rows if row not in skip][: 1 + _UPCOMING]
    return {
        "next": text(found, left[0]) if left else None,
        "total": len(rows),
        "upcoming": [{"row": row, "text": texts.iloc[row - 1][:_OPENING]} for row in left[1:]],
    }


def categories(found: Results) -> View:
    return {"categories": found.coding.categories, "progress": found.coding.progress}


def figures(found: Results) -> View:
    """Each category's corrected share of all the texts, as of the last retraining."""
    table, coded = found.categories, found.tables.coded
    if len(table):
        overall = table.reindex(columns=["group", "period"]).fillna("").eq("").all(axis=1)
        table = table.loc[overall, ["category", "share", "low", "high"]]
    return {
        "shares": _records(table),
        "learned": list(found.tables.codes.tags),
        "caution": coded.not_random if coded else "",
        "advice": found.coding.advice,
    }


def _read(found: Results, table: pd.DataFrame) -> View:
    return {"passages": _records(browsing.in_context(found.tables, table, _REACH))}


def _records(table: pd.DataFrame) -> list[View]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
