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
import pickle
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, Any

import numpy as np
import scipy.sparse as sp
from filelock import FileLock

from lightning_topics.errors import InputError
from lightning_topics.progress import bar
from lightning_topics.storage.files import written_whole
from lightning_topics.text.corpus.splits import Corpus, SplitRule, count_corpus
from lightning_topics.text.words.tokenizer import Tokenize
from lightning_topics.text.words.vocabulary import Tally, WordFilter
from lightning_topics.text.words.workers import tallies_of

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
            with (
                draft.with_name("tallies").open("w+b") as scratch,
                closing(tallies_of(chunks, tokenize, num_proc)) as tallies,
            ):
                _write(draft, *count_corpus(_StoredTallies(tallies, scratch), split_rule, words))


def open_corpus(folder: Path) -> Corpus:
    """A prepared corpus, with its counts memory-mapped."""
    try:
        header = json.loads((folder / "corpus.json").read_text("utf-8"))
        if header["format_version"] <= FORMAT_VERSION:
            return _mapped(folder, header)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"The prepared corpus {folder} is damaged ({error}). Delete it and run again."
        ) from None
    raise InputError(f"{folder} was prepared by a newer release. Upgrade lightning-topics, or delete it.")


class _StoredTallies(Sequence[Tally]):
    """Tallies that wait in a scratch file. It is not mapped, since Windows cannot delete a file that is."""

    def __init__(self, tallies: Iterable[Tally], file: IO[bytes]) -> None:
        self.file, self.starts = file, list[int]()
        with bar("Tokenising") as advance:
            for tally in tallies:
                self.starts.append(file.tell())
                pickle.dump(tally, file)
                advance(tally.counts.shape[0])

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, position: Any) -> Any:
        self.file.seek(self.starts[position])
        return pickle.load(self.file)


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
        _widen(folder / "indices.bin")
    (folder / "indptr.bin").write_bytes(indptr.astype(index_type).tobytes())
    (folder / "splits.bin").write_bytes(splits.astype(np.int8).tobytes())
    header = {"format_version": FORMAT_VERSION, "index_type": index_type, "vocabulary": vocabulary}
    (folder / "corpus.json").write_text(json.dumps(header), "utf-8")


def _widen(path: Path) -> None:
    with written_whole(path) as draft, draft.open("wb") as wide, path.open("rb") as narrow:
        while block := narrow.read(2**24):
            wide.write(np.frombuffer(block, "<i4").astype("<i8").tobytes())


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
