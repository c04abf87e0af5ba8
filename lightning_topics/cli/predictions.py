"""The file that `predict` writes."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor

from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.tables.spreadsheet import with_proportions, write_csv


def check_output(model: object, data: object, output: str | None, inputs: Iterable[str]) -> None:
    """Raise before any work if there would be nothing to write, or if writing would destroy an input.

    Any of `inputs` that names a file counts as one, and so does each file in a source that is a folder.
    """
    if not (isinstance(model, TopicModule) and isinstance(data, CorpusDataModule)):
        raise ValueError(
            f"`predict` needs a topic model and its documents, not {type(model).__name__} "
            f"and {type(data).__name__}. A hierarchy's results are its tables: see docs/hierarchies.md."
        )
    if not output or not (target := Path(output).expanduser()).exists():
        return
    if not target.is_file():
        raise ValueError(f"--output {output} is a folder or a device. Name a file.")
    if target.suffix == ".ckpt":
        raise ValueError(f"--output {output} is a checkpoint. Name a CSV file.")
    folders = [getattr(data, "source", None)]
    if target.suffix == ".parquet":
        folders.append(getattr(data, "data_dir", None))
    pairs = [*product(inputs, [target]), *product(folders, target.resolve().parents)]
    if any(_is_same(name, path) for name, path in pairs):
        raise ValueError(f"--output {output} is the input file, or one of them. Choose another name.")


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


def _is_same(setting: object, path: Path) -> bool:
    try:
        return isinstance(setting, str | Path) and Path(setting).expanduser().samefile(path)
    except (OSError, ValueError, RuntimeError):  # most settings are no path
        return False
