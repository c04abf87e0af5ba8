"""Texts in pieces: the smallest stretches that a passage is made of."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise, zip_longest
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

    owners: np.ndarray  # (pieces,) positions of their texts, in order
    # A piece is a stretch of its whole text. As a string of its own, it would hold that text a second time.
    wholes: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, split: Iterable[list[str]], texts: Iterable[str] = ()) -> Self:
        """From the pieces of each text. The `texts` themselves are kept in place of equal strings."""
        wholes, counts, ends = list[str](), list[int](), list[int]()
        for own, text in zip_longest(split, texts):
            wholes.append(text if (whole := "".join(own)) == text else whole)
            counts.append(len(own))
            ends += accumulate(map(len, own))
        owners, stops = np.repeat(np.arange(len(counts)), counts), np.array(ends, np.int32)
        starts = np.roll(stops, 1) * (np.diff(owners, prepend=-1) == 0)
        return cls(owners, np.array(wholes, object)[owners], starts, stops)

    @classmethod
    def whole(cls, texts: Sequence[str]) -> Self:
        return cls.of(([text] for text in texts), texts)

    @classmethod
    def by_length(cls, texts: Sequence[str], words: int, rules: int) -> Self:
        """Passages of about so many words. 0 keeps the texts whole."""
        return cls.of((by_length(text, words, rules) for text in texts), texts) if words else cls.whole(texts)

    @classmethod
    def by_sentence(cls, texts: Sequence[str]) -> Self:
        return cls.of(map(_sentences, texts, _ends(texts)), texts)

    @classmethod
    def by_clause(cls, texts: Sequence[str], clauses: Clauses) -> Self:
        def parts(text: str, ends: list[int]) -> list[str]:
            if tokens_in(text) is not None:
                return _sentences(text, ends)
            found = (clause for start, end in pairwise([0, *ends]) for clause in clauses(text[start:end]))
            return with_letters([part for clause in found for part in _bounded(clause)])

        return cls.of(map(parts, texts, _ends(texts)), texts)

    @property
    def texts(self) -> list[str]:
        """They are cut out anew at each call."""
        return list(self.at(slice(None)))

    def at(self, chosen: slice) -> Iterator[str]:
        return _stretches(self.wholes[chosen], self.starts[chosen], self.ends[chosen])

    def sizes(self) -> np.ndarray:
        """(pieces,) in characters, as a reader sees them."""
        return np.fromiter(map(len, map(readable, self.at(slice(None)))), np.int64, len(self.owners))

    def chunks(self) -> np.ndarray:
        """(pieces,) the number of each one's chunk."""
        opens = np.zeros(len(self.owners), bool)
        for start, end in pairwise([0, *np.bincount(self.owners).cumsum().tolist()]):
            opens[[start + at for at in _openings(list(self.at(slice(start, end))), *_CHUNK)]] = True
        return opens.cumsum() - 1

    def joined(self, groups: np.ndarray) -> list[str]:
        """The text of each group of neighbouring pieces."""
        counts = np.bincount(groups)
        firsts, lasts = counts.cumsum() - counts, counts.cumsum() - 1
        texts = list(_stretches(self.wholes[firsts], self.starts[firsts], self.ends[lasts]))
        # `only` may have left out a piece between two others.
        broken = (np.diff(groups) == 0) & ((self.starts[1:] != self.ends[:-1]) | (np.diff(self.owners) > 0))
        for group in np.unique(groups[1:][broken]):
            texts[group] = "".join(self.at(slice(firsts[group], lasts[group] + 1)))
        return texts

    def only(self, kept: np.ndarray) -> Self:
        """By a mask. The texts that remain are numbered anew."""
        owners = (np.diff(self.owners[kept], prepend=-1) > 0).cumsum() - 1
        return type(self)(owners, self.wholes[kept], self.starts[kept], self.ends[kept])


def _stretches(texts: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> Iterator[str]:
    return (text[start:end] for text, start, end in zip(texts, starts, ends, strict=True))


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
