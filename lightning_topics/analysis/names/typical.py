"""The texts that show best what a topic is about."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from lightning_topics.text.passages.sentences import sentence_ends_of

_SHOWN = 8
_CANDIDATES = 300
_READ_CHARACTERS = 1_000
_NEAR_COPY = 0.5
_QUOTES = 3
_QUOTE_CHARACTERS = 200
_QUOTE_WORDS = 12  # with fewer, a sentence seldom says much alone
_ENTITY = re.compile("&(?:amp|lt|gt|quot|#39);")
_LINK = re.compile(r"<br ?/?>|https?://\S*|\b[\w.]{1,40}\.com/\S*")


Read = Callable[[pd.DataFrame], list[str]]  # the texts of some passages. Only the likely ones are read


def typical_passages(
    passages: pd.DataFrame, shares: np.ndarray, words: Sequence[str], read: Read
) -> list[int]:
    """Positions in `passages` (`row`, `known_words`), from one topic's shares and leading words.

    A passage ranks by its share, less if it is shorter than most, and more for each of the leading words that
    it holds. Near-copies of an earlier choice, and more passages of its row, come only after all others.
    """
    places, scores = _candidates(passages, shares)
    texts = pd.Series(read(passages.iloc[places]), places, object)
    held = {place: _word_set(text) for place, text in texts.items()}
    leading = [_word_set(word) for word in words]

    def rank(place: int) -> float:
        return -scores[place] * (1 + sum(word <= held[place] for word in leading) / len(leading))

    rows, chosen, spare = passages["row"].to_numpy(), list[int](), list[int]()
    for place in sorted(held, key=rank):
        own = held[place]
        overlaps = [len(own & held[other]) / max(len(own | held[other]), 1) for other in chosen]
        if max(overlaps, default=0) <= _NEAR_COPY and rows[place] not in rows[chosen]:
            chosen.append(place)
        else:
            spare.append(place)
        if len(chosen) == _SHOWN:
            return chosen
    texts = texts[chosen + spare].str.casefold().str.strip().str[:80]
    return np.array(chosen + spare)[~texts.duplicated().to_numpy()][:_SHOWN].tolist()


def quotes(
    passages: pd.DataFrame, shares: np.ndarray, words: Sequence[str], authors: np.ndarray, read: Read
) -> list[tuple[int, str]]:
    """Up to three short sentences that show one topic, each with its position in `passages`.

    `authors` has a label for each passage. No author is quoted twice, unless the topic has only one; then two
    of their rows are. A sentence ranks by the leading words in it, and loses if it is cut or unfinished.
    """
    places, _ = _candidates(passages, shares, authors)
    leading = [(_word_set(word), 1 / np.sqrt(rank)) for rank, word in enumerate(words, start=1)]
    ranked = []
    for place, sentences in zip(places.tolist(), _sentences(read(passages.iloc[places])), strict=True):
        for sentence in sentences:
            quote = _shortened(sentence)
            held = _word_set(quote)
            merit = (0.1 + sum(weight for word, weight in leading if word <= held)) * shares[place]
            flaws = 2 * (quote != sentence) + quote[0].islower() + (quote[-1] not in '.!?”"。')
            flaws += 2 * (not quote.isprintable())
            ranked.append((-merit * min(len(held) / _QUOTE_WORDS, 1) * 0.55**flaws, place, quote, held))
    ranked.sort(key=lambda one: one[:2])
    chosen: dict[int, tuple[str, frozenset[str]]] = {}
    # Each round asks less, for a topic whose texts are all alike or have one author.
    rows = passages["row"].to_numpy()
    for sources, most, overlap in (authors, _QUOTES, _NEAR_COPY), (authors, 2, 1), (rows, 2, 1):
        for _, place, quote, held in ranked:
            if len(chosen) >= most:
                break
            copy = any(
                quote == said or len(held & own) > overlap * len(held | own) for said, own in chosen.values()
            )
            if not copy and all(sources[place] != sources[other] for other in chosen):
                chosen[place] = quote, held
    return [(place, quote) for place, (quote, _) in chosen.items()]


def _candidates(
    passages: pd.DataFrame, shares: np.ndarray, authors: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Positions of the best passages, with a few at most of one author; and every passage's score."""
    known = passages["known_words"].to_numpy() + 1
    scores = shares * np.sqrt(np.minimum(known / np.median(known), 1))
    places = np.flatnonzero(shares >= shares.max() / 2)
    places = places[np.argsort(-scores[places], kind="stable")]
    if authors is None:
        return places[:_CANDIDATES], scores
    turns = pd.Series(places).groupby(authors[places], dropna=False, sort=False).cumcount().to_numpy()
    return places[turns < _CANDIDATES // 20][: _CANDIDATES // 4], scores


def _sentences(texts: Iterable[str]) -> Iterator[list[str]]:
    """Of each text, without links or a web page's markup. One that is short enough stays whole."""
    tidy = [" ".join(_LINK.sub(" ", text[:_READ_CHARACTERS]).split()).removesuffix(" …") for text in texts]
    tidy = [_ENTITY.sub(lambda entity: html.unescape(entity[0]), text) for text in tidy]
    for text, ends in zip(tidy, sentence_ends_of(tidy), strict=True):
        ends = [len(text)] if len(text) <= _QUOTE_CHARACTERS else ends
        if len(ends) > 1 and text[-1].isalnum():  # the last one may be cut off
            ends = ends[:-1]
        yield [text[start:end].strip() for start, end in pairwise([0, *ends]) if end > start]


def _shortened(sentence: str) -> str:
    if len(sentence) <= _QUOTE_CHARACTERS:
        return sentence
    return sentence[:_QUOTE_CHARACTERS].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def _word_set(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text[:_READ_CHARACTERS].casefold()))
