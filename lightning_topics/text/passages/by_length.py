"""Passages of a given length, and a text's shares from those of its passages."""

from collections.abc import Iterator, Sequence

import numpy as np
import regex
import scipy.sparse as sp

from lightning_topics.tables.token_lists import marked_text, tokens_in
from lightning_topics.text.regexes import UNSPACED
from lightning_topics.text.rules import RULES

_LONG_TEXT_WORDS = 1_000

_STOP = r"[.!?…؟।][\"'”’)]?\s+"
_TITLES = (
    "Mr|Mrs|Ms|Messrs|Dr|Prof|St|Mt|Gen|Gov|Sen|Rep|Hon|Rev|Col|Capt|Lt|Sgt|Maj|Adm|Pres|Jr|Sr|Sra|Mme|Mlle|Hr|Fr|"
    "No|Nos|Nr|Art|Sec|Fig|Vol|Jan|Feb|Aug|Sept|Oct|Nov|Dec|vs|v|cf|ca|al|pp?"
)
# Under the second rules, no sentence ends at a title, an initial or a like abbreviation.
_SENTENCE_ENDS = {
    1: _STOP,
    2: rf"(?=[.!?…؟।])(?!\.(?<=\b(?:{_TITLES}|\p{{Lu}}|\p{{L}}\.\p{{L}})\.)){_STOP}",
}
_SPACES = {1: r"\s+", 2: rf"\s(?<!\b(?:{_TITLES})\.\s)\s*"}
# From the best place to cut to the worst: paragraphs, sentences, words, and scripts without spaces.
_BREAKS = {
    rules: list(map(regex.compile, (r"\n[^\S\n]*\n\s*", f"{end}|[。！？]", _SPACES[rules], r"\X{2}")))
    for rules, end in _SENTENCE_ENDS.items()
}
_UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED}]")


def length_in_words(text: str) -> int:
    """Two characters count as a word in scripts without spaces."""
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED_CHARACTER.findall(text)) // 2)


def mostly_long(texts: Sequence[str]) -> bool:
    """Whether most of the writing is in texts long enough to hold many topics."""
    limit = _LONG_TEXT_WORDS
    long = (text for text in texts if len(text) > limit and length_in_words(text[: 20 * limit]) > limit)
    return 2 * sum(map(len, long)) > sum(map(len, texts))


def document_proportions(
    documents: np.ndarray, known_words: np.ndarray, proportions: np.ndarray
) -> np.ndarray:
    """(passages, topics) → (documents, topics): the mean of a document's passages, weighted by words."""
    if not len(documents):
        return proportions
    empty = np.bincount(documents, known_words)[documents] == 0
    weights = known_words + empty
    weights = weights / np.bincount(documents, weights)[documents]
    return sp.csr_matrix((weights, (documents, np.arange(len(documents))))) @ proportions


def by_length(text: str, words: int, rules: int = RULES) -> list[str]:
    """Passages that, joined, are the text.

    Each ends at the first paragraph's end that gives it two thirds of `words`. A paragraph of over twice
    `words` is cut between sentences, by the tokenizer's `rules`.
    """
    if (tokens := tokens_in(text)) is not None:
        parts = np.array_split(np.array(tokens, object), max(round(len(tokens) / words), 1))
        return [*(marked_text(part) + " " for part in parts[:-1]), marked_text(parts[-1])]
    passages, pending, length = list[str](), "", 0
    for piece, size in _pieces(text, 2 * words, _BREAKS[min(rules, 2)], 0):
        pending, length = pending + piece, length + size
        if 3 * length >= 2 * words:
            passages.append(pending)
            pending, length = "", 0
    if passages and 3 * length < words:
        passages[-1] += pending
        return passages
    return [*passages, pending]


def _pieces(text: str, longest: int, breaks: list[regex.Pattern], depth: int) -> Iterator[tuple[str, int]]:
    size = length_in_words(text)
    if (depth and size <= longest) or depth == len(breaks):
        yield text, size
        return
    ends = [found.end() for found in breaks[depth].finditer(text)]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if start < end:
            yield from _pieces(text[start:end], longest, breaks, depth + 1)
