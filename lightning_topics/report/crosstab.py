"""The workbook's cross-table: topics, categories and the outcome under a banner of every column of labels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

import pandas as pd

from lightning_topics.analysis.stats.effects import column_letters, significance_letters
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
        for level, small in (_effective(banner) < SMALL_BASE).items():
            columns += [
                Column(f"{level} ({table.letters[banner.name][level]}){' *' * small}", "percent", 14),
                Column("", "letters", min(2 + len(banner.bases), 12)),
            ]
    title = f"Topics by {', '.join(str(banner.name) for banner in table.banners[1:])}"
    book.table("Groups", columns, table.rows(topics), title, table.note(), over=over)


def _effective(banner: Banner) -> pd.Series:
    return banner.bases["effective"].fillna(0).round()


class _Crosstab:
    def __init__(self, tables: Tables) -> None:
        self.tables, self.banners = tables, banners(tables)
        sizes = [len(banner.bases) for banner in self.banners[1:]]
        letters = column_letters(sum(sizes))
        self.letters = {
            banner.name: dict(zip(banner.bases.index, letters[first:], strict=False))
            for banner, first in zip(self.banners[1:], accumulate(sizes, initial=0), strict=False)
        }

    def rows(self, topics: pd.DataFrame) -> Iterator[Row]:
        tables, columns = self.tables, self.tables.run.columns
        yield self._line("Base: documents", lambda one: one.bases["documents"], "count")
        if columns.weight:
            yield self._line("Effective base", lambda one: one.bases["effective"], "count")
        for name, label in ("outcome", f"Mean {columns.outcome}"), ("nps", "Net promoter score"):
            if name in self.banners[0].bases:
                yield self._line(label, lambda one, name=name: one.bases[name], "decimal")  # type: ignore[misc]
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
                    yield self._line(name, _of("topics", column, topic), marks=marks.get(topic, {}))

    def note(self) -> str:
        columns = self.tables.run.columns
        parts = [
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
        ]
        return " ".join(part for part in parts if part)

    def _categories(self) -> Iterator[Row]:
        assert self.tables.coded
        keys = self.tables.coded.codes.columns
        marks = self._marks("categories", keys)
        yield self._heading("Categories: corrected share of the documents")
        yield self._line("Base: coded documents", coded := _of("categories", "coded", keys[0]), "count")
        for key in self.tables.coder.sort_values("share", ascending=False, kind="stable")["category"]:
            yield self._line(key, _of("categories", "share", key), marks=marks.get(key, {}), base=coded)
            for label, column in ("95% from", "low"), ("95% to", "high"):
                yield self._line(Styled(label, "under"), _of("categories", column, key), "faint percent")

    def _marks(self, of: str | None, keys: pd.Index) -> dict[Any, dict[tuple[str, str], str]]:
        """By key, and then by banner and level: the letters from the tests of the page's Compare view."""
        marks: dict[Any, dict[tuple[str, str], str]] = {key: {} for key in keys}
        for name, _, effects in all_contrasts(self.tables, of) if of else ():
            own = self.letters.get(name, {})
            shifted = dict(zip(column_letters(len(own)), own.values(), strict=True))
            for level, cells in significance_letters(effects, list(own), keys).items() if own else ():
                for key, cell in cells.items():
                    marks[key][name, level] = " ".join(shifted[letter] for letter in cell.split())
        return marks

    def _heading(self, title: str) -> Row:
        width = 1 + 2 * sum(map(len, self.letters.values()))
        return [Styled(title, "section"), *[Styled("", "section")] * width]

    def _line(
        self,
        label: object,
        figures: Figures,
        style: str = "percent",
        marks: Mapping[Any, str] | None = None,
        base: Figures = _effective,
    ) -> Row:
        cells = [label, Styled(figures(self.banners[0]).iloc[0], style)]
        for banner in self.banners[1:]:
            own, small = figures(banner), base(banner) < SMALL_BASE
            for level in banner.bases.index:
                shaded = bool(small[level]) and style in ("percent", "decimal")
                cells += [
                    Styled(own[level], "shaded " * shaded + style),
                    (marks or {}).get((banner.name, level), ""),
                ]
        return cells


def _of(table: str, column: str, key: Any) -> Figures:
    return lambda banner: getattr(banner, table)[column].loc[key]
