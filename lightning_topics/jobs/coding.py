"""Coding one row at a time, as the workbench does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import MAX_CATEGORIES, SEPARATOR, split_codes
from lightning_topics.analysis.categories.spellings import OTHER, between_semicolons, code_key, likely_slips
from lightning_topics.errors import InputError
from lightning_topics.jobs.saving import OpenRun, Saved
from lightning_topics.run import asking, folder
from lightning_topics.run.coded import up_to_date
from lightning_topics.run.entered import WHOLE, as_lines, with_lines
from lightning_topics.run.parts import Codes
from lightning_topics.run.recent_codes import save_recent
from lightning_topics.tables.columns import listing

_SOURCE = "the workbench"
_AT_A_TIME = 20  # rows that join a queue when it runs short


class Coding:
    """`found.coding`. In a run that has a folder, each change is on disk when its method returns.

    Tags and figures follow only after `retrain`. A `row` counts from 1, and a passage's `start` and `end`
    count the characters (code points) of its text from 0.
    """

    def __init__(self, found: OpenRun) -> None:
        self._found, self._state = found, found.tables

    def to_teach(self, count: int = 1, skip: Iterable[int] = ()) -> pd.DataFrame:
        """The `row`, `text` and `suggestion` of the next rows that teach the model most, but for `skip`."""
        table = self._queue(count, skip, teach=True)
        suggested = self._state.codes.answers.reindex(table["row"] - 1, columns=["category"])["category"]
        return table.assign(
            suggestion=[between_semicolons(cell) for cell in suggested.astype(object).fillna("")]
        )

    def to_sample(self, count: int = 1, skip: Iterable[int] = ()) -> pd.DataFrame:
        """The `row` and `text` of the next rows of the random sample. A suggestion would bias it."""
        return self._queue(count, skip, teach=False)

    def save(
        self,
        row: int,
        codes: str | Sequence[str],
        start: int | None = None,
        end: int | None = None,
        person: str = "",
    ) -> None:
        """Give a text or a passage these `categories`, or `other`, in place of those that it had.

        A named `person` replaces only her own, so that two people can code the same rows.
        """
        known = {code_key(name): name for name in [OTHER, *self.categories]}
        names = between_semicolons(codes) if isinstance(codes, str) else list(codes)
        if not names:
            raise InputError(f"Give the row a category, or {OTHER!r} where none fits.")
        if unknown := [name for name in names if code_key(str(name)) not in known]:
            raise InputError(f"There is no category {listing(unknown)}. Add it first.")
        cell = SEPARATOR.join(dict.fromkeys(known[code_key(str(name))] for name in names))
        line = pd.DataFrame([self._place(row, start, end) | {"code": cell, "person": person.strip()}])
        self._enter(with_lines(self._state.codes, as_lines(line, _SOURCE), True, None)[0])

    def take_back(self, row: int, start: int | None = None, end: int | None = None, person: str = "") -> None:
        """Remove the codes of a passage, or all of the row's; only one `person`'s, if she is named."""
        lines, place = self._state.codes.entered, pd.Series(self._place(row, start, end))
        place = place[["document"]] if start is None else place
        own = (lines[place.index] == place).all(axis=1) & ((lines["person"] == person.strip()) | (not person))
        if own.any():
            self._enter(lines[~own].reset_index(drop=True))

    def codes(self, row: int) -> pd.DataFrame:
        """The `codes` that each `person` gave. `start` and `end` are None for the whole text."""
        lines = self._state.codes.entered
        lines = lines[lines["document"] == self._place(row)["document"]].reset_index(drop=True)
        spans = lines[["start", "end"]].astype(object).replace({WHOLE: None})
        return spans.assign(codes=lines["code"].map(between_semicolons), person=lines["person"])

    def tags(self, row: int) -> pd.DataFrame:
        """The model's `probability` of each `category`, the likeliest first, and whether it is `tagged`.

        It is empty before the model has learned, and while the row waits in the random sample.
        """
        codes, place = self._state.codes, self._place(row)["document"]
        if not codes.coder or place in self._waiting(teach=False):
            return pd.DataFrame(columns=["category", "probability", "tagged"])
        table = pd.DataFrame(
            {"probability": codes.probabilities.iloc[place], "tagged": codes.tags.iloc[place]}
        )
        return table.sort_values("probability", ascending=False, kind="stable").reset_index(names="category")

    @property
    def categories(self) -> list[str]:
        """Those that were added or coded so far, and the codebook's."""
        return asking.known_categories(self._state)

    def add_category(self, name: str, insist: bool = False) -> str:
        """Return its spelling in `categories`. One that is a letter away from another needs `insist`."""
        name, known = " ".join(name.split()), self.categories
        if same := [one for one in known if code_key(one) == code_key(name)]:
            return same[0]
        if between_semicolons(name) != [name] or split_codes(pd.Series([name])).empty:
            raise InputError(f"{listing([name])} cannot name a category. Use words, and no semicolon.")
        if len(known) >= MAX_CATEGORIES:
            raise InputError(f"A run may have {MAX_CATEGORIES:,} categories, and no more.")
        slips = [pair for pair in likely_slips(Counter([name, *known])) if name in pair]
        if slips and not insist:
            raise InputError(f"{listing(slips[0])} differ by one letter. Are they one category?")
        self._keep(replace(self._state.codes, categories=[*known, name]))
        return name

    def remove_category(self, name: str) -> None:
        """Take it off the list. It must be in no row's codes."""
        codes = self._state.codes
        left = replace(codes, categories=[one for one in codes.categories if code_key(one) != code_key(name)])
        cells = codes.entered["code"].map(
            lambda cell: code_key(name) in map(code_key, between_semicolons(cell))
        )
        if len(rows := codes.entered["document"][cells.astype(bool)].unique() + 1):
            raise InputError(f"{listing([name])} is a code of the rows {listing(rows)}. Change those first.")
        self._keep(left)

    def use_topics(self) -> list[str]:
        """Add the names of the topics that are not hidden to `categories`, and return those."""
        naming, entries = self._state.naming, len(self._found.run.codebook.names)
        names = {code_key(name): name for name in self.categories}
        for topic, name in naming.names.items():
            if topic >= entries and topic not in naming.hidden:
                names.setdefault(code_key(name := ", ".join(between_semicolons(name))), name)
        self._keep(replace(self._state.codes, categories=list(names.values())))
        return self.categories

    @property
    def progress(self) -> dict[str, int]:
        """The `coded` rows, those of them `drawn` and `chosen`, and the changes still `unlearned`."""
        codes = self._state.codes
        rows = codes.entered["document"].unique()
        counts = {name: int(np.isin(rows, vars(codes)[name]).sum()) for name in ("drawn", "chosen")}
        return {"coded": len(rows), **counts, "unlearned": codes.revision - codes.learned}

    @property
    def advice(self) -> str:
        """How to spend the next hundred codes, as of the last `retrain`."""
        return asking.advice(self._state)

    def retrain(self) -> None:
        """Let the model learn from all codes, and renew the tags and the figures."""
        self._state.recode(up_to_date(self._found.run))

    def _queue(self, count: int, skip: Iterable[int], teach: bool) -> pd.DataFrame:
        if not isinstance(count, Integral) or not 1 <= count <= asking.MOST_TO_TEACH:
            raise InputError(f"count={count!r} must be a whole number from 1 to {asking.MOST_TO_TEACH:,}.")
        state, waves, skipped = self._state, self._found.run.waves, [row - 1 for row in skip]
        free = asking.unasked(state)
        unsampled = not teach and not np.isin(waves[free], waves[state.codes.drawn + state.codes.first]).all()
        if free.any() and (unsampled or len(self._waiting(teach, skipped)) < count):
            ask = asking.choose if teach else asking.draw
            rows = ask(state, free, max(count, _AT_A_TIME), state.run.asked["seed"])
            self._keep(asking.with_asked(state.codes, rows, teach))
        rows = self._waiting(teach, skipped)[:count]
        return pd.DataFrame({"row": rows + 1, "text": state.run.documents["text"].iloc[rows].to_numpy()})

    def _waiting(self, teach: bool, skipped: Sequence[int] = ()) -> np.ndarray:
        """The newest wave's come first."""
        rows = np.array(self._state.codes.chosen if teach else self._state.codes.drawn, int)
        rows = rows[asking.uncoded(self._state)[rows] & ~np.isin(rows, skipped)]
        return rows[np.argsort(-self._found.run.waves[rows], kind="stable")]

    def _place(self, row: int, start: int | None = None, end: int | None = None) -> dict[str, int]:
        texts = self._found.run.documents["text"]
        if not isinstance(row, Integral) or not 1 <= row <= len(texts):
            raise InputError(f"There is no row {row!r}. The rows are 1 to {len(texts):,}.")
        if start is None and end is None:
            return {"document": row - 1, "start": WHOLE, "end": WHOLE}
        length = len(texts.iloc[row - 1])
        if not (isinstance(start, Integral) and isinstance(end, Integral) and 0 <= start < end <= length):
            raise InputError(
                f"{start!r} to {end!r} is no passage of row {row}, which has {length:,} characters."
            )
        return {"document": row - 1, "start": int(start), "end": int(end)}

    def _enter(self, lines: pd.DataFrame) -> None:
        codes = self._state.codes
        self._keep(replace(codes, entered=lines, revision=codes.revision + 1))

    def _keep(self, codes: Codes) -> None:
        if saved := self._found.saved:
            with folder.claimed(saved.folder):
                if not saved.is_in(saved.folder):
                    raise InputError(
                        f"The run in {saved.folder} has changed since it was opened. Open it again."
                    )
                save_recent(self._found.run.with_codes(codes), saved.folder)
                self._found.saved = Saved.now(saved.folder, saved.edits)
        self._state.recode(codes)
