"""The `report` job: a run's files again, after edits or with more codes."""

import os
import warnings
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from lightning_topics.jobs import outputs
from lightning_topics.jobs.results import Results, open_run
from lightning_topics.jobs.saving import Saved
from lightning_topics.run import folder
from lightning_topics.run.archive import save_run, stored_lessons
from lightning_topics.run.code_sheet import each_sheet
from lightning_topics.run.recent_codes import RECENT
from lightning_topics.tables.bulk import meanwhile
from lightning_topics.tables.readers import is_path


def rebuild_report(
    out: str | os.PathLike[str],
    codes: Any = None,
    *,
    overwrite: bool = False,
    progress: bool = False,
    **options: Any,
) -> Results:
    """Write the report and its tables again from the run in `out` and its edits.yaml, without a new fit.

    `codes`, `overwrite` and `options` are those of `Results.add_codes`. The run keeps the codes.
    """
    target = folder.with_run(Path(out).expanduser())
    with folder.claimed(target):
        found = open_run(target)
        own = outputs.own_files(found.tables)
        if codes is not None:
            paths = [Path(sheet) for sheet in each_sheet(codes) if is_path(sheet)]
            folder.spare_inputs(target, set(own) - {folder.DOCUMENTS}, paths)
            found.add_codes(codes, overwrite=overwrite, progress=progress, **options)
        stale = [RECENT, *sorted(set(own) - set(outputs.own_files(found.tables)))]
        relearned = found.run.shaping.lessons.keys() != set(stored_lessons(target / folder.RUN))
        with folder.staged(target, own, stale=stale) as draft, ExitStack() as saving:
            if codes is not None or relearned or (target / RECENT).exists():
                saving.enter_context(meanwhile(partial(save_run, found.run, draft / folder.RUN)))
            notices = outputs.write_report(found.tables, target, draft, True, recoded=codes is not None)
        found.saved = Saved.now(target)
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    return found
