"""A run's texts and labels as other people may read them: without personal details."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.notes import Note
from lightning_topics.run.parts import Run
from lightning_topics.tables.bulk import matching
from lightning_topics.text.noise.personal import personal_details, replaced

# Every detail has a sign of an address, or seven digits with no comma among them. Few texts have either.
_MAY_HOLD_ONE = r"[@＠]|%40|at[)\]]|\p{Nd}(?:[^,]*\p{Nd}){6}"


class Shown(NamedTuple):
    texts: pd.Series  # (documents,)
    passages: pd.DataFrame  # those of `Tags`, with `start` and `end` in these texts
    counts: Counter[str]  # of the masked details, by kind


def shown_texts(run: Run) -> Shown:
    """Each text is masked whole, since a detail that a passage's end or a quote has cut cannot be found."""
    texts, passages, counts = run.documents["text"], run.tags.passages, Counter[str]()
    searched = texts[:0] if run.asked["keep_personal"] else texts[matching(texts, _MAY_HOLD_ONE)]
    if not (found := {row: details for row, text in searched.items() if (details := personal_details(text))}):
        return Shown(texts, passages, counts)
    cells, borders = texts.tolist(), passages[["start", "end"]].to_numpy(copy=True)
    firsts = np.searchsorted(passages["document"], np.arange(len(cells) + 1))
    for row, details in found.items():
        starts, ends, kinds = zip(*details, strict=True)
        stand_ins, own = [f"[{kind}]" for kind in kinds], borders[firsts[row] : firsts[row + 1]]
        cells[row] = replaced(cells[row], details, stand_ins)
        counts.update(kinds)
        # A border inside a detail moves to its end.
        begun = np.searchsorted(starts, own)
        growth = np.cumsum([0, *np.subtract(list(map(len, stand_ins)), np.subtract(ends, starts))])
        own[:] = np.maximum(own, np.array([0, *ends])[begun]) + growth[begun]
    moved = passages.assign(start=borders[:, 0], end=borders[:, 1])
    return Shown(pd.Series(cells, texts.index, object), moved, counts)


def label_mask(run: Run) -> Callable[[str], str]:
    """For any other string of a page. Groups that go by their address or number are numbered."""
    if run.asked["keep_personal"]:
        return str
    columns = [
        own for table in (run.documents.filter(["group"]), run.rows.covariates) for _, own in table.items()
    ]
    labels = {label for own in columns for label in pd.unique(own) if isinstance(label, str)}
    held = sorted({label[start:end] for label in labels for start, end, _ in personal_details(label)})
    numbers = {detail: f" {number}" for number, detail in enumerate(held, start=1)}

    def mask(text: str) -> str:
        details = personal_details(text)
        stand_ins = (f"[{kind}{numbers.get(text[start:end], '')}]" for start, end, kind in details)
        return replaced(text, details, stand_ins) if details else text

    return mask


def masking_notes(counts: Counter[str]) -> list[Note]:
    if not counts:
        return []
    listed = ", ".join(
        f"{count:,} {kind}{('es' if kind.endswith('s') else 's') * (count > 1)}"
        for kind, count in counts.items()
    )
    fact = f"Masked in the page and the workbook: {listed}. People's names are not found."
    return [Note(fact, "documents.csv keeps the texts as they came. --keep_personal masks nothing.")]
