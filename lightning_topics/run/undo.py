"""The workbench's actions, kept in the run's folder so that they can be undone after a restart.

An action is stored as the entries that it changed, such as one name or one row's codes. So undoing it leaves
alone whatever was changed since in another way.
"""

import json
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

from lightning_topics.run.edits import Edits
from lightning_topics.run.parts import ENTERED, Run
from lightning_topics.run.state import RunState
from lightning_topics.run.steps_file import read_steps, step_line
from lightning_topics.storage.files import written_whole

UNDO = ".lightning-topics-undo.json"


class Done(NamedTuple):
    said: str
    changes: list[list[Any]]  # each is a kind, a key, the value before and that after; None is no entry

    @property
    def rows(self) -> list[int]:
        """Those whose codes it changed."""
        return [key for kind, key, *_ in self.changes if kind == "codes"]

    def stands(self, state: RunState) -> bool:
        """Whether all that it changed is still as it left it."""
        now = _entries(state, self.rows)
        return all(now[kind].get(key) == after for kind, key, _, after in self.changes)

    def is_undone(self, state: RunState) -> bool:
        return Done("", [[kind, key, after, before] for kind, key, before, after in self.changes]).stands(
            state
        )

    def edits_before(self, state: RunState) -> Edits:
        now = self._reverted(state)
        steps = [yaml.load(line, yaml.BaseLoader) for _, line in sorted(now["shape"].items())]
        return replace(
            state.edits,
            names=now["names"],
            families=now["families"],
            group=now["group"],
            merge=sorted(now["merge"].values()),
            hide=list(now["hide"]),
            shape=read_steps(steps),
        )

    def undo_codes(self, state: RunState) -> None:
        now = self._reverted(state)
        if (categories := list(now["categories"])) != state.codes.categories:
            state.recode(replace(state.codes, categories=categories))
        if self.rows:
            codes, earlier = state.codes, [line for own in now["codes"].values() for line in own]
            others = codes.entered[~(codes.entered["document"] + 1).isin(self.rows)]
            lines = [others, pd.DataFrame(earlier, columns=list(ENTERED)).astype(ENTERED)]
            entered = pd.concat(lines, ignore_index=True)
            state.recode(replace(codes, entered=entered, revision=codes.revision + 1))

    def _reverted(self, state: RunState) -> dict[str, dict[Any, Any]]:
        now = _entries(state, self.rows)
        for kind, key, before, _ in self.changes:
            now[kind] = {one: own for one, own in {**now[kind], key: before}.items() if own is not None}
        return now


def done_between(before: RunState, after: RunState, said: str) -> Done:
    rows, lines = [], [before.codes.entered, after.codes.entered]
    if lines[0] is not lines[1]:
        rows = (pd.concat(lines).drop_duplicates(keep=False)["document"].unique() + 1).tolist()
    old, new = _entries(before, rows), _entries(after, rows)
    pairs = [
        [kind, key, old[kind].get(key), new[kind].get(key)] for kind in old for key in old[kind] | new[kind]
    ]
    return Done(said, [pair for pair in pairs if pair[2] != pair[3]])


def read_history(home: Path, run: Run) -> list[Done]:
    """Oldest first. A damaged file gives none, and so does that of an earlier run in the folder."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads((home / UNDO).read_bytes())
        if stored["run"] == _mark(run):
            return [Done(*one) for one in stored["done"]]
    return []


def write_history(home: Path, run: Run, history: list[Done]) -> None:
    with written_whole(home / UNDO) as draft:
        draft.write_text(json.dumps({"run": _mark(run), "done": history}), "ascii")


def _mark(run: Run) -> list[int]:
    return [len(run.documents), zlib.crc32(run.topics.word_scores[0].tobytes())]


def _entries(state: RunState, rows: list[int]) -> dict[str, dict[Any, Any]]:
    """All that an action may change, but of the codes only those of `rows`."""
    edits, lines = state.edits, state.codes.entered
    return {
        "names": edits.names,
        "families": edits.families,
        "group": edits.group,
        "merge": {topics[0]: topics for topics in edits.merge},
        "hide": dict.fromkeys(edits.hide, True),
        "shape": dict(enumerate(map(step_line, edits.shape))),
        "categories": dict.fromkeys(state.codes.categories, True),
        "codes": {
            row: own
            for row in rows
            if (own := lines.loc[lines["document"] == row - 1, list(ENTERED)].to_numpy(object).tolist())
        },
    }
