"""A user's own texts."""

from collections.abc import Iterator, Sized
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightning.pytorch.utilities import rank_zero_info

from lightning_topics.data.raw_text import RawTextDataModule
from lightning_topics.errors import InputError, refuse_idle
from lightning_topics.tables.options import FileOptions
from lightning_topics.tables.readers import is_path, open_texts, texts_of, unpacked_size
from lightning_topics.tables.records import with_nested_fields
from lightning_topics.text.corpus.splits import random_splits

_LARGE_BYTES = 50_000_000
_LARGE_ROWS = 200_000


class TextDataModule(RawTextDataModule):
    """Texts from a file, a folder or memory.

    Args:
        source: a file or a folder in any format that `explore` reads; a table of pandas, polars, Arrow or
            `datasets`; or a list of strings or of lists of tokens.
        text_column: the column that holds the text, or several, whose texts are joined. None takes `text`,
            or else the column that plainly holds the texts.
        val_fraction: the share of documents held out for validation.
        test_fraction: the share held out for `Trainer.test`.
        split_seed: fixes which documents are held out.
        encoding: of text files.
        separator: of a CSV file; found from its first rows when None.
        skip_rows: rows under the header that are not data. Those of Qualtrics and SurveyMonkey need no count.
        sheet: the name of the one sheet to read. By default all that share a header are read.
    """

    def __init__(
        self,
        source: Any,
        text_column: str | list[str] | None = None,
        *,
        val_fraction: float = 0.1,
        test_fraction: float = 0.0,
        split_seed: int = 0,
        encoding: str = "utf-8",
        separator: str | None = None,
        skip_rows: int = 0,
        sheet: str | int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not (val_fraction >= 0 and test_fraction >= 0 and val_fraction + test_fraction < 1):
            raise InputError(
                f"val_fraction={val_fraction} and test_fraction={test_fraction} must be at least 0, and "
                "add up to less than 1."
            )
        idle = {"split_seed": split_seed != 0 and not (val_fraction or test_fraction)}
        refuse_idle(idle, "where no documents are held out")
        # The source is read more than once, which a generator would not survive.
        self.source: Any = list(source) if isinstance(source, Iterator) else source
        self._asked = self._names = [text_column] if isinstance(text_column, str) else list(text_column or ())
        self.val_fraction, self.test_fraction, self.split_seed = val_fraction, test_fraction, split_seed
        self.file_options = FileOptions(encoding, separator, skip_rows, None if sheet is None else str(sheet))
        self._notices: set[str] = set()

    @property
    def text_column(self) -> str | list[str]:  # type: ignore[override]
        """As it was given, or as it is chosen from the first rows."""
        if not self._names:
            self.table_chunks()
        return self._names[0] if len(self._names) == 1 else self._names

    def table_chunks(self) -> Iterator[pd.DataFrame]:
        options = asdict(self.file_options)
        found, chunks = open_texts(self.source, self._asked, notify=self._notify_once, **options)
        self._names = self._asked or found
        schema = self.request().schema
        fitted = [column.name for column in schema.columns if column.role != "label"] if schema else []
        return with_nested_fields(chunks, [name for name, _ in self.roles] + fitted)

    def text_chunks(self) -> Iterator[list[str]]:
        return (texts_of(table, self.text_column) for table in self.table_chunks())

    def assign_splits(self, sizes: np.ndarray) -> np.ndarray:
        return random_splits(sizes, **self.split_settings())

    def split_settings(self) -> dict[str, Any]:
        return {
            "val_fraction": self.val_fraction,
            "test_fraction": self.test_fraction,
            "seed": self.split_seed,
        }

    def is_large(self) -> bool:
        if not is_path(self.source):
            # A Dataset may be memory-mapped or streamed. Any other source has shown that it fits in memory.
            streamed = not isinstance(self.source, Sized)
            return hasattr(self.source, "column_names") and (streamed or len(self.source) > _LARGE_ROWS)
        return unpacked_size(Path(self.source).expanduser()) > _LARGE_BYTES

    def _notify_once(self, notice: str) -> None:
        if notice not in self._notices:
            self._notices.add(notice)
            rank_zero_info(notice)
