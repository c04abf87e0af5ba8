"""Sentence embeddings: where a corpus's vectors come from, checking them, and making them from texts."""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from filelock import FileLock
from rich.console import Console
from rich.progress import Progress

from lightning_topics.errors import InputError
from lightning_topics.storage.files import default_cache, written_whole
from lightning_topics.tables.columns import find_column, name_key
from lightning_topics.tables.lengths import CHUNK_ROWS
from lightning_topics.text.store import content_key

Encode = Callable[[list[str]], Any]
TextChunks = Callable[[], Iterable[list[str]]]

NO_VECTORS_WANTED = "The model was fitted without embeddings. Leave `embeddings` out, or fit a new model."
_BATCH = 32
_UNEVEN = (
    "embeddings must hold one vector of numbers for each document, all of one length, as in [0.1, -0.4]. "
    "Look for an empty or shortened one."
)
_LONGEST = 20_000  # characters: past any encoder's window, so the rest need not be tokenised
_FEWEST_CACHED = 200
_MOST_IN_MEMORY = 2**26  # numbers


@dataclass(frozen=True)
class SentenceEncoder:
    """A sentence-transformers model, by its Hub name or folder. It reads a long text up to its window."""

    name: str

    def __call__(self, texts: list[str], device: torch.device | str = "cpu") -> np.ndarray:
        texts = [text[:_LONGEST].encode(errors="replace").decode() for text in texts]
        return _loaded(self.name).encode(
            texts, batch_size=_BATCH, device=str(device), show_progress_bar=False
        )

    def identity(self) -> list[str]:
        """The name and, for a folder, what its files hold."""
        files = sorted(path for path in Path(self.name).rglob("*") if path.is_file())
        return [self.name, *(hashlib.sha256(path.read_bytes()).hexdigest() for path in files)]


@lru_cache(maxsize=1)
def _loaded(name: str) -> Any:
    if find_spec("sentence_transformers") is None:
        raise InputError(
            f"embeddings={name!r} needs the `embeddings` extra: pip install sentence-transformers. "
            "If you meant a column of vectors, the table has none of that name."
        )
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            return SentenceTransformer(name, device="cpu", trust_remote_code=False)
    except Exception as error:  # the Hub's client and its HTTP library share no base class
        raise InputError(
            f"embeddings={name!r} is not a column or a model's folder, and could not be loaded from the "
            f"Hugging Face Hub ({' '.join(str(error).split())[:150]}). Check the name, as in "
            "sentence-transformers/all-MiniLM-L6-v2, and the connection; or name a folder with the model."
        ) from error


@dataclass(frozen=True)
class VectorSource:
    """Where vectors come from: an encoder, a column, or neither, for an array of the user's own."""

    encoder: Encode | None = None
    column: str | None = None
    width: int | None = None

    @classmethod
    def of(cls, embeddings: Any, columns: Callable[[], Iterable[Any]]) -> Self:
        """What an `embeddings` argument means. A name is a column if the table has one of that name."""
        if callable(embeddings):
            return cls(embeddings)
        if not isinstance(embeddings, str | os.PathLike) or str(embeddings).endswith(".npy"):
            return cls()
        if name_key(embeddings) in map(name_key, columns()):
            return cls(column=str(embeddings))
        folder = Path(embeddings).expanduser()
        return cls(SentenceEncoder(str(folder.resolve()) if folder.is_dir() else str(embeddings)))

    def to_dict(self) -> dict[str, Any]:
        """As builtins. The user's own function cannot be stored."""
        name = self.encoder.name if isinstance(self.encoder, SentenceEncoder) else None
        return {"encoder": name, "column": self.column, "width": self.width}

    @classmethod
    def from_dict(cls, stored: dict[str, Any], function: Encode | None = None) -> Self:
        encoder = SentenceEncoder(stored["encoder"]) if stored["encoder"] else function
        return cls(encoder, stored["column"], stored["width"])

    def vectors(
        self,
        given: Any,
        rows: int,
        text_chunks: TextChunks,
        table_chunks: Callable[[], Iterable[pd.DataFrame]],
        device: torch.device,
        cache: Path | None = None,
    ) -> np.ndarray:
        """(rows, width) vectors, from an `embeddings` argument or, where that is None, from this source."""
        source = self if given is None else self.of(given, lambda: next(iter(table_chunks()), ()))
        if source.encoder is not None:
            given = embed(text_chunks, rows, source.encoder, device, cache)
        elif source.column is not None:
            columns = (table[find_column(table.columns, source.column)] for table in table_chunks())
            given = _stacked(map(_numbers, columns), rows)
        if given is None:
            raise InputError(
                "The model was fitted with your own vectors or function. Pass them again as `embeddings`, "
                f"with one vector of {self.width} numbers for each document."
            )
        if not rows:
            return np.zeros((0, self.width or 0), np.float32)
        self.check_width(vectors := as_vectors(given, rows))
        return vectors

    def check_width(self, vectors: np.ndarray) -> None:
        if self.width not in (None, vectors.shape[1]):
            raise InputError(
                f"embeddings has vectors of {vectors.shape[1]} numbers, but the model was fitted on "
                f"{self.width}. Use the same encoder as then."
            )


def as_vectors(values: Any, rows: int) -> np.ndarray:
    """A checked (rows, width) array, from an array, a .npy file, or vectors as lists or as text."""
    vectors = np.load(values, mmap_mode="r") if isinstance(values, str | os.PathLike) else _numbers(values)
    if vectors.ndim != 2 or len(vectors) != rows or not vectors.shape[1]:
        raise InputError(
            f"embeddings has the shape {vectors.shape}, but there are {rows:,} documents. Give one vector "
            "for each, empty documents included."
        )
    for start in range(0, rows, CHUNK_ROWS):
        if len(bad := np.flatnonzero(~np.isfinite(vectors[start : start + CHUNK_ROWS]).all(1))):
            raise InputError(
                f"embeddings has a NaN or an infinite value in row {start + bad[0]}, counting from 0. "
                "Embed that document again, or give it a vector of zeros, which places it by its words."
            )
    return vectors


def embed(
    text_chunks: TextChunks, rows: int, encoder: Encode, device: torch.device, cache: Path | None = None
) -> np.ndarray:
    """(rows, width) vectors, with zeros for a blank text. A named encoder's are cached, and memory-mapped."""
    if not isinstance(encoder, SentenceEncoder):
        return _embedded(text_chunks(), rows, encoder)

    def encode(texts: list[str]) -> np.ndarray:
        return encoder(texts, device)

    if cache is None and rows < _FEWEST_CACHED:
        return _embedded(text_chunks(), rows, encode)
    key = content_key(text_chunks(), {"encoder": encoder.identity()})
    path = (cache or default_cache()) / f"vectors-{key}.npy"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):  # one process embeds, and the others read its file
        if not path.exists():
            with written_whole(path) as draft:
                np.save(draft, _embedded(text_chunks(), rows, encode))
    return np.load(path, mmap_mode="r")


def _embedded(chunks: Iterable[list[str]], rows: int, encode: Encode) -> np.ndarray:
    """Each distinct text is encoded once, beside others of about its length."""
    first: dict[bytes, int] = {}
    sources, vectors, start = np.arange(rows), None, 0
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Embedding", total=rows)
        for texts in chunks:
            new = []
            for row, text in enumerate(texts, start):
                digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
                sources[row] = first.setdefault(digest, row)
                if sources[row] == row and text.strip():
                    new.append((row, text))
            new.sort(key=lambda pair: -len(pair[1]))
            for at in range(0, len(new), 4 * _BATCH):
                places, batch = map(list, zip(*new[at : at + 4 * _BATCH], strict=True))
                found = _numbers(encode(batch))
                if found.ndim != 2 or len(found) != len(batch):
                    raise InputError(
                        f"The embeddings function gave the shape {found.shape} for {len(batch)} texts. "
                        "It must take a list of texts, and return one vector for each."
                    )
                vectors = _zeros(rows, found.shape[1]) if vectors is None else vectors
                vectors[places] = found
                progress.advance(task, len(batch))
            progress.update(task, completed=(start := start + len(texts)))
    if vectors is None:
        return np.zeros((rows, _numbers(encode(["text"])).shape[-1]), np.float32)
    for row in np.flatnonzero(sources != np.arange(rows)).tolist():
        vectors[row] = vectors[sources[row]]
    return vectors


def _stacked(blocks: Iterable[np.ndarray], rows: int) -> np.ndarray | None:
    vectors, start = None, 0
    for block in blocks:
        vectors = _zeros(rows, block.shape[-1]) if vectors is None else vectors
        if block.shape[1:] != vectors.shape[1:]:
            raise InputError(_UNEVEN)
        vectors[start : (start := start + len(block))] = block
    return vectors


def _zeros(rows: int, width: int) -> np.ndarray:
    if rows * width <= _MOST_IN_MEMORY:
        return np.zeros((rows, width), np.float32)
    with TemporaryFile() as file:  # the map outlives it
        return np.memmap(file, np.float32, "w+", shape=(rows, width))


def _numbers(values: Any) -> np.ndarray:
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        return values
    if isinstance(values, torch.Tensor):
        return values.detach().cpu().float().numpy()
    try:
        if isinstance(values, pd.DataFrame):
            return values.to_numpy(np.float32)
        cells = [_written_vector(cell) if isinstance(cell, str) else cell for cell in values]
        return np.array(cells, np.float32)
    except (ValueError, TypeError):
        raise InputError(_UNEVEN) from None


def _written_vector(cell: str) -> list[float]:
    """A vector as pandas or NumPy writes it into a CSV file, with commas or only spaces."""
    return [float(number) for number in cell.strip().strip("[]()").replace(",", " ").split()]
