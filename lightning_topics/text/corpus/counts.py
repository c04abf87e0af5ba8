"""Count matrices that users bring: checking them at the door."""

from collections import Counter
from collections.abc import Sequence, Sized
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import listing
from lightning_topics.tables.readers import is_path, is_table, read_table, texts_of
from lightning_topics.tables.token_lists import is_token_list


def as_counts(source: Any, num_words: int, name: str = "counts") -> sp.csr_matrix:
    """A float32 CSR copy of a (documents, words) matrix, with sorted indices and no stored zero.

    `source` is a SciPy matrix, an array, a Tensor, or the path of a SciPy .npz file.
    """
    if is_path(source):
        source = _load(Path(source), name)
    elif isinstance(source, torch.Tensor) and source.ndim == 2:
        entries = source.detach().cpu().to_sparse_coo().coalesce()
        source = sp.coo_matrix(
            (entries.values().float().numpy(), tuple(entries.indices().numpy())), source.shape
        )
    if not sp.issparse(source):
        source = np.asarray(source)
    if source.ndim != 2 or source.dtype.kind not in "biuf":
        raise InputError(
            f"{name} must be a (documents, words) matrix of numbers, not {source.dtype} {source.shape}."
        )
    if source.shape[1] != num_words:
        raise InputError(
            f"{name} has {source.shape[1]} columns, but the vocabulary has {num_words} words. "
            "Give one column a word, in the vocabulary's order."
        )
    counts = sp.csr_matrix(source, dtype=np.float32, copy=True)
    counts.sum_duplicates()
    if len(bad := np.flatnonzero(~np.isfinite(counts.data) | (counts.data < 0))):
        value = counts.data[bad[0]]
        kind = "a NaN" if np.isnan(value) else "a negative count" if value < 0 else "an infinite count"
        row = np.searchsorted(counts.indptr, bad[0], side="right") - 1
        raise InputError(
            f"{name} has {kind} ({value}) at row {row}, column {counts.indices[bad[0]]}. "
            "Counts must be finite and at least 0: mend or drop that row."
        )
    counts.eliminate_zeros()
    return counts


def in_vocabulary_order(counts: Any, vocabulary: Sequence[str]) -> Any:
    """Sorts a DataFrame whose columns are named by words. Any other matrix is left as it is."""
    if not isinstance(counts, pd.DataFrame):
        return counts
    names = [str(name) for name in counts.columns]
    if set(names).isdisjoint(vocabulary) or counts.columns.equals(pd.RangeIndex(len(names))):
        return counts
    if Counter(names) != Counter(vocabulary):
        missing, extra = Counter(vocabulary) - Counter(names), Counter(names) - Counter(vocabulary)
        faults = [f"lack {listing(missing)}"] * bool(missing) + [f"also have {listing(extra)}"] * bool(extra)
        raise InputError(
            f"The counts' columns {' and '.join(faults)}. Give one column for each word of the vocabulary, "
            "as counts.reindex(columns=vocabulary, fill_value=0) does."
        )
    return counts.set_axis(names, axis=1)[list(vocabulary)]


def as_texts(documents: Any, text_column: str | Sequence[str] = "text") -> list[str] | None:
    """One string a document, or None where `documents` is a matrix of counts.

    Texts come as a string, an iterable of strings or of lists of tokens, an (n, 1) array, or a table. A table
    of one column needs no name for it.
    """
    if isinstance(documents, str):
        return [documents]
    if sp.issparse(documents) or isinstance(documents, torch.Tensor | Path):
        return None
    names = [text_column] if isinstance(text_column, str) else list(text_column)
    if is_table(documents) and not isinstance(documents, pd.DataFrame):
        if isinstance(documents, Sized) and not len(documents):
            return []
        documents = read_table(documents)
    if isinstance(documents, pd.DataFrame):
        if len(documents) and all(map(pd.api.types.is_numeric_dtype, documents.dtypes)):
            return None
        if documents.shape[1] == len(names) == 1:
            documents = documents.set_axis(names, axis=1)
    else:
        if hasattr(documents, "__array__") and (array := np.asarray(documents)).ndim != 1:
            if array.shape[1:] != (1,):
                return None
            documents = array[:, 0]
        cells = documents.to_pylist() if hasattr(documents, "to_pylist") else list(documents)  # Arrow's
        values = pd.Series(cells, dtype=object)
        present = values.dropna()
        if len(present) and not any(isinstance(value, str) or is_token_list(value) for value in present):
            return None
        names = names[:1]
        documents = values.to_frame(names[0])
    if not len(documents):
        return []
    return texts_of(read_table(documents, columns=names), names)


def as_vocabulary(source: Any) -> list[str]:
    """Distinct words, from a sequence, a word → column mapping, or a text file with one word a line."""
    if is_path(source):
        source = Path(source).read_text("utf-8-sig").rstrip("\n").split("\n")
    elif isinstance(source, dict):
        source = sorted(source, key=source.__getitem__)
    words = [str(word) for word in source]
    if not words:
        raise InputError("The vocabulary is empty. Give one word for each column of the counts.")
    if repeated := [word for word, times in Counter(words).items() if times > 1]:
        raise InputError(
            f"The vocabulary repeats {listing(repeated)}. Add up their columns, and list each once."
        )
    return words


def _load(path: Path, name: str) -> Any:
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path} for {name}. Check the path and the working folder.")
    try:
        return sp.load_npz(path)
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
        raise InputError(f"{path} is not a sparse matrix. Save it with scipy.sparse.save_npz.") from None
