"""A user's own categories: each a name, with keywords or a description."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import name_key
from lightning_topics.text.words.keywords import LONGEST_KEYWORD, is_description, split_keywords, star_pattern

if TYPE_CHECKING:  # a codebook is checked before torch is imported
    from lightning_topics.text.embeddings.vectors import Encode
    from lightning_topics.text.preprocessing import Preprocessing

Codebook = dict[str, list[str]]


def as_codebook(entries: Any, num_topics: int | None = None) -> Codebook:
    """A checked copy of name → a list of keywords, keywords between commas, a sentence, or None."""
    if not isinstance(entries, Mapping):
        raise InputError(
            'codebook must map each name to its keywords, as in {"Health": ["doctor", "clinic"]}.'
        )
    codebook: Codebook = {}
    names: set[str] = set()
    for key, items in entries.items():
        if key is None or not (name := str(key).strip()):
            raise InputError("An entry of the codebook has no name. Give it one.")
        if name_key(name) in names:
            raise InputError(f"The codebook names {name!r} twice. Join the two entries, or rename one.")
        names.add(name_key(name))
        codebook[name] = _items(name, items)
    if num_topics is not None and len(codebook) > num_topics:
        raise InputError(
            f"The codebook has {len(codebook)} entries, but there are only {num_topics} topics. Ask for at "
            f"least {len(codebook)}, and more to find what else is there."
        )
    return codebook


def check_keywords(codebook: Codebook) -> None:
    """Refuse what cannot be fitted. It is apart from `as_codebook`, which stored models pass through too."""
    homes: dict[str, str] = {}
    for name, items in codebook.items():
        for keyword in keywords_of(items):
            if not any(map(str.isalnum, keyword)) and "*" in keyword:
                raise InputError(f"The keyword {keyword!r} of {name!r} would match any word. Give a stem.")
            if (home := homes.setdefault(keyword.casefold().replace("-", " "), name)) != name:
                raise InputError(
                    f"The keyword {keyword!r} is in two entries of the codebook, {home!r} and {name!r}. "
                    "Keep it in one."
                )


def with_free_topics(num_topics: int, entries: int) -> int:
    """The number of topics, raised where the entries would be all of them and swallow every other text."""
    return entries + max(entries // 4, 2) if entries and entries == num_topics else num_topics


def keywords_of(items: Iterable[str]) -> list[str]:
    """An entry's words and phrases, without its descriptions."""
    return [item for item in items if not is_description(item)]


def is_keyword(word: str, keywords: Iterable[str]) -> bool:
    """Whether a word is one of the keywords, or is matched by one with a star."""
    return any(star_pattern(keyword).fullmatch(word) for keyword in keywords)


def keyword_documents(codebook: Codebook, schema: "Preprocessing", counts: sp.csr_matrix) -> pd.DataFrame:
    """A row a keyword: `topic`, `name`, `keyword`, and how many `documents` of `counts` hold it."""
    table, by_word = _matches(codebook, schema), counts.tocsc()
    found = [len(np.unique(by_word[:, columns].indices)) for columns in table.pop("columns")]
    return table.assign(documents=np.array(found, int))


def keyword_matrix(codebook: Codebook, schema: "Preprocessing") -> np.ndarray:
    """(words, entries): 1 where the word is a keyword of the entry."""
    check_keywords(codebook)
    matrix = np.zeros((len(schema.vocabulary), len(codebook)), np.float32)
    for _, topic, _, _, columns in (table := _matches(codebook, schema)).itertuples():
        matrix[columns, topic] = 1
    for keyword in () if matrix.any() else table["keyword"]:
        parts = list(map(star_pattern, keyword.split()))
        if sum(any(map(part.fullmatch, schema.vocabulary)) for part in parts) > 1:
            raise InputError(
                f"No text holds any keyword of the codebook. {keyword!r} was read as one phrase: put commas "
                "between its words, if each is a keyword."
            )
    return matrix


def entry_vectors(codebook: Codebook, encoder: "Encode | None") -> np.ndarray | None:
    """(entries, width), from each entry's name and items. Without an encoder, each needs a keyword."""
    if encoder is not None and codebook:
        from lightning_topics.text.embeddings.vectors import as_vectors

        texts = [f"{name}: {', '.join(items)}" if items else name for name, items in codebook.items()]
        texts = [text.replace("*", "") for text in texts]
        return as_vectors(encoder(texts), len(texts))
    if bare := [name for name, items in codebook.items() if not keywords_of(items)]:
        raise InputError(
            f"The codebook's entry {bare[0]!r} has no keyword. Give it some, of up to {LONGEST_KEYWORD} "
            "words each. A name or a sentence alone needs `embeddings` to name an encoder."
        )
    return None


def _matches(codebook: Codebook, schema: "Preprocessing") -> pd.DataFrame:
    """A row a keyword: `topic`, `name`, `keyword`, and the `columns` of the vocabulary that it matches."""
    index, tokenizer = {word: column for column, word in enumerate(schema.vocabulary)}, schema.tokenizer

    def columns(keyword: str) -> set[int]:
        forms: Iterable[str] = [keyword]
        if "*" in keyword and keyword not in index:
            forms = filter(star_pattern(keyword).fullmatch, [*index, *tokenizer.keep_words])
        words = ([form] if form in index else tokenizer(form) for form in forms)
        return {index[found[0]] for found in words if len(found) == 1 and found[0] in index}

    rows = [
        (topic, name, keyword, columns(keyword))
        for topic, (name, items) in enumerate(codebook.items())
        for keyword in keywords_of(items)
    ]
    # Where entries overlap, a word goes to the one that spells it out, or else to the longest stem.
    owners: dict[int, int] = {}
    for topic, _, _, found in sorted(rows, key=lambda row: ("*" not in row[2], len(row[2]))):
        owners |= dict.fromkeys(found, topic)
    kept = [(*row[:3], sorted(column for column in row[3] if owners[column] == row[0])) for row in rows]
    return pd.DataFrame(kept, columns=["topic", "name", "keyword", "columns"]).astype({"topic": int})


def _items(name: str, items: Any) -> list[str]:
    if isinstance(items, str) or not isinstance(items, Iterable):
        items = [items]
    nested = isinstance(items, Mapping)
    items = sorted(items, key=str) if isinstance(items, set | frozenset) else list(items)
    if nested or any(pd.api.types.is_list_like(item) for item in items):
        raise InputError(f"The codebook's entry {name!r} must be a plain list of keywords, or a sentence.")
    cells = (str(item) for item in items if not pd.isna(item))
    return list(dict.fromkeys(keyword for cell in cells for keyword in split_keywords(cell)))
