"""The workbook's cross-table: topics, categories and the outcome under a banner of every column of labels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from lightning_topics.analysis.stats.effects import significance_letters
from lightning_topics.report.method import sentences
from lightning_topics.report.sheets import SMALL_BASE, Book, Column, Styled
from lightning_topics.run.banners import Banner, banners
from lightning_topics.run.contrasts import all_contrasts
from lightning_topics.run.tables.declared import Tables

Row = Sequence[object]
Figures = Callable[[Banner], pd.Series]  # by level

_BASES = {"tags": " (count of tags)", "codes": " (corrected by codes)"}


def write_crosstab(book: Book, tables: Tables, topics: pd.DataFrame) -> None:
    """A run with no column of labels gets no sheet."""
    table = _Crosstab(tables)
    if len(table.banners) == 1:
        return
    columns, over = [Column("", "wrapped", 58), Column("All", "percent", 10)], []
    for banner in table.banners[1:]:
        over.append((len(columns), len(columns) + 2 * len(banner.bases) - 1, str(banner.name)))
        for level, small in table.small[banner.name].items():
            columns += [
                Column(f"{level} ({table.letters[banner.name][level]}){' *' * small}", "percent", 14),
                Column("", "letters", min(2 + len(banner.bases), 12)),
            ]
    title = f"Topics by {', '.join(str(banner.name) for banner in table.banners[1:])}"
    book.table("Groups", columns, table.rows(topics), title, table.note(), over=over)


class _Crosstab:
    def __init__(self, tables: Tables) -> None:
        self.tables, self.banners, letters = tables, banners(tables), map(xl_col_to_name, count())
        self.letters = {
            one.name: dict(zip(one.bases.index, letters, strict=False)) for one in self.banners[1:]
        }
        self.small = {one.name: one.bases["effective"].fillna(0).round() < SMALL_BASE for one in self.banners}

    def rows(self, topics: pd.DataFrame) -> Iterator[Row]:
        tables, columns = self.tables, self.tables.run.columns
        for name, label, style in (
            ("documents", "Base: documents", "count"),
            ("effective", columns.weight and "Effective base", "count"),
            ("outcome", f"Mean {columns.outcome}", "decimal"),
            ("nps", "Net promoter score", "decimal"),
        ):
            if label and name in self.banners[0].bases:
                yield self._line(label, _of("bases", name, slice(None)), style)
        if tables.coded:
            yield from self._categories()
        names = topics["label"] + topics["basis"].map(_BASES).fillna("")
        for title, column, tested in (
            ("Topics: share of the average document", "share", "shares"),
            ("Topics: documents that raise them", "mentions", "mentions"),
            ("Topics: documents that praise them (not tested)", "praise", None),
            ("Topics: documents that complain of them (not tested)", "complaint", None),
        ):
            if column in self.banners[0].topics:
                marks = self._marks(tested, tables.shares.columns)
                yield self._heading(title)
                for topic, name in names.items():
                    yield self._line(name, _of("topics", column, topic), marks=marks[topic])

    def note(self) -> str:
        columns = self.tables.run.columns
        return sentences(
            "A letter names a column under the same heading that the figure is clearly above (p < 0.05, with "
            "Holm's correction).",
            f"A starred column or a shaded figure has a base under {SMALL_BASE}: read it with care.",
            *(
                f"The tests by {name} compare documents of the same {' and '.join(held)}, as the "
                "percentages do not."
                for name, held, _ in all_contrasts(self.tables)
                if held and name in self.letters
            ),
            self.tables.plan.clusters is not None
            and f"Documents of one {columns.cluster} are not taken as independent.",
            self.tables.coded and "A category's cell is blank where too few documents are coded.",
            columns.weight and f"Percentages are weighted by {columns.weight}.",
        )

    def _categories(self) -> Iterator[Row]:
        assert self.tables.coded
        keys = self.tables.coded.codes.columns
        marks = self._marks("categories", keys)
        yield self._heading("Categories: corrected share of the documents")
        yield self._line("Base: coded documents", coded := _of("categories", "coded", keys[0]), "count")
        for key in self.tables.coder.sort_values("share", ascending=False, kind="stable")["category"]:
            yield self._line(key, _of("categories", "share", key), marks=marks[key], base=coded)
            for label, column in ("95% from", "low"), ("95% to", "high"):
                yield self._line(Styled(label, "under"), _of("categories", column, key), "faint percent")

    def _marks(self, of: str | None, keys: pd.Index) -> dict[Any, dict[str | None, pd.Series]]:
        """By key, banner and level: the letters from the tests of the page's Compare view."""
        tested = {
            name: significance_letters(effects, self.letters[name], keys)
            for name, _, effects in (all_contrasts(self.tables, of) if of else ())
            if name in self.letters
        }
        return {key: {name: table.loc[key] for name, table in tested.items()} for key in keys}

    def _heading(self, title: str) -> Row:
        width = 1 + 2 * sum(map(len, self.letters.values()))
        return [Styled(title, "section"), *[Styled("", "section")] * width]

    def _line(
        self,
        label: object,
        figures: Figures,
        style: str = "percent",
        marks: Mapping[Any, pd.Series] | None = None,
        base: Figures | None = None,
    ) -> Row:
        cells = [label, Styled(figures(self.banners[0]).iloc[0], style)]
        for banner in self.banners[1:]:
            own, letters = figures(banner), (marks or {}).get(banner.name, {})
            small = base(banner) < SMALL_BASE if base else self.small[banner.name]
            for level in banner.bases.index:
                shaded = bool(small[level]) and style in ("percent", "decimal")
                cells += [Styled(own[level], "shaded " * shaded + style), letters.get(level, "")]
        return cells


def _of(table: str, column: str, key: Any) -> Figures:
    return lambda banner: getattr(banner, table)[column].loc[key]
