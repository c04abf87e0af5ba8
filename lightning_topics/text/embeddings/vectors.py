"""Sentence embeddings: where a corpus's vectors come from, checking them, and making them from texts."""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile
from tokenize import TokenError
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import torch

from lightning_topics.errors import InputError
from lightning_topics.progress import bar
from lightning_topics.storage.files import default_cache
from lightning_topics.tables.columns import find_column, name_key
from lightning_topics.tables.lengths import CHUNK_ROWS
from lightning_topics.text.corpus.store import content_key
from lightning_topics.text.embeddings.encoders import SentenceEncoder
from lightning_topics.text.embeddings.head_start import resumed
from lightning_topics.text.embeddings.vector_cache import cached_vectors

Encode = Callable[[list[str]], Any]
TextChunks = Callable[[], Iterable[list[str]]]

NO_VECTORS_WANTED = "The model was fitted without embeddings. Leave `embeddings` out, or fit a new model."
_BATCH, _ENCODER_BATCH = 128, 1_024  # texts in a call of the user's function, and of a named encoder
_UNEVEN = (
    "embeddings must hold one vector of numbers for each document, all of one length, as in [0.1, -0.4]. "
    "Look for an empty or shortened one."
)
_FEWEST_CACHED = 200
_MOST_IN_MEMORY = 2**26  # numbers


@dataclass(frozen=True)
class VectorSource:
    """Where vectors come from: an encoder, a column, or neither, for an array of the user's own."""

    encoder: Encode | None = None
    column: str | None = None
    width: int | None = None

    @classmethod
    def of(cls, embeddings: Any, columns: Callable[[], Iterable[Any]]) -> Self:
        """What an `embeddings` argument means. A name is a column if the table has one of that name."""
        if _names_encoder(embeddings, columns):
            return cls(SentenceEncoder.named(embeddings))
        return (
            cls(_as_function(embeddings))
            if callable(embeddings)
            else cls(column=str(embeddings) if _is_name(embeddings) else None)
        )

    def with_encoder(self, embeddings: Any) -> Self:
        """With the function, name or folder that is to embed new texts. Another model's is refused."""
        if callable(embeddings):
            return replace(self, encoder=_as_function(embeddings))
        if not _is_name(embeddings):
            raise InputError(
                "To load a model, `embeddings` is a function or an encoder. Give vectors to `transform`."
            )
        # Vectors of the user's own making came from the plain model, if from this one.
        fitted = self.encoder if isinstance(self.encoder, SentenceEncoder) else SentenceEncoder("")
        return replace(self, encoder=fitted.at(embeddings))

    def with_argument(self, embeddings: Any, columns: Callable[[], Iterable[Any]]) -> Self:
        """Where new documents' vectors come from, given their `embeddings` argument, which may be None."""
        if embeddings is None:
            return self
        if self.width is not None and _names_encoder(embeddings, columns):
            return self.with_encoder(embeddings)
        return self.of(embeddings, columns)

    def to_dict(self) -> dict[str, Any]:
        """As builtins, with no path. The user's own function cannot be stored."""
        encoder = self.encoder.to_dict() if isinstance(self.encoder, SentenceEncoder) else None
        return {"encoder": encoder, "column": self.column, "width": self.width}

    @classmethod
    def from_dict(cls, stored: dict[str, Any], known: Encode | None = None) -> Self:
        """`known` is the user's function, or an encoder whose folder was given."""
        encoder = SentenceEncoder(**stored["encoder"]) if stored["encoder"] else known
        return cls(known if known == encoder else encoder, stored["column"], stored["width"])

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
        source = self.with_argument(given, lambda: next(iter(table_chunks()), ()))
        if source.encoder is not None:
            given = embed(text_chunks, rows, source.encoder, device, cache)
        elif source.column is not None:
            cells = (table[find_column(table.columns, source.column)] for table in table_chunks())
            given = _stacked(map(_numbers, cells), rows)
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
    vectors = _read(Path(values).expanduser()) if isinstance(values, str | os.PathLike) else _numbers(values)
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
        return _embedded(text_chunks(), rows, encoder, _BATCH)

    def make() -> np.ndarray:
        return _embedded(text_chunks(), rows, resumed(encoder, device), _ENCODER_BATCH)

    if cache is None and rows < _FEWEST_CACHED:
        return make()
    key = content_key(text_chunks(), {"encoder": encoder.identity()})
    return cached_vectors(cache or default_cache(), key, make)


def _as_function(encoder: Any) -> Encode:
    """Calling a `SentenceTransformer` runs its network on tokens. It is its `encode` that takes texts."""
    return getattr(encoder, "encode", encoder)


def _is_name(embeddings: Any) -> bool:
    return isinstance(embeddings, str | os.PathLike) and not str(embeddings).lower().endswith(".npy")


def _names_encoder(embeddings: Any, columns: Callable[[], Iterable[Any]]) -> bool:
    return _is_name(embeddings) and name_key(embeddings) not in map(name_key, columns())


def _read(path: Path) -> np.ndarray:
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no file {path} for embeddings. Check the path and the working folder."
        )
    with suppress(ValueError, EOFError, BadZipFile, TokenError):
        if isinstance(vectors := np.load(path, mmap_mode="r"), np.ndarray) and vectors.dtype.kind in "biuf":
            return vectors
    raise InputError(f"{path} is damaged, or is no array of numbers. Save the vectors again with numpy.save.")


def _embedded(chunks: Iterable[list[str]], rows: int, encode: Encode, size: int) -> np.ndarray:
    """Each distinct text is encoded once, in a batch of `size` that have about its length."""
    first: dict[bytes, int] = {}
    sources, vectors, start = np.arange(rows), None, 0
    with bar("Embedding", rows, shown=rows > size) as advance:
        for texts in chunks:
            new = []
            for row, text in enumerate(texts, start):
                digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
                sources[row] = first.setdefault(digest, row)
                if sources[row] == row and text.strip():
                    new.append((row, text))
            new.sort(key=lambda pair: -len(pair[1]))
            for at in range(0, len(new), size):
                places, batch = map(list, zip(*new[at : at + size], strict=True))
                found = _numbers(encode(batch))
                if found.ndim != 2 or len(found) != len(batch):
                    raise InputError(
                        f"The embeddings function gave the shape {found.shape} for {len(batch)} texts. "
                        "It must take a list of texts, and return one vector for each."
                    )
                vectors = _zeros(rows, found.shape[1]) if vectors is None else vectors
                vectors[places] = found
                advance(len(batch))
            start += len(texts)
            advance(len(texts) - len(new))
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
