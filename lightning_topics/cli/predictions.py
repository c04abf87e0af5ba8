"""The file that `predict` writes."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.errors import InputError
from lightning_topics.hierarchy.data.tensor import WholeTensorDataModule
from lightning_topics.hierarchy.models.hierarchy_module import HierarchyModel
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.tables.spreadsheet import with_columns, with_proportions, write_csv

_PAIRS = ((TopicModule, CorpusDataModule), (HierarchyModel, WholeTensorDataModule))


def check_output(model: object, data: object, output: str | None, inputs: Iterable[str]) -> None:
    """Raise before any work if there would be nothing to write, or if writing would destroy an input.

    Any of `inputs` that names a file counts as one, and so does each file in a source that is a folder.
    """
    if not any(isinstance(model, kind) and isinstance(data, its) for kind, its in _PAIRS):
        raise InputError(
            "`predict` needs a topic model and documents, or a hierarchy and a tensor, not "
            f"{type(model).__name__} and {type(data).__name__}."
        )
    if not output or not (target := Path(output).expanduser()).exists():
        return
    if not target.is_file():
        raise InputError(f"--output {output} is a folder or a device. Name a file.")
    if target.suffix == ".ckpt":
        raise InputError(f"--output {output} is a checkpoint. Name a CSV file.")
    folders = [getattr(data, "source", None)]
    if target.suffix == ".parquet":
        folders.append(getattr(data, "data_dir", None))
    pairs = [*product(inputs, [target]), *product(folders, target.resolve().parents)]
    if any(_is_same(name, path) for name, path in pairs):
        raise InputError(f"--output {output} is the input file, or one of them. Choose another name.")


def write_predictions(model: Any, data: Any, batches: list[Tensor], path: Path) -> int:
    """Write what the model makes of the data, and return the number of rows."""
    path = path.resolve()  # a link stays a link
    if isinstance(model, HierarchyModel):
        loadings = model.project_table(data)
        write_csv(loadings.add_prefix("topic_").reset_index(), path)
        return len(loadings)
    return _write_shares(model, data, torch.cat(batches).numpy(), path)


def _write_shares(model: TopicModule, data: CorpusDataModule, shares: np.ndarray, path: Path) -> int:
    """Each input row, with `known_words`, its shares and `main_topic`, which is blank where no topic fits."""
    counts = data.rows().counts
    if len(shares) != counts.shape[0]:
        raise InputError(
            f"Only {len(shares):,} of {counts.shape[0]:,} rows were predicted. Remove the batch limit."
        )
    placed = model.measure(data.rows()).placed.numpy()
    main = pd.DataFrame({"main_topic": pd.Series(shares.argmax(axis=1), dtype="Int64").where(placed)})
    # JSON Lines can bring a new key late in the file, and the header needs them all.
    columns = list(dict.fromkeys(name for table in data.table_chunks() for name in table))

    def chunks() -> Iterator[pd.DataFrame]:
        start = 0
        for table in data.table_chunks():
            rows = slice(start, start := start + len(table))
            table = with_proportions(table.reindex(columns=columns), counts[rows].sum(axis=1), shares[rows])
            yield with_columns(table, main[rows])

    write_csv(chunks(), path)
    return len(shares)


def _is_same(setting: object, path: Path) -> bool:
    try:
        return isinstance(setting, str | Path) and Path(setting).expanduser().samefile(path)
    except (OSError, ValueError, RuntimeError):  # most settings are no path
        return False
