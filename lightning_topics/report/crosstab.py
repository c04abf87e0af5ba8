"""The workbook's table of topics and categories by group, with bases and significance letters."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from lightning_topics.analysis.stats.effects import column_letters, significance_letters
from lightning_topics.report.sheets import Book, Column, Styled
from lightning_topics.run.contrasts import all_contrasts
from lightning_topics.run.tables.declared import Tables

Row = Sequence[object]


def write_crosstab(book: Book, tables: Tables, topics: pd.DataFrame) -> None:
    """The letters come from the tests of the page's Compare view."""
    run = tables.run
    cells = pd.concat([tables.topics.assign(group=None, documents=tables.topics["base"]), tables.groups])
    bases = cells.drop_duplicates("group")
    levels = bases["group"].tolist()[1:]
    columns = [Column("", "wrapped", 58), Column("All", "percent", 10)]
    for level, letter in zip(levels, column_letters(len(levels)), strict=True):
        columns += [
            Column(f"{level} ({letter})", "percent", 14),
            Column("", "letters", min(2 + len(levels), 12)),
        ]

    def line(label: str, values: Sequence[Any], letters: Sequence[str] = (), style: str = "percent") -> Row:
        marks = letters or [""] * len(levels)
        pairs = [
            cell
            for value, mark in zip(values[1:], marks, strict=True)
            for cell in (Styled(value, style), mark)
        ]
        return [label, Styled(values[0], style), *pairs]

    def section(
        title: str, names: Mapping[Any, str], values: pd.Series, letters: pd.DataFrame
    ) -> Iterator[Row]:
        yield [Styled(title, "section"), *[Styled("", "section")] * (len(columns) - 1)]
        for key, name in names.items():
            yield line(name, values[key].tolist(), letters.loc[key].tolist())

    rows = [line("Base: documents", bases["documents"].tolist(), style="count")]
    if run.columns.weight:
        rows.append(line("Effective base", bases["effective"].tolist(), style="count"))
    labels = topics["name"] + topics["unsteady"].map({True: " (unsteady)", False: ""})
    labels += topics["basis"].map({"tags": " (count of tags)", "codes": " (corrected by codes)"}).fillna("")
    names, by_topic = (
        {topic: f"{topic}. {label}" for topic, label in labels.items()},
        cells.set_index("topic"),
    )
    held: list[str] = []

    def letters(of: str, keys: pd.Index) -> pd.DataFrame:
        found = [one for one in all_contrasts(tables, of) if one.covariate == run.columns.group]
        held[:], effects = found[0][1:] if found else ([], [])
        return significance_letters(effects, levels, keys)

    keys = tables.shares.columns
    rows += section(
        "Topics: share of the average document", names, by_topic["share"], letters("shares", keys)
    )
    rows += section(
        "Topics: documents that raise them", names, by_topic["mentions"], letters("mentions", keys)
    )
    if tables.coded:
        sizes = tables.categories[tables.categories["period"].isna()].set_index("category")
        keys = tables.coded.codes.columns
        title, marks = "Categories: corrected share of the documents", letters("categories", keys)
        rows += section(title, dict(zip(keys, keys, strict=True)), sizes["share"], marks)
        rows.append(line("Base: coded documents", sizes["coded"][keys[0]].tolist(), style="count"))
    note = "A letter names a column that the figure is clearly above (p < 0.05, with Holm's correction)."
    if held:
        note += f" The tests compare documents of the same {' and '.join(held)}, as the percentages do not."
    if tables.plan.clusters is not None:
        note += f" Documents of one {run.columns.cluster} are not taken as independent."
    if run.columns.weight:
        note += f" Percentages are weighted by {run.columns.weight}."
    book.table("Groups", columns, rows, f"Topics by {run.columns.group}", note)
