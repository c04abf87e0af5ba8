"""A user's own categories: each a name, with keywords or a description."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import name_key
from lightning_topics.text.embeddings import Encode, as_vectors
from lightning_topics.text.preprocessing import Preprocessing

Codebook = dict[str, list[str]]

_LONGEST_KEYWORD = 4  # words. Anything longer describes the entry, and only an encoder reads it.


def as_codebook(entries: Any, num_topics: int | None = None) -> Codebook:
    """A checked copy of name → a list of keywords, keywords between commas, a sentence, or None."""
    if not isinstance(entries, Mapping):
        raise InputError(
            'codebook must map each name to its keywords, as in {"Health": ["doctor", "clinic"]}.'
        )
    codebook: Codebook = {}
    names: set[str] = set()
    homes: dict[str, str] = {}
    for key, items in entries.items():
        if key is None or not (name := str(key).strip()):
            raise InputError("An entry of the codebook has no name. Give it one.")
        if name_key(name) in names:
            raise InputError(f"The codebook names {name!r} twice. Join the two entries, or rename one.")
        names.add(name_key(name))
        codebook[name] = _items(name, items)
        for keyword in keywords_of(codebook[name]):
            if (
                home := homes.setdefault(" ".join(keyword.casefold().replace("-", " ").split()), name)
            ) != name:
                raise InputError(
                    f"The keyword {keyword!r} is in two entries of the codebook, {home!r} and {name!r}. "
                    "Keep it in one."
                )
    if num_topics is not None and len(codebook) > num_topics:
        raise InputError(
            f"The codebook has {len(codebook)} entries, but there are only {num_topics} topics. Ask for at "
            f"least {len(codebook)}, and more to find what else is there."
        )
    return codebook


def keywords_of(items: Iterable[str]) -> list[str]:
    """An entry's words and phrases, without its descriptions."""
    return [item for item in items if len(item.split()) <= _LONGEST_KEYWORD]


def keyword_columns(codebook: Codebook, schema: Preprocessing) -> pd.DataFrame:
    """A row a keyword: `topic`, `name`, `keyword`, and its `column` in the vocabulary or else −1."""
    index = {word: column for column, word in enumerate(schema.vocabulary)}

    def column(keyword: str) -> int:
        terms = [keyword] if keyword in index else schema.tokenizer(keyword)
        return index.get(terms[0], -1) if len(terms) == 1 else -1

    rows = [
        (topic, name, keyword, column(keyword))
        for topic, (name, items) in enumerate(codebook.items())
        for keyword in keywords_of(items)
    ]
    return pd.DataFrame(rows, columns=["topic", "name", "keyword", "column"]).astype(
        {"topic": int, "column": int}
    )


def keyword_matrix(codebook: Codebook, schema: Preprocessing) -> np.ndarray:
    """(words, entries): 1 where the word is a keyword of the entry."""
    matrix = np.zeros((len(schema.vocabulary), len(codebook)), np.float32)
    known = keyword_columns(codebook, schema).query("column >= 0")
    matrix[known["column"], known["topic"]] = 1
    return matrix


def entry_vectors(codebook: Codebook, encoder: Encode | None) -> np.ndarray | None:
    """(entries, width), from each entry's name and items. Without an encoder, each needs a keyword."""
    if encoder is not None and codebook:
        texts = [f"{name}: {', '.join(items)}" if items else name for name, items in codebook.items()]
        return as_vectors(encoder(texts), len(texts))
    if bare := [name for name, items in codebook.items() if not keywords_of(items)]:
        raise InputError(
            f"The codebook's entry {bare[0]!r} has no keyword. Give it some, of up to {_LONGEST_KEYWORD} "
            "words each. A name or a sentence alone needs `embeddings` to name an encoder."
        )
    return None


def _items(name: str, items: Any) -> list[str]:
    if isinstance(items, str):
        parts = items.replace(";", ",").split(",")
        items = parts if keywords_of(parts) == parts else [items]
    elif not isinstance(items, Iterable):
        items = [items]
    nested = isinstance(items, Mapping)
    items = sorted(items, key=str) if isinstance(items, set | frozenset) else list(items)
    if nested or any(isinstance(item, Mapping | list) for item in items):
        raise InputError(f"The codebook's entry {name!r} must be a plain list of keywords, or a sentence.")
    return list(
        dict.fromkeys(text for item in items if item is not None and (text := " ".join(str(item).split())))
    )
