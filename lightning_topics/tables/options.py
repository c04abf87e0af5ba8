"""What a reader is asked: how the file is laid out, and which columns are wanted."""

import codecs
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.tables.columns import names_found

Notify = Callable[[Note], object]


def _option(default: Any, value: str, description: str) -> Any:
    """`value` is the flag's placeholder in a command's help."""
    return field(default=default, metadata={"value": value, "help": description})


@dataclass(frozen=True)
class FileOptions:
    """Keyword arguments of every function that reads a table. A format ignores those it has no use for."""

    encoding: str = _option("utf-8", "NAME", "of a text, Stata or SPSS file that does not state it")
    separator: str | None = _option(None, "MARK", "of a CSV file; by default found from its first rows")
    skip_rows: int = _option(0, "N", "rows under the header that hold no data")
    sheet: str | None = _option(None, "NAME", "the one sheet of a workbook, or array of a JSON file, to read")

    def __post_init__(self) -> None:
        if self.skip_rows < 0:
            raise InputError(f"skip_rows={self.skip_rows} must be 0 or more.")
        try:
            codecs.lookup(self.encoding)
        except LookupError:
            raise InputError(f"encoding={self.encoding!r} is unknown. Try utf-8, cp1252 or utf-16.") from None


FILE_OPTIONS = tuple(option.name for option in fields(FileOptions))


@dataclass(frozen=True)
class Request(FileOptions):
    """The wanted names help to find a header, and to choose among sheets."""

    text: Sequence[str] = ()  # empty while the column of texts is still to be chosen
    columns: Sequence[str] = ()
    notify: Notify = warnings.warn

    @property
    def wanted(self) -> list[str]:
        return [*self.text, *self.columns]

    @property
    def text_name(self) -> str:
        """For the texts of a source that does not name them."""
        return self.text_beside()

    def text_beside(self, *columns: str) -> str:
        """The same, where the source has these other columns, which may be asked for as texts too."""
        return next((name for name in self.text if not names_found(columns, [name])), "text")
