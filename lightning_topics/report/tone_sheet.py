"""The workbook's sheet on praise, complaints and the outcome; and their method, which the page shares."""

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.holm import CLEAR
from lightning_topics.analysis.tone.sides import SIDES
from lightning_topics.report.method import sentences
from lightning_topics.report.sheets import Book, Column
from lightning_topics.run.sides import kinds
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.tables.drivers import basis, drivers_of, outcomes
from lightning_topics.run.tables.side_words import side_quotes


def write_tone(book: Book, tables: Tables, topics: pd.DataFrame) -> None:
    """`topics` are those that are shown, by number."""
    if not tables.run.columns.outcome:
        table = topics.reset_index().melt(["topic", "name"], list(SIDES), "tone", "part")
        table = table.sort_values(["tone", "part"], ascending=[True, False], kind="stable")
        note = "The part of the documents that complain of a topic, and the part that praise it."
        columns = _columns(tables, table, {Column("Raised in", "percent", 9): table["part"]})
        book.by_columns("Tone", columns, "Praise and complaints", note, 2)
        return
    for kind in kinds(tables):
        table = drivers_of(tables, kind)
        if kind == "topic":
            table = table.join(topics["name"], "topic", "inner")
        # The costliest complaints first, and then the praise that is worth most.
        merit = -table["impact"] * table["tone"].map(SIDES) * tables.run.tones.better
        table = table.assign(merit=merit, name=table.get("name", table[kind])).sort_values(["tone", "merit"])
        sheet = "Drivers" if kind == "topic" else "Category drivers"
        columns = _columns(tables, table, _figures(tables, kind, table))
        book.by_columns(
            sheet, columns, f"What goes with {tables.run.columns.outcome}", _note(tables, kind), 2
        )


def _figures(tables: Tables, kind: str, table: pd.DataFrame) -> dict[Column, pd.Series]:
    verdicts = np.where(table["p_adjusted"] < CLEAR, "clear", "could be chance")
    columns = {
        Column("Raised in", "percent", 9): table["mentions"],
        Column("Texts", "count", 8): table["documents"],
        Column("Difference", "decimal", 12): table["estimate"],
        Column("95% from", "decimal", 8): table["low"],
        Column("95% to", "decimal", 8): table["high"],
        Column("Impact", "small", 9): table["impact"],
        Column("Verdict", "wrapped", 18): table["no_estimate"].where(table["estimate"].isna(), verdicts),
        Column("Mean of these texts", "decimal", 11): table["outcome"],
    }
    if kind == "topic":
        overall = tables.topics.set_index("topic")
        for name, heading in (
            ("outcome", "Mean of all that raise the topic"),
            ("nps", "Their net promoter score"),
        ):
            if name in overall:
                columns[Column(heading, "decimal", 14)] = table["topic"].map(overall[name])
    return columns


def _columns(
    tables: Tables, table: pd.DataFrame, figures: dict[Column, pd.Series]
) -> dict[Column, pd.Series]:
    """The `figures`, between the subject and what people say of it."""
    columns = {Column("Tone"): table["tone"], Column("Subject", "strong", 32): table["name"]} | figures
    if "topic" in table:
        cells, phrases = pd.MultiIndex.from_frame(table[["topic", "tone"]]), tables.tone_phrases
        said = pd.concat(side_quotes(tables, sign).assign(tone=tone) for tone, sign in SIDES.items())
        for heading, joined in (
            ("Phrases", phrases.groupby(["topic", "tone"])["phrase"].agg(", ".join)),
            ("In their words", said.groupby(["topic", "tone"])["quote"].first()),
        ):
            columns[Column(heading, "wrapped", 50)] = joined.reindex(cells)
    return columns


def _note(tables: Tables, kind: str) -> str:
    run, found, overall = tables.run, basis(tables), outcomes(tables, None).iloc[0]
    others = "topics" if kind == "topic" else "categories"
    weighted = f", weighted by {run.columns.weight}" * bool(run.columns.weight)
    return sentences(
        f"Difference is in {run.columns.outcome}, between the texts that say this and those that do not, "
        f"with the other {' and '.join([others, *found.held])} held fixed. Impact is that times Raised in. "
        "These are associations, and no proof of cause.",
        kind != "topic" and "The categories count the model's tags, with its mistakes.",
        f"The mean is {overall['outcome']:.2f}"
        + (f", and the net promoter score {overall['nps']:+.0f}." if "nps" in overall else "."),
        f"Base: {found.rows.sum():,} documents{weighted}.",
    )
