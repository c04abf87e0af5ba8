"""Prepared corpora on disk: tokenised in parallel, written whole, and read through memory maps.

A prepared corpus is a folder:

    corpus.json   format_version, vocabulary, index_type (the NumPy type of the next two files)
    indptr.bin    CSR row pointers
    indices.bin   CSR columns
    counts.bin    CSR values, little-endian float32
    splits.bin    one byte a document: 0 train, 1 validation, 2 test
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from filelock import FileLock

from lightning_topics.tables.files import written_whole
from lightning_topics.text.corpus import Corpus, SplitRule, count_corpus
from lightning_topics.text.vocabulary import Tally, Tokenize, WordFilter, tally

FORMAT_VERSION = 1


def content_key(chunks: Iterable[list[str]], settings: dict[str, Any]) -> str:
    """A name for the prepared corpus that changes with any text or setting, and with nothing else."""
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True, default=int).encode())
    for texts in chunks:
        for text in texts:
            digest.update(b"%d:%b" % (len(text), text.encode(errors="replace")))
    return digest.hexdigest()[:32]


def prepare_corpus(
    folder: Path,
    chunks: Iterable[list[str]],
    tokenize: Tokenize,
    split_rule: SplitRule,
    words: WordFilter | list[str],
    num_proc: int,
) -> None:
    """Count the texts into `folder`, unless it exists. The folder appears only when it is whole."""
    if folder.is_dir():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.is_dir():
            return
        with written_whole(folder) as draft:
            draft.mkdir()
            tallies = _tally_on_disk(chunks, tokenize, draft.parent, num_proc)
            _write(draft, *count_corpus(tallies, split_rule, words))


def open_corpus(folder: Path) -> Corpus:
    """A prepared corpus, with its counts memory-mapped."""
    try:
        header = json.loads((folder / "corpus.json").read_text("utf-8"))
        if header["format_version"] <= FORMAT_VERSION:
            return _mapped(folder, header)
    except (OSError, ValueError, KeyError) as error:
        raise ValueError(
            f"The prepared corpus {folder} is damaged ({error}). Delete it and run again."
        ) from None
    raise ValueError(f"{folder} was prepared by a newer release. Upgrade lightning-topics, or delete it.")


class _StoredTallies(Sequence[Tally]):
    """Tallies that stay in a memory-mapped Arrow table, one a row."""

    def __init__(self, table: Any) -> None:
        self.table = table

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, position: Any) -> Any:
        row = self.table[position]
        arrays = [np.frombuffer(row[name], kind) for name, kind in _TALLY_ARRAYS.items()]
        words = json.loads(row["words"])
        return Tally(words, sp.csr_matrix(tuple(arrays), shape=(len(arrays[2]) - 1, len(words))))


_TALLY_ARRAYS = {"data": np.float32, "indices": np.int32, "indptr": np.int32}


def _tally_row(row: dict[str, str], tokenize: Tokenize) -> dict[str, Any]:
    words, counts = tally(json.loads(row["texts"]), tokenize)
    arrays = {name: getattr(counts, name).astype(kind).tobytes() for name, kind in _TALLY_ARRAYS.items()}
    return {"words": json.dumps(words), **arrays}


def _tally_on_disk(
    chunks: Iterable[list[str]], tokenize: Tokenize, scratch: Path, num_proc: int
) -> _StoredTallies:
    import datasets
    import pyarrow as pa

    # One chunk a row, as JSON, which also carries the lone surrogates that Arrow's strings refuse.
    schema = pa.schema({"texts": pa.large_string()})
    with pa.ipc.new_stream(str(scratch / "texts.arrow"), schema) as writer:
        for texts in chunks:
            writer.write_table(pa.table({"texts": [json.dumps(texts)]}, schema=schema))
    table = datasets.Dataset.from_file(str(scratch / "texts.arrow"))
    processes = min(num_proc, len(table))
    return _StoredTallies(
        table.map(
            partial(_tally_row, tokenize=tokenize),
            remove_columns="texts",
            writer_batch_size=1,
            num_proc=processes if processes > 1 else None,
            cache_file_name=str(scratch / "tallies.arrow"),
            new_fingerprint="tallies",
            desc="Tokenising",
        )
    )


def _write(folder: Path, blocks: Iterator[sp.csr_matrix], vocabulary: list[str], splits: np.ndarray) -> None:
    sizes = [np.zeros(1, np.int64)]
    with (folder / "indices.bin").open("wb") as indices, (folder / "counts.bin").open("wb") as counts:
        for block in blocks:
            indices.write(block.indices.astype("<i4").tobytes())
            counts.write(block.data.astype("<f4").tobytes())
            sizes.append(np.diff(block.indptr))
    indptr = np.concatenate(sizes).cumsum()
    # SciPy copies both index arrays into memory unless they share the narrowest type that fits.
    index_type = "<i4" if indptr[-1] <= np.iinfo(np.int32).max else "<i8"
    if index_type == "<i8":
        with written_whole(folder / "indices.bin") as draft:
            np.memmap(draft, "<i8", "w+", shape=indptr[-1])[:] = np.memmap(folder / "indices.bin", "<i4", "r")
    (folder / "indptr.bin").write_bytes(indptr.astype(index_type).tobytes())
    (folder / "splits.bin").write_bytes(splits.astype(np.int8).tobytes())
    header = {"format_version": FORMAT_VERSION, "index_type": index_type, "vocabulary": vocabulary}
    (folder / "corpus.json").write_text(json.dumps(header), "utf-8")


def _mapped(folder: Path, header: dict[str, Any]) -> Corpus:
    def array(name: str, kind: str) -> np.ndarray:
        path = folder / f"{name}.bin"
        return np.memmap(path, kind, "r") if path.stat().st_size else np.zeros(0, kind)

    splits, kind = array("splits", "i1"), header["index_type"]
    counts = sp.csr_matrix(
        (array("counts", "<f4"), array("indices", kind), array("indptr", kind)),
        shape=(len(splits), len(header["vocabulary"])),
    )
    return Corpus(counts, header["vocabulary"], splits)
