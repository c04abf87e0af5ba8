"""The report as an Excel workbook, for a client's tables. Hidden topics are left out, as in the page."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import code_table, joined
from lightning_topics.report.charts import write_charts
from lightning_topics.report.crosstab import write_crosstab
from lightning_topics.report.facets import facets_of
from lightning_topics.report.library import origins
from lightning_topics.report.method import method_paragraph, references, sentences, settings_of, title_of
from lightning_topics.report.sheets import (
    MAX_CHARACTERS,
    MAX_ROWS,
    SMALL_BASE,
    Book,
    Column,
    fitting,
    new_book,
)
from lightning_topics.report.tone_sheet import write_tone
from lightning_topics.report.topic_views import shown_topics
from lightning_topics.run.cautions import client_notes
from lightning_topics.run.news import news, news_quotes, trend
from lightning_topics.run.periods import axis_note, short_periods, span
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.tables.topics import quotes

_QUOTES = 3
_BASES = {"tags": "a count of the model's tags", "codes": "corrected by people's codes"}


def write_workbook(tables: Tables, path: Path, beside: Callable[[], object] = tuple) -> None:
    """`beside` is as for `new_book`."""
    topics = shown_topics(tables).set_index("topic")
    topics["name"] += np.where(topics["unsteady"], " (unsteady)", "")
    topics["label"] = topics.index.astype(str) + ". " + topics["name"]
    with new_book(path, tables.mask, beside) as book:
        for table, write in _SHEETS:
            if table in tables.held():
                write(book, tables, topics)
        book.table(
            "Notes",
            [Column("Subject", "strong", 22), Column("Note", "wrapped", 110)],
            _notes(tables),
            "How to read this workbook",
        )


def _base(tables: Tables) -> str:
    weight, overall = tables.run.columns.weight, tables.topics.iloc[0]
    weighted = f", weighted by {weight}; the effective base is {overall['effective']:,.0f}"
    return f"Base: {overall['base']:,} documents{weighted if weight else ''}."


def _topics(book: Book, tables: Tables, topics: pd.DataFrame) -> None:
    said = quotes(tables).groupby("topic")["quote"].agg(list).reindex(topics.index)
    suggested, numbers = tables.naming.written, topics.index.to_series()
    families = {number: tables.naming.families[number].name for number in tables.naming.shown_families}
    steady = topics["unsteady"].map({True: "unsteady", False: "steady"}).where(topics["stability"].notna())
    columns = {
        Column("Topic", "number", 7): numbers,
        Column("Name", "strong", 30): numbers.map(tables.naming.names),
        Column("Family", "wrapped", 24): topics["family"].map(families),
        Column("Share", "percent", 9): topics["share"],
        Column("95% from", "percent", 8): topics["low"],
        Column("95% to", "percent", 8): topics["high"],
        Column("These figures are", "wrapped", 16): topics["basis"].map(_BASES),
        Column("Raised in", "percent", 9): topics["mentions"],
        Column("Main topic of", "count", 10): topics["documents"],
        Column("When refitted", "plain", 11): steady,
        Column("Words", "wrapped", 40): numbers.map(lambda one: ", ".join(tables.contents.top_words[one])),
        Column("Description (model-written)", "wrapped", 45): numbers.map(
            {topic: one.sentence for topic, one in suggested.items() if one.sentence}
        ),
    } | {
        Column(f"Quote {place + 1}", "wrapped", 50): said.astype(object).str.get(place)
        for place in range(_QUOTES)
    }
    note = (
        "Share is a topic's part of the average document. Raised in is the part of the documents that bring "
        f"it up at all. {_base(tables)} See the Notes."
    )
    book.by_columns("Topics", columns, title_of(tables.run), note, 2)


def _changes(book: Book, tables: Tables, topics: pd.DataFrame) -> None:
    steps = trend(tables)
    changes = tables.changes.set_index("topic").loc[topics.index].sort_values("change", ascending=False)
    columns = {
        Column("Topic", "number", 7): changes.index.to_series(),
        Column("Name", "strong", 48): topics["name"][changes.index],
        **_change_columns(tables, changes),
        Column("Beyond chance"): changes["verdict"],
    }
    if len(steps.columns) > 2:
        columns |= {Column(label, "percent"): steps[label][changes.index] for label in steps}
    quoted = news_quotes(tables).groupby("topic")["quote"].first()
    columns[Column("In their words", "wrapped", 60)] = quoted.reindex(changes.index)
    note = _change_note(tables, "A topic's part of the average document.")
    book.by_columns("Changes", columns, "What is new", note, 2)


def _change_columns(tables: Tables, changes: pd.DataFrame) -> dict[Column, pd.Series]:
    held = news(tables).held_fixed
    return {
        Column("Before", "percent", 10): changes["before"],
        Column("Latest", "percent", 10): changes["after"],
        Column("Change", "change", 10): changes["change"],
        **({Column(f"Change, same {held}", "change"): changes["same_mix_change"]} if held else {}),
        Column("95% from", "change", 10): changes["same_mix_low"],
        Column("95% to", "change", 10): changes["same_mix_high"],
    }


def _change_note(tables: Tables, figure: str) -> str:
    about, bases = news(tables), tables.changes.iloc[0]
    return sentences(
        f"{figure} {about.sides} A change is in percentage points.",
        about.mix,
        about.untested
        or (about.held_fixed and f"The interval and the verdict compare the same {about.held_fixed}."),
        tables.run.columns.weight
        and f"Weighted by {tables.run.columns.weight}: the effective bases are "
        f"{bases['effective_after']:,.0f} and {bases['effective_before']:,.0f}.",
    )


def _categories(book: Book, tables: Tables, topics: pd.DataFrame) -> None:
    coder = tables.coder.sort_values(["share", "coded"], ascending=False, kind="stable")
    columns = {
        Column("Category", "strong", 40): coder["category"],
        Column("Share", "percent", 10): coder["share"],
        Column("95% from", "percent", 10): coder["low"],
        Column("95% to", "percent", 10): coder["high"],
        Column("Coded", "count", 10): coder["coded"],
        Column("Precision", "percent", 11): coder["precision"],
        Column("Recall", "percent", 10): coder["recall"],
        Column("More codes to halve the interval", "count", 20): coder["more_codes"],
    }
    note = (
        "A share is of the documents, corrected by the model's mistakes on a sample that people coded. "
        "Precision is the part of the model's tags that people agree with, and recall the part of people's "
        f"codes that it finds. {_base(tables)}"
    )
    if "reliability" in tables.held():
        alphas = tables.reliability.set_index("category")["alpha"]
        columns[Column("Agreement between people (alpha)", "decimal", 20)] = coder["category"].map(alphas)
    book.by_columns("Categories", columns, tables.run.asked["title"] or "The categories", note, 1)


def _category_changes(book: Book, tables: Tables, topics: pd.DataFrame) -> None:
    changes = tables.category_changes.sort_values("change", ascending=False, kind="stable")
    columns = {Column("Category", "strong", 48): changes["category"], **_change_columns(tables, changes)}
    columns[Column("Beyond chance")] = changes["clear"].map({True: "yes", False: ""})
    note = _change_note(tables, "A category's corrected part of the documents.")
    book.by_columns("Category changes", columns, "How the categories changed", note, 1)


def _trends(book: Book, tables: Tables, topics: pd.DataFrame) -> None:
    run = tables.run
    filled = tables.trends[tables.trends["group"].isna() | (tables.trends["documents"] > 0)]
    by_topic = {topic: own.reset_index(drop=True) for topic, own in filled.groupby("topic")}
    cells, columns = by_topic[topics.index[0]], {}
    if grouped := tables.plan.groups is not None:
        columns[Column(str(run.columns.group), "plain", 22)] = cells["group"].fillna("All")
    columns |= {Column("Period"): cells["period"], Column("Base", "count", 9): cells["documents"]}
    if run.columns.weight:
        columns[Column("Effective base", "count", 10)] = cells["effective"]
    assert tables.plan.bins is not None
    short = cells["period"].isin(np.array(tables.plan.bins.labels)[short_periods(tables)])
    cautions = np.select(
        [short, cells["effective"].fillna(0).round() < SMALL_BASE], ["cut short", "small base"], ""
    )
    columns[Column("Caution")] = pd.Series(cautions.tolist()).replace("", None)
    for topic, label in topics["label"].items():
        columns[Column(label, "percent", 16)] = by_topic[topic]["share"]
    if tables.coded:
        for name, own in tables.categories.dropna(subset="period").groupby("category", sort=False):
            columns[Column(f"Category: {name}", "percent", 16)] = (
                own["share"].reset_index(drop=True).reindex(cells.index)
            )
    note = (
        f"Each figure is a topic's part of the average document in that period. A base under {SMALL_BASE} is "
        f"small, and can stand out by chance. A blank has too few documents or codes. {axis_note(tables)}"
    )
    book.by_columns("Trends", columns, "Topics over time", note, 1 + grouped)


def _rows(book: Book, tables: Tables, topics: pd.DataFrame) -> None:
    """Only the columns that the page has too. The others may name people, and stay in documents.csv."""
    run, rows = tables.run, tables.texts
    about, main = origins(tables, np.arange(len(rows))), tables.main_topic
    main = main.where(main.isin(topics.index))
    names = {"group": run.columns.group, "date": run.columns.time}
    columns = {Column("Row", "number", 8): rows.index.to_series()}
    columns |= {
        Column(str(names[role]), "plain", 17): pd.Series(cells, dtype=object) for role, cells in about.items()
    }
    for facet in facets_of(tables):
        if facet.key not in ("group", "period", "category", "tone", "outcome"):
            columns[Column(facet.name, "plain", 16)] = pd.Series(
                np.array([*(fitting(tables.mask(level), "") for level in facet.levels), None])[facet.codes]
            )
    if run.columns.weight:
        columns[Column(run.columns.weight, "decimal", 10)] = rows["weight"]
    if run.columns.outcome:
        columns[Column(run.columns.outcome, "as it is", 10)] = rows["outcome"]
    columns[Column("Main topic", "number", 9)] = main
    columns[Column("Its name", "plain", 36)] = main.map(topics["name"])
    raised = tables.mentions[topics.index].astype("boolean").reindex(rows.index)
    listed = joined(raised.fillna(False).set_axis(topics["name"], axis=1)).fillna("")
    columns[Column("Topics raised", "plain", 40)] = _fitting(listed, "")
    if tables.coded:
        columns[Column("Category", "plain", 24)] = run.codes.answers["category"]
        columns[Column("Confidence", "percent", 13)] = run.codes.answers["confidence"]
    columns[Column("Not counted", "plain", 15)] = rows["set_aside"].where(rows["set_aside"] != "")
    columns[Column("Text", "plain", 90)] = _fitting(rows["text"], "All of it is in row {} of documents.csv.")
    for topic, label in topics["label"].sort_index().items():
        columns[Column(label, "as it is", 16)] = raised[topic]
    if tables.coded:
        kinds, cells = pd.factorize(run.codes.answers["category"].fillna(""))
        given = code_table(pd.Series(cells)).reindex(columns=tables.coded.codes.columns, fill_value=False)
        for name, own in given.iloc[kinds].astype("boolean").items():
            columns[Column(f"Category: {name}", "as it is", 16)] = own.where(tables.plan.used)
    book.long_table("Rows", columns)


def _fitting(texts: pd.Series, whole: str) -> pd.Series:
    """By row. `whole` has a place for the row's number."""
    long = texts[texts.str.len() >= MAX_CHARACTERS / 2]
    cut = pd.Series([fitting(text, whole.format(row)) for row, text in long.items()], long.index, object)
    return texts.astype(object).mask(texts.index.isin(cut.index), cut) if len(cut) else texts


def _notes(tables: Tables) -> Iterator[tuple[str, str]]:
    run = tables.run
    dates = f" The dates are {span(tables)}." if tables.plan.bins else ""
    yield (
        "What this is",
        f"{title_of(run)}. A model found the topics, the subjects that many texts share.{dates}",
    )
    yield "Base", _base(tables).removeprefix("Base: ") + f" A base under {SMALL_BASE} is marked as small."
    yield from (("Caution", caution) for caution in client_notes(tables))
    if tables.naming.hidden:
        yield "Left out", "The report's author left some topics out, so the shares do not add up to 100%."
    yield (
        "Share",
        "Each document is divided among the topics, and a topic's share is its mean over the documents. "
        "The 95% interval allows for the sampling of documents, and not for wrongly tagged texts.",
    )
    yield "Raised in", "The part of the documents that raise a topic. These can add up to more than 100%."
    yield "Main topic of", "The number of documents in which a topic is the largest. It is never weighted."
    if tables.coded:
        yield (
            "Category",
            "In Rows it is a person's code, or the model's tag. Quote Categories, and no count of these.",
        )
    if (tables.topics["basis"] == "tags").any():
        yield (
            "Count of tags",
            "It holds the model's mistakes, so it has no interval. For a real figure, code a random sample.",
        )
    if run.asked["refits"]:
        yield (
            "Unsteady",
            "The topic did not reliably come back when the model was fitted again. Read its texts before you "
            "quote its size, or quote its family.",
        )
    if run.columns.weight:
        yield "Effective base", "The number of equally weighted documents that would be as precise (Kish's)."
    yield (
        "Rows",
        f"After each text is a 1 or a 0 for each topic{' and category' * bool(tables.coded)}, or a blank "
        f"where the row is not counted. A cell holds {MAX_CHARACTERS:,} characters, so a longer text is cut, "
        "and says so. "
        f"Past {MAX_ROWS - 1:,} rows, the rest are on the sheets Rows 2, Rows 3 and so on.",
    )
    for sentence, documents in run.words.boilerplate[["sentence", "documents"]].itertuples(index=False):
        yield "Wording left out", f"{tables.mask(sentence)[:400]} (in {documents:,} documents)"
    yield "Method", method_paragraph(tables)
    yield from (("Reference", reference) for reference in references(tables))
    yield "Settings", "; ".join(f"{name}: {value}" for name, value in settings_of(run).items())


# The sheets in their order, each with the table that a run must hold for it.
_SHEETS = [
    ("categories", _categories),
    ("topics", _topics),
    ("tone_phrases", write_tone),
    ("category_changes", _category_changes),
    ("changes", _changes),
    ("topics", write_charts),
    ("topics", write_crosstab),
    ("trends", _trends),
    ("documents", _rows),
]
