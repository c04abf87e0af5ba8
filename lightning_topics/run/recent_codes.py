"""codes.zip: the codes, draws and lessons that are newer than run.zip, which is slow to rewrite."""

import zlib
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

from lightning_topics.errors import InputError
from lightning_topics.run.parts import Codes, Run, Shaping
from lightning_topics.storage.archive import read_archive, write_archive
from lightning_topics.storage.files import written_whole

RECENT = "codes.zip"


def save_recent(run: Run, home: Path) -> None:
    codes = {name: vars(run.codes)[name] for name in Codes.BY_PEOPLE}
    with written_whole(home / RECENT) as draft:
        write_archive({"run": _mark(run), "lessons": run.shaping.lessons} | codes, draft)


def with_recent(run: Run, home: Path) -> Run:
    """The run of `home`, with any codes that were saved after it. The model has not learned those yet."""
    if not (path := home / RECENT).is_file():
        return run
    try:
        values = read_archive(path)
        shaping = Shaping(run.shaping.lessons | values.pop("lessons"))
        mark, codes = values.pop("run"), replace(run.codes, **values)
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
        mark = None
    if mark != _mark(run):
        raise InputError(f"{path} is damaged, or does not hold codes of this run. Move it out of the folder.")
    return replace(run, codes=codes, shaping=shaping) if codes.revision >= run.codes.revision else run


def _mark(run: Run) -> list[int]:
    texts = run.documents["text"]
    return [len(texts), zlib.crc32("".join(texts.iloc[:: len(texts) // 50 + 1]).encode(errors="replace"))]
