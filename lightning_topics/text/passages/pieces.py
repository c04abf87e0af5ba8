"""Texts in pieces: the smallest stretches that a passage is made of."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, pairwise
from typing import NamedTuple, Self

import numpy as np

from lightning_topics.tables.lengths import batched
from lightning_topics.tables.token_lists import readable, tokens_in
from lightning_topics.text.passages.by_length import by_length
from lightning_topics.text.passages.clauses import Clauses, with_letters
from lightning_topics.text.passages.sentences import sentence_ends_of

# Sentences are joined into pieces of a twelfth of their text, within these numbers of characters. A short
# one says too little to be judged alone, unless its text is short too.
_PIECE = 12, 8, 100
_CHUNK = 4, 8, 600  # likewise, pieces into the chunks that a corpus of mixed texts is first learned from
_RUN_ON, _RUN_ON_WORDS = 1_000, 40  # a sentence of more characters is cut into stretches of so many words


class Pieces(NamedTuple):
    """Every text gives at least one piece, and its pieces, joined, are the text."""

    texts: list[str]
    owners: np.ndarray  # (pieces,) positions of their texts, in order

    @classmethod
    def of(cls, split: Iterable[list[str]]) -> Self:
        texts, sizes = list[str](), list[int]()
        for own in split:
            texts += own
            sizes.append(len(own))
        return cls(texts, np.repeat(np.arange(len(sizes)), sizes))

    @classmethod
    def by_length(cls, texts: Sequence[str], words: int, rules: int) -> Self:
        """Passages of about so many words. 0 keeps the texts whole."""
        if not words:
            return cls(list(texts), np.arange(len(texts)))
        return cls.of(by_length(text, words, rules) for text in texts)

    @classmethod
    def by_sentence(cls, texts: Sequence[str]) -> Self:
        return cls.of(map(_sentences, texts, _ends(texts)))

    @classmethod
    def by_clause(cls, texts: Sequence[str], clauses: Clauses) -> Self:
        def parts(text: str, ends: list[int]) -> list[str]:
            if tokens_in(text) is not None:
                return _sentences(text, ends)
            found = (clause for start, end in pairwise([0, *ends]) for clause in clauses(text[start:end]))
            return with_letters([part for clause in found for part in _bounded(clause)])

        return cls.of(map(parts, texts, _ends(texts)))

    def sizes(self) -> np.ndarray:
        """(pieces,) in characters, as a reader sees them."""
        return np.fromiter(map(len, map(readable, self.texts)), np.int64, len(self.texts))

    def chunks(self) -> np.ndarray:
        """(pieces,) the number of each one's chunk."""
        opens = np.zeros(len(self.texts), bool)
        for start, end in pairwise([0, *np.bincount(self.owners).cumsum().tolist()]):
            opens[[start + at for at in _openings(self.texts[start:end], *_CHUNK)]] = True
        return opens.cumsum() - 1

    def joined(self, groups: np.ndarray) -> list[str]:
        """The text of each group of neighbouring pieces."""
        edges = pairwise([0, *np.bincount(groups).cumsum().tolist()])
        return ["".join(self.texts[start:end]) for start, end in edges]

    def only(self, kept: np.ndarray) -> Self:
        """By a mask. The texts that remain are numbered anew."""
        return type(self)(
            list(compress(self.texts, kept)), np.unique(self.owners[kept], return_inverse=True)[1]
        )


def _ends(texts: Sequence[str]) -> Iterator[list[int]]:
    """A batch at a time, since ICU copies what it is given several times."""
    return chain.from_iterable(map(sentence_ends_of, batched(texts)))


def _sentences(text: str, ends: list[int]) -> list[str]:
    if len(ends) == 1 and len(text) <= _RUN_ON:
        return [text]
    if tokens_in(text) is not None:
        return _bounded(text)
    sentences = [part for start, end in pairwise([0, *ends]) for part in _bounded(text[start:end])]
    edges = [*_openings(sentences, *_PIECE), len(sentences)]
    return ["".join(sentences[start:end]) for start, end in pairwise(edges)]


def _bounded(sentence: str) -> list[str]:
    return by_length(sentence, _RUN_ON_WORDS) if len(sentence) > _RUN_ON else [sentence]


def _openings(parts: list[str], divisor: int, fewest: int, most: int) -> list[int]:
    """Where runs of the parts begin. A run ends at its length, or at a paragraph's end past half of that."""
    left = sum(map(len, parts))
    least, held, openings = min(max(left / divisor, fewest), most), 0, [0]
    for at, (before, part) in enumerate(pairwise(parts), 1):
        held, left = held + len(before), left - len(before)
        paragraph = before.isspace() or before.endswith(("\n\n", "\n\r\n"))
        if held >= least / (1 + paragraph) and left >= least / 2 and not part.isspace():
            openings.append(at)
            held = 0
    return openings
