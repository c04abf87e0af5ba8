"""What the analyst holds in Python: a run's tables, and all that she can do with them."""

import html
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.jobs.coding import Coding
from lightning_topics.jobs.fitting.run_model import StoredModel
from lightning_topics.jobs.progress import sayer
from lightning_topics.jobs.saving import OpenRun, Saved, claimed_for_run, write_run
from lightning_topics.notes import Note
from lightning_topics.run import cautions, folder
from lightning_topics.run.archive import load_run
from lightning_topics.run.code_sheet import each_sheet, read_codes
from lightning_topics.run.coded import up_to_date, with_sheets
from lightning_topics.run.edits import Edits
from lightning_topics.run.edits_file import read_edits
from lightning_topics.run.recent_codes import with_recent
from lightning_topics.run.steps import Add, Move, Split, as_places
from lightning_topics.run.tables import categories, rows, shaping
from lightning_topics.run.tables.declared import TABLES, Tables
from lightning_topics.tables.columns import listing
from lightning_topics.text.words.keywords import split_keywords

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Topic = int | str  # its number or its name

_TRENDS = 6


class Results(OpenRun):
    """What `explore`, `update` and `open_run` return. Changes stay in memory until `save`.

    Each CSV file of a run is a DataFrame here, under the same name: `topics`, `documents`, `effects` and so
    on. One is empty where the run has no data for it.
    """

    def __getattr__(self, name: str) -> pd.DataFrame:
        return getattr(self.tables, name) if name in TABLES else super().__getattribute__(name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *TABLES]

    @property
    def names(self) -> dict[int, str]:
        return self.tables.naming.names

    @property
    def top_words(self) -> dict[int, list[str]]:
        return self.tables.contents.top_words

    @property
    def shares(self) -> pd.DataFrame:
        """The rows that count × the topics, by `row`."""
        return self.tables.shares

    @property
    def mentions(self) -> pd.DataFrame:
        """As `shares`: whether each text raises each topic."""
        return self.tables.mentions

    @property
    def main_topic(self) -> pd.Series:
        """By `row`: its largest topic, or a missing value where it has none."""
        return self.tables.main_topic

    @property
    def rows(self) -> pd.DataFrame:
        """By `row`: the columns that the run used, why a row is `set_aside`, and its main topic."""
        return rows.rows(self.tables)

    @property
    def agreement(self) -> dict[str, float] | None:
        """How far the topics agree with people's codes."""
        return found.overall if (found := categories.agreement(self.tables)) else None

    @property
    def notes(self) -> list[Note]:
        """What was left out, and what to be careful with."""
        return cautions.notes(self.tables)

    def similar(self, row: int, n: int = 10) -> pd.DataFrame:
        """The n rows whose topics are most like this one's."""
        return rows.similar(self.tables, row, n)

    def save(self, out: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> Self:
        """Write the run into the folder `out`, or again into its own. `overwrite` replaces another run."""
        if out is None and self.saved is None:
            raise InputError("This run has no folder yet. Name one: save('results').")
        target = self.saved.folder if out is None and self.saved else Path(out or "").expanduser()
        own = self.saved is not None and self.saved.is_in(target)
        if out is None and not (own or overwrite) and (target / folder.RUN).is_file():
            raise FileExistsError(
                f"The run in {target} has changed since it was opened, as by the workbench. Open it again, "
                "or save this one in another folder."
            )
        with claimed_for_run(target, overwrite or own) as earlier:
            write_run(self, target, earlier, print)
        return self

    def rename(self, names: Topic | Mapping[Any, str], name: str | None = None) -> Self:
        """`rename(3, "Tariffs")`, or `rename({3: "Tariffs", 4: "Farms"})`. An empty name removes one."""
        given = names if isinstance(names, Mapping) else {names: name}
        tidy = {self._number(topic): _tidy(text) for topic, text in given.items()}
        return self._edited(self.tables.edits.renamed(tidy))

    def merge(self, *topics: Topic | Iterable[Any]) -> Self:
        """`merge(3, 7)`, or `merge([3, 7], [1, 2])`. Shares add up, under the first number."""
        edits = self.tables.edits
        for group in _lists(topics):
            edits = edits.merged([self._number(topic) for topic in group])
        return self._edited(edits)

    def hide(self, *topics: Topic | Iterable[Any]) -> Self:
        """`hide(5, 6)`. A hidden topic leaves the page and the plots, and stays in the tables."""
        hidden = [self._number(topic) for group in _lists(topics) for topic in group]
        return self._edited(self.tables.edits.hiding(hidden))

    def unmerge(self, topic: Topic) -> Self:
        """Part the merge that holds this topic."""
        return self._edited(self.tables.edits.unmerged(self._number(topic)))

    def unhide(self, *topics: Topic) -> Self:
        return self._edited(self.tables.edits.unhiding([self._number(topic) for topic in topics]))

    def split(self, topic: Topic, into: int | None = None, *, around: Iterable[Any] = ()) -> Self:
        """Part a topic `into` two or more. The largest part keeps its number, and the others get new ones.

        `around=[12, 98]` parts off what is like those rows, and `around=[[12], [40, 41]]` gives examples of
        every part. The first part then keeps the number.
        """
        contents, around = self.tables.contents, list(around)
        lists = around if around and all(isinstance(one, list) for one in around) else [around] * bool(around)
        if not isinstance(into := max(len(lists), 2) if into is None else into, Integral):
            raise InputError(f"into={into!r} must be a number of parts.")
        whole = tuple(contents.members[contents.heirs[self._number(topic)]])
        return self._edited(self.tables.edits.shaped(Split(whole, int(into), tuple(map(as_places, lists)))))

    def add_topic(
        self, name: str, rows: Any = (), keywords: str | Iterable[str] = (), description: str = ""
    ) -> Self:
        """Gather a new topic around example `rows`, `keywords` or a `description`, or several of these.

        Here and in `move`, `split` and `refine`, a row is its `row` number, and (41, 2) is a passage.
        """
        words = split_keywords(keywords) if isinstance(keywords, str) else map(_tidy, keywords or ())
        step = Add(_tidy(name), as_places(rows), tuple(filter(None, words)), _tidy(description or ""))
        return self._edited(self.tables.edits.shaped(step))

    def candidates(self, topic: Topic, n: int = 10) -> pd.DataFrame:
        """The best passages for an added topic, on which to say yes or no with `refine`."""
        return shaping.candidates(self.tables, self._number(topic), n)

    def refine(self, topic: Topic, yes: Any = (), no: Any = ()) -> Self:
        """Tell an added topic which rows belong to it and which do not. It learns from both."""
        return self._edited(self.tables.edits.answered(self._number(topic), as_places(yes), as_places(no)))

    def move(self, rows: Any, topic: Topic | None) -> Self:
        """Give these rows to a topic, or with None to no topic. No other row changes."""
        step = Move(as_places(rows), None if topic is None else self._number(topic))
        return self._edited(self.tables.edits.shaped(step))

    def family(self, name: str, topics: Iterable[Topic]) -> Self:
        """Put topics in a family of your own. With no topics, the family of that name is given up."""
        if not _tidy(name):
            raise InputError("A family needs a name, as in family('Fit', [1, 7, 9]).")
        numbers = dict.fromkeys(map(self._number, [topics] if isinstance(topics, str | Integral) else topics))
        return self._edited(self.tables.edits.grouped(_tidy(name), list(numbers)))

    def undo(self, topic: Topic | None = None) -> Self:
        """Take back the last edit; or the split or addition that made `topic`, and what depends on it."""
        edits = self.tables.edits
        if topic is not None:
            return self._edited(edits.without(self._number(topic)))
        if self.history:
            self.tables.edit(self.history[-1])
            self.history = self.history[:-1]
        elif edits.shape:  # edits.yaml keeps the order of these steps alone
            last = edits.shape[-1]
            self.tables.edit(
                edits.without(last.new[0]) if last.new else replace(edits, shape=edits.shape[:-1])
            )
        else:
            raise InputError(
                "There is nothing to undo here. Earlier names, merges and hiding are in edits.yaml."
            )
        return self

    def add_codes(
        self, codes: Any, *, overwrite: bool = False, progress: bool = False, **options: Any
    ) -> Self:
        """Train the model on these codes and any earlier ones, and correct the figures by them.

        Args:
            codes: a filled `sample` or its file, or a Series with the index of `documents`; or several.
            overwrite: take them even where another sheet gave a row another code, or a code looks misspelt.
            progress: print how many were added.
            options: `encoding`, `separator` or `sheet`, for a file.
        """
        known = self.run.documents["text"], self.run.rows.table.index, bool(self.run.codes.drawn)
        sheets = [read_codes(sheet, *known, **options) for sheet in each_sheet(codes)]
        coded, said = with_sheets(self.run, [sheet[:2] for sheet in sheets], overwrite)
        sayer(progress)(" ".join([said, *(line for sheet in sheets for line in sheet[2])]))
        self.tables.recode(coded)
        return self

    @property
    def coding(self) -> Coding:
        """Queues of rows, and saving their codes one at a time."""
        return Coding(self)

    def plot_sizes(self, topics: Iterable[Topic] | None = None) -> "Figure":
        """A plotly figure of these topics' shares, or of all that are not hidden."""
        from lightning_topics.figures.run import size_figure

        return size_figure(self._of_topics(self.topics, topics))

    def plot_trends(self, topics: Iterable[Topic] | None = None, group: str | None = None) -> "Figure":
        """A plotly figure of these topics over time, or of the six largest; in one `group`, or in all."""
        from lightning_topics.figures.run import trend_figure

        if self.trends.empty:
            raise InputError("This run has no trends. They need a time_column with two periods or more.")
        groups = self.trends["group"]
        if group is not None and str(group) not in set(groups):
            raise InputError(
                f"There is no group {group!r}. The groups are {listing(groups.dropna().unique())}."
            )
        rows = self.trends[groups.isna() if group is None else groups == str(group)]
        return trend_figure(self._of_topics(rows, self._largest()[:_TRENDS] if topics is None else topics))

    def plot_groups(self, topics: Iterable[Topic] | None = None) -> "Figure":
        """A plotly figure of each group's shares of these topics, or of all that are not hidden."""
        from lightning_topics.figures.run import group_figure

        if self.groups.empty:
            raise InputError("This run has no groups. They need a group_column with two values or more.")
        return group_figure(self._of_topics(self.groups, topics))

    def show(self, height: int = 800) -> None:
        """Put the report into the notebook, texts and all."""
        from lightning_topics.report.page import render_page

        try:
            from IPython.display import display
        except ImportError:
            raise InputError(
                "`show` needs a notebook. Elsewhere, `save` the run and open report.html."
            ) from None
        page, style = html.escape(render_page(self.tables)), f"width:100%;height:{height:d}px;border:0"
        frame = f'<iframe title="Report" style="{style}" srcdoc="{page}"></iframe>'
        display({"text/html": frame, "text/plain": repr(self)}, raw=True)

    def __repr__(self) -> str:
        return f"{self._heading()}\n{self._summary().to_string(index=False)}"

    def _repr_html_(self) -> str:
        return f"<p>{self._heading()}</p>{self._summary().to_html(index=False, border=0)}"

    def _heading(self) -> str:
        return f"{len(self._largest())} topics in {len(self.shares):,} of {len(self.run.documents):,} rows"

    def _summary(self) -> pd.DataFrame:
        table = self._of_topics(self.topics, None)[["topic", "name", "share", "documents"]]
        words = [", ".join(self.top_words[topic][:6]) for topic in table["topic"]]
        return table.assign(share=table["share"].map("{:.1%}".format), words=words)

    def _largest(self) -> list[int]:
        shown = self.topics[~self.topics["hidden"]]
        return shown.sort_values("share", ascending=False, kind="stable")["topic"].tolist()

    def _of_topics(self, table: pd.DataFrame, topics: Iterable[Topic] | None) -> pd.DataFrame:
        topics = [topics] if isinstance(topics, int | str) else topics
        chosen = (
            self._largest()
            if topics is None
            else [self.tables.contents.heirs[self._number(one)] for one in topics]
        )
        return table.set_index("topic").loc[list(dict.fromkeys(chosen))].reset_index()

    def _number(self, topic: Any) -> int:
        if isinstance(topic, Integral) and topic in self.tables.contents.heirs:
            return int(topic)
        if len(named := [number for number, name in self.names.items() if name == topic]) == 1:
            return named[0]
        raise InputError(
            f"{topic!r} is not a topic. They are numbered 0 to {max(self.tables.contents.heirs)}."
        )

    def _edited(self, edits: Edits) -> Self:
        before = self.tables.edits
        self.tables.edit(edits)
        self.history = (*self.history, before)
        return self


def open_run(path: str | os.PathLike[str]) -> Results:
    """The run in a folder that `explore` or `update` wrote, with its edits."""
    home = folder.with_run(Path(path).expanduser())
    run, config = with_recent(load_run(home / folder.RUN), home), home / folder.CONFIG
    run = run.with_codes(up_to_date(run))
    tables = Tables(run, read_edits(home / folder.EDITS, run))
    text = config.read_text("utf-8-sig", "replace") if config.is_file() else ""
    return Results(tables, StoredModel(home / folder.MODEL), text, Saved.now(home))


def as_results(run: Results | str | os.PathLike[str]) -> Results:
    if not isinstance(run, Results | str | os.PathLike):
        raise InputError(f"The first argument must be a run or its folder, not a {type(run).__name__}.")
    return run if isinstance(run, Results) else open_run(run)


def _tidy(text: Any) -> str:
    if not isinstance(text, str):
        raise InputError(f"A name or a keyword must be text, as in rename(3, 'Tariffs'), and not {text!r}.")
    return " ".join(text.split())


def _lists(topics: tuple[Any, ...]) -> list[list[Any]]:
    """(3, 7), ([3, 7],) and ([[3, 7]],) are all [[3, 7]]."""
    if not all(pd.api.types.is_list_like(one) for one in topics):
        return [list(topics)]
    return [group for one in topics if len(own := tuple(one)) for group in _lists(own)]
