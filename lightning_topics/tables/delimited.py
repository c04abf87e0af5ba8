from pathlib import Path
from typing import Any

from lightning_topics.tables.formats.delimited import rows
from lightning_topics.tables.options import Request


def delimited_rows(path: Path, encoding: str, separator: str | None, columns: Any) -> Any:
    return rows(path, Request(encoding, separator, columns=columns))
