"""Whether a corpus's texts call for passages below the sentence."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lightning_topics.functional.segments import coherence, summing
from lightning_topics.text.passages.by_length import length_in_words
from lightning_topics.text.passages.clauses import Clauses
from lightning_topics.text.passages.pieces import Pieces
from lightning_topics.text.words.tokenizer import Tokenizer
from lightning_topics.text.words.vocabulary import tally

_SAMPLED = 1_500  # texts
_LONGEST = 150  # words in the median text. Longer texts are cut at sentences.
# The 100 commonest words make up 30 to 40% of what reviewers write, and under 25% of posts or speeches.
_COMMONEST, _NARROW = 100, 0.26
# Texts of two clauses are cut only if those have next to nothing in common. A review of five clauses raises
# several subjects, although its product makes them alike. So each further clause allows more `coherence`.
_COHERENCE_A_CLAUSE, _MOST_CLAUSES = 0.2, 5
_HEADING = 100  # characters, at most
_STOCK = 5  # texts that must share a heading


def clauses_of(tokenizer: Tokenizer) -> Clauses:
    return Clauses(tokenizer.found or tokenizer.languages, tokenizer.keep_words)


def under_stock_headings(texts: Sequence[str]) -> bool:
    """Whether most texts open with a heading that others have too, as tickets do with their subject.

    Such a heading names the one subject of its text, and a passage without it would be mere courtesy.
    """
    headings = Counter(parts[0] for text in texts if (parts := text[:_HEADING].partition("\n\n"))[1])
    sizes = [
        size for heading, size in headings.items() if size >= _STOCK and not heading.endswith((",", "!", ":"))
    ]
    if len(sizes) < 3 or sum(sizes) < 0.75 * len(texts):  # one or two such lines are greetings
        return False
    return bool(np.median([length_in_words(text) for text in texts[:_SAMPLED]]) <= _LONGEST)


def lists_subjects(texts: Sequence[str], tokenizer: Tokenizer) -> bool:
    """Whether the texts are like reviews: short, on the same few subjects, and on several of those each."""
    texts = [texts[row] for row in np.random.default_rng(0).permutation(len(texts))[:_SAMPLED]]
    if np.median([length_in_words(text[: 20 * _LONGEST]) for text in texts]) > _LONGEST:
        return False
    sentences = Pieces.by_sentence([text[: 20 * _LONGEST] for text in texts])
    pieces = Pieces.by_clause(sentences.texts, clauses_of(tokenizer))
    owners = sentences.owners[pieces.owners]
    # As a phrase, a stock clause would be a single word, which has no halves to compare.
    counts = tally(pieces.texts, tokenizer.without_phrases()).counts
    spread = (summing(owners) @ counts).getnnz(axis=0)
    if np.sort(spread)[-_COMMONEST:].sum() <= _NARROW * spread.sum() or (spread > 1).sum() < 2:
        return False
    counts = counts[:, spread > 1]
    usual = np.median(np.bincount(owners, counts.getnnz(axis=1) > 0))
    allowed = _COHERENCE_A_CLAUSE * (float(np.clip(usual, 2, _MOST_CLAUSES)) - 1)
    # Very short texts that change their subject only between sentences do better when cut there.
    return coherence(counts, owners if usual > 2 else pieces.owners) < allowed
