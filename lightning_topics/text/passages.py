"""Long texts as passages that remember their row."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import regex
import scipy.sparse as sp

_LONG_TEXT_WORDS = 1_000
_USUAL_PASSAGE_WORDS = 120

# From the best place to cut to the worst: paragraphs, sentences, words, and scripts without spaces.
_BREAKS = [
    regex.compile(pattern)
    for pattern in (r"\n[^\S\n]*\n\s*", r"[.!?…؟।][\"'”’)]?\s+|[。！？]", r"\s+", r"\X{2}")
]
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def length_in_words(text: str) -> int:
    """Two characters count as a word in scripts without spaces."""
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED.findall(text)) // 2)


def automatic_passage_words(texts: Sequence[str]) -> int:
    """0, which keeps texts whole, unless the middle one is so long that it would hold most topics."""
    lengths = [length_in_words(text) for text in texts[:: max(len(texts) // 500, 1)] if text.strip()]
    return _USUAL_PASSAGE_WORDS if lengths and np.median(lengths) > _LONG_TEXT_WORDS else 0


def split_passages(texts: Sequence[str], words: int) -> pd.DataFrame:
    """Columns `document` (a position in `texts`) and `text`. Every text gives at least one passage.

    A text's passages, joined, are the text. Each ends at the first paragraph's end that gives it two thirds
    of `words`; a paragraph of over twice `words` is cut between sentences.
    """
    split = [_passages(text, words) if words else [text] for text in texts]
    return pd.DataFrame(
        {
            "document": np.repeat(np.arange(len(split)), [len(parts) for parts in split]),
            "text": pd.Series([part for parts in split for part in parts], dtype=object),
        }
    )


def document_proportions(
    documents: np.ndarray, known_words: np.ndarray, proportions: np.ndarray
) -> np.ndarray:
    """(passages, topics) → (documents, topics): the mean of a document's passages, weighted by words."""
    empty = np.bincount(documents, known_words)[documents] == 0
    weights = known_words + empty
    weights = weights / np.bincount(documents, weights)[documents]
    return sp.csr_matrix((weights, (documents, np.arange(len(documents))))) @ proportions


def _passages(text: str, words: int) -> list[str]:
    passages, pending, length = list[str](), "", 0
    for piece, size in _pieces(text, 2 * words, 0):
        pending, length = pending + piece, length + size
        if 3 * length >= 2 * words:
            passages.append(pending)
            pending, length = "", 0
    if passages and 3 * length < words:
        passages[-1] += pending
        return passages
    return [*passages, pending]


def _pieces(text: str, longest: int, depth: int) -> Iterator[tuple[str, int]]:
    size = length_in_words(text)
    if (depth and size <= longest) or depth == len(_BREAKS):
        yield text, size
        return
    ends = [found.end() for found in _BREAKS[depth].finditer(text)]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if start < end:
            yield from _pieces(text[start:end], longest, depth + 1)
