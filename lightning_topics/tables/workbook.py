from pathlib import Path
from typing import Any

from lightning_topics.tables.files import cell_rows


def workbook_rows(path: Path, columns: Any) -> Any:
    return enumerate(cell_rows(path))
