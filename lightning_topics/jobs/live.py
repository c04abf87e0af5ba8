"""A run that is kept in step with its folder while a person works on it."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from copy import copy
from dataclasses import replace
from pathlib import Path
from threading import Lock, RLock
from typing import TypeVar

from lightning_topics.errors import InputError
from lightning_topics.jobs.results import Results, open_run
from lightning_topics.jobs.saving import Saved, claimed_for_run, write_run
from lightning_topics.run import folder
from lightning_topics.run.edits import Edits
from lightning_topics.run.edits_comments import revise_edits
from lightning_topics.run.parts import Codes
from lightning_topics.run.recent_codes import save_recent
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.undo import Done, done_between, read_history, write_history

Action = Callable[[Results], str]  # it changes the run, and says what it did

_Value = TypeVar("_Value")
_KEPT = 3  # states before the last edits, to which an undo returns without computing anything


class Outdated(InputError):
    """The action was meant for a state of the run that has passed."""

    def __init__(self) -> None:
        super().__init__("The run was changed elsewhere, so this was not saved. Look at it again, and retry.")


class LiveRun:
    """Each action is on disk when it returns, and one that fails changes nothing. Threads may share this.

    All work is done on a copy, which then takes the run's place. So slow reading holds up no action.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.home = folder.with_run(Path(path).expanduser()).resolve()
        self.version = 0  # counts the changes that a person made, here or elsewhere
        self.history: list[Done] = []
        self._writing, self._swapping, self._learning = RLock(), Lock(), Lock()
        self._seen: tuple[Saved | None, bytes | None] = None, None
        self._recent = deque[Tables](maxlen=_KEPT)
        self.refresh()

    @property
    def read_only(self) -> str:
        """Why nothing can be saved, or ""."""
        paths = [path for path in (self.home, self.home / folder.EDITS) if path.exists()]
        if locked := [path for path in paths if not os.access(path, os.W_OK)]:
            return f"{locked[0]} is read-only, so nothing can be saved. To edit the run, open a copy of it."
        return ""

    def refresh(self) -> None:
        """Take up what Python, a command or a person has changed in the folder. It waits for no action."""
        if not self._writing.acquire(blocking=False):
            return
        try:
            if (now := self._on_disk()) == self._seen:
                return
            found = replace(open_run(self.home), saved=None)
            history = read_history(self.home, found.run)
            if history and history[-1].is_undone(found.tables):  # a kill came between the two writes
                history.pop()
            self._found, self._seen, self.history = found, now, history
            self._recent.clear()
            self.version += 1
        finally:
            self._writing.release()

    @contextmanager
    def reading(self) -> Iterator[Results]:
        """A copy for this thread. The tables that it computes are kept for later ones."""
        yield (found := self._copy())
        with self._swapping:
            if self._found.run.rows is found.run.rows:  # or else the folder was read anew meanwhile
                self._found.tables.learn_from(found.tables)

    def try_out(self, action: Action) -> Results:
        """The run as it would be."""
        action(found := self._copy())
        return found

    def act(self, version: int, action: Action) -> list[str]:
        """Do it to the run as it was at `version`, or refuse. Returns what was done, and any notices."""
        with self._changing(version) as found:
            said = action(found)
            done = done_between(self._copy().tables, found.tables, said)
            return [said, *(self._keep(found, [*self.history, done]) if done.changes else [])]

    def undo(self, version: int) -> Done:
        """Take back the last action, and return it."""
        with self._changing(version) as found:
            if not self.history:
                raise InputError("There is nothing to undo.")
            *earlier, last = self.history
            if stands := last.stands(found.tables):
                last.undo_codes(found.tables)
                self._go_back(found, last.edits_before(found.tables))
            self._keep(found, earlier)
            if not stands:
                raise InputError(f"This was since changed elsewhere, so it is left as it is: {last.said}")
            return last

    def drawing(self, ask: Callable[[Results], _Value]) -> _Value:
        """For a queue of rows to code. Any rows that join it are saved, and that is no action to undo."""
        with self._writing:
            self.refresh()
            found = self._copy()
            codes, answer = found.tables.codes, ask(found)
            if found.tables.codes is not codes:
                self._keep(found, self.history)
            return answer

    def retrain(self) -> None:
        """Let the model learn the codes so far. Coding goes on meanwhile."""
        with self._learning:
            found = self._copy()
            if not found.coding.progress["unlearned"]:
                return
            found.coding.retrain()
            with self._writing:
                now = self._copy()
                if now.run.rows is found.run.rows:
                    newer = {name: vars(now.tables.codes)[name] for name in Codes.BY_PEOPLE}
                    now.tables.recode(replace(found.tables.codes, **newer))
                    self._found = now

    def publish(self, version: int) -> list[str]:
        """Write the report, the workbook and the tables. Returns any notices."""
        self.retrain()
        with self._changing(version) as found, self._claimed(claimed_for_run(self.home, True)) as earlier:
            notices, found.saved = list[str](), self._seen[0]
            write_run(found, self.home, earlier, notices.append)
            self._found, self._seen = replace(found, saved=None), (Saved.now(self.home), self._seen[1])
        return notices

    def _copy(self) -> Results:
        """It has no folder, so its methods write nothing."""
        with self._swapping:
            return replace(copy(self._found), history=())

    def _go_back(self, found: Results, edits: Edits) -> None:
        if kept := [tables for tables in self._recent if tables.edits == edits]:
            codes, found.tables = found.tables.codes, copy(kept[-1])
            found.tables.recode(codes)
        elif edits != found.tables.edits:
            found.tables.edit(edits)

    def _on_disk(self) -> tuple[Saved, bytes | None]:
        path = self.home / folder.EDITS
        return Saved.now(self.home), path.read_bytes() if path.exists() else None

    @contextmanager
    def _changing(self, version: int) -> Iterator[Results]:
        with self._writing:
            self.refresh()
            if version != self.version:
                raise Outdated
            yield self._copy()

    @contextmanager
    def _claimed(self, claim: AbstractContextManager[_Value]) -> Iterator[_Value]:
        if reason := self.read_only:
            raise InputError(reason)
        with ExitStack() as stack:
            try:
                held = stack.enter_context(claim)
            except FileExistsError:
                raise InputError(
                    "A command is writing to this run, so this was not saved. Retry when it has ended."
                ) from None
            if self._on_disk() != self._seen:
                raise Outdated
            yield held

    def _keep(self, found: Results, history: list[Done]) -> list[str]:
        """After a kill between the writes, the history has at most one action that the run lacks."""
        before, notices, (saved, typed) = self._copy().tables, [], self._seen
        with self._claimed(folder.claimed(self.home)):
            if len(history) > len(self.history):
                write_history(self.home, found.run, history)
            # A split that was learned again after a restart might part its topic in another way.
            learned = found.run.shaping.lessons.keys() - before.run.shaping.lessons.keys()
            if learned or found.tables.codes is not before.codes:
                save_recent(found.run, self.home)
                saved = Saved.now(self.home)
            if found.tables.edits != before.edits:
                notices = revise_edits(self.home / folder.EDITS, before.edits, found.tables.edits, found.run)
                typed = (self.home / folder.EDITS).read_bytes()
            if len(history) < len(self.history):
                write_history(self.home, found.run, history)
        self._found, self._seen = found, (saved, typed)
        if found.tables.edits != before.edits and len(history) > len(self.history):
            self._recent.append(before)
        self.version += history is not self.history
        self.history = history
        return notices
