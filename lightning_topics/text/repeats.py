"""Texts that repeat one another, and placeholders that stand where a text should be."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from lightning_topics.tables.lengths import batched
from lightning_topics.tables.token_lists import tokens_in
from lightning_topics.text.words.terms import Terms

_FEWEST_ROWS = 5
_MOST_WORDS = 8
_OPENING = 2_000  # characters
_BRACKETED = re.compile(r"\[[^\[\]]+\]|<[^<>]+>")
PLACEHOLDER_RULE = (
    f"A placeholder is a text of at most {_MOST_WORDS} words in square or angle brackets, such as [deleted], "
    f"that at least {_FEWEST_ROWS} rows hold."
)


def duplicate_keys(texts: Sequence[str]) -> list[str]:
    """A key for each text, which is equal for the same sequence of words, and "" for a text with none.

    Stop words, numbers and emoji count. Case, punctuation, links, handles and a leading "RT" do not.
    """
    keys = []
    for batch in batched(texts):
        # The tokenizer reads "can't" and "won't" alike, as "not".
        terms = Terms(segmenter=False).stream(text.replace("'", "").replace("’", "") for text in batch)
        for text, own in zip(batch, terms.among(bool).documents(), strict=True):
            words = tokens_in(text) or own
            keys.append(" ".join(words[1:] if words[:1] == ["rt"] else words))
    return keys


def short_keys(texts: Sequence[str]) -> list[str]:
    """Equal just where `duplicate_keys` are. A text whose opening words no other has is not read further."""
    distinct = list(dict.fromkeys(texts))
    keys = dict(zip(distinct, duplicate_keys([text[:_OPENING] for text in distinct]), strict=True))
    if long := [text for text in distinct if len(text) > _OPENING]:
        openings = Counter(key[: _OPENING // 10] for key in keys.values())
        unsure = [
            text
            for text in long
            if len(keys[text]) < _OPENING // 5 or openings[keys[text][: _OPENING // 10]] > 1
        ]
        keys |= zip(unsure, duplicate_keys(unsure), strict=True)
    return [keys[text] for text in texts]


def placeholders(texts: Sequence[str]) -> np.ndarray:
    """(texts,) which are placeholders by `PLACEHOLDER_RULE`. Any other repeated text is content."""
    short = [text.strip().casefold() if len(text) <= 20 * _MOST_WORDS else "" for text in texts]
    found = {
        text
        for text, rows in Counter(short).items()
        if rows >= _FEWEST_ROWS and _BRACKETED.fullmatch(text) and len(text.split()) <= _MOST_WORDS
    }
    return np.array([text in found for text in short], bool)


def worth_learning(keys: Sequence[str], stop_words: Collection[str]) -> np.ndarray:
    """(texts,) which to learn topics from, by their `duplicate_keys`: each text once, as a rule.

    Where many give one answer in words that other texts hardly use, a single copy would lose those words to
    the filters, and all of its rows would go uncounted. Of n such rows, 2√n are learned from.
    """
    rows = Counter(keys)
    content = {key: set(key.split()).difference(stop_words) for key in rows if rows[key] >= _FEWEST_ROWS}
    wanted = set[str]().union(*content.values())
    spread = Counter(word for key in (rows if wanted else ()) for word in wanted.intersection(key.split()))
    allowed = {
        key: math.ceil(2 * math.sqrt(rows[key]))
        for key, words in content.items()
        if 2 * sum(spread[word] < _FEWEST_ROWS for word in words) > len(words)
    }
    allowed[""] = len(keys)  # texts without words may still differ, by their vectors
    seen, chosen = Counter[str](), []
    for key in keys:
        seen[key] += 1
        chosen.append(seen[key] <= allowed.get(key, 1))
    return np.array(chosen, bool)
