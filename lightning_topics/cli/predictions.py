"""The file that `predict` writes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from torch import Tensor

from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.tables.readers import is_path
from lightning_topics.tables.spreadsheet import with_proportions, write_csv


def check_output(model: object, data: Any, output: str | None) -> None:
    """Raise before any work if there would be nothing to write, or if writing would destroy the input."""
    if not (isinstance(model, TopicModule) and isinstance(data, CorpusDataModule)):
        raise ValueError(
            f"`predict` needs a topic model and its documents, not {type(model).__name__} "
            f"and {type(data).__name__}. A hierarchy's results are its tables: see docs/hierarchies.md."
        )
    source: Any = getattr(data, "source", None)
    if output and Path(output).exists() and not Path(output).is_file():
        raise ValueError(f"--output {output} is a folder or a device. Name a file.")
    if output and is_path(source) and Path(output).resolve() == Path(source).expanduser().resolve():
        raise ValueError(f"--output {output} is the input file. Choose another name.")


def write_predictions(data: CorpusDataModule, batches: list[Tensor], path: Path) -> int:
    """Write each input row with `known_words` and its proportions, and return the number of rows."""
    proportions = torch.cat(batches).numpy()
    counts = data.rows().counts
    if len(proportions) != counts.shape[0]:
        raise ValueError(
            f"Only {len(proportions):,} of {counts.shape[0]:,} rows were predicted. Remove the batch limit."
        )
    # JSON Lines can bring a new key late in the file, and the header needs them all.
    columns = list(dict.fromkeys(name for table in data.table_chunks() for name in table))

    def chunks() -> Iterator[pd.DataFrame]:
        start = 0
        for table in data.table_chunks():
            rows = slice(start, start := start + len(table))
            yield with_proportions(
                table.reindex(columns=columns), counts[rows].sum(axis=1), proportions[rows]
            )

    write_csv(chunks(), path.resolve())  # a link stays a link
    return len(proportions)
