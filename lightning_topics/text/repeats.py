"""Texts that repeat one another, and placeholders that stand where a text should be."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lightning_topics.tables.columns import listing
from lightning_topics.tables.token_lists import tokens_in
from lightning_topics.text.stop_words import stop_words_of
from lightning_topics.text.terms import Terms

_FEWEST_ROWS = 5
_LEAST_PART = 0.01
_MOST_WORDS = 8
_LONG_TEXT = 200  # characters
PLACEHOLDER_RULE = (
    f"A placeholder is a text of at most {_MOST_WORDS} words that at least {_FEWEST_ROWS} rows hold, and "
    "that is wholly in brackets or is a stock answer such as 'No comment'. So is such a text in "
    f"{_LEAST_PART:.0%} of the rows, if most texts have {_LONG_TEXT} characters, or if it has three words or "
    "more that the other texts hardly use."
)
_STOCK_ANSWERS = (
    "n a, na, nan, null, nil, none, no, nope, nothing, nothing else, nothing to add, nothing really, not "
    "really, no comment, no comments, no further comment, no further comments, no answer, no response, no"
    " opinion, no idea, no text, no title, no thanks, not applicable, not available, not sure, unknown, i"
    " do not know, i don't know, don't know, dont know, idk, see above, same as above, as above, deleted,"
    " removed, redacted, missing, blank, empty, untitled, test, tbd, no abstract, no abstract available, "
    "abstract not available, no description, this message was deleted, this comment has been removed, "
    "media omitted, image omitted, keine angabe, kein kommentar, keine ahnung, weiß nicht, nichts, nein, "
    "k.a., sin comentarios, no sé, ns nc, nada, ninguno, ninguna, sans commentaire, pas de commentaire, "
    "je ne sais pas, rien, aucun, ras, sem comentários, não sei, nenhum, nessun commento, non so, niente,"
    " geen commentaar, n.v.t., nvt, нет, не знаю, без комментариев, 无, 没有, なし, 特になし, 없음"
)


def duplicate_keys(texts: Sequence[str]) -> list[str]:
    """A key for each text, which is equal for the same sequence of words, and "" for a text with none.

    Stop words, numbers and emoji count. Case, punctuation, links, handles and a leading "RT" do not.
    """
    terms, keys = Terms(segmenter=False), []
    for text in texts:
        # The tokenizer reads "can't" and "won't" alike, as "not".
        words = tokens_in(text) or list(filter(None, terms(text.replace("'", "").replace("’", ""))))
        keys.append(" ".join(words[1:] if words[:1] == ["rt"] else words))
    return keys


def placeholders(texts: Sequence[str]) -> tuple[np.ndarray, str | None]:
    """(texts,) which are placeholders by `PLACEHOLDER_RULE`, and a notice that names them, if any are.

    A short answer that many people give, such as "price", is no placeholder: it is what a survey is after.
    """
    short = [text.strip() if len(text) <= 20 * _MOST_WORDS else "" for text in texts]
    distinct = list(dict.fromkeys(short))
    key_of = dict(zip(distinct, duplicate_keys(distinct), strict=True))
    rows = Counter(map(key_of.__getitem__, short))
    repeated = {key for key, times in rows.items() if key and times >= _FEWEST_ROWS}
    others = [
        text for text, cut in zip(texts, short, strict=True) if text.strip() and key_of[cut] not in repeated
    ]
    # Where repeats are most of the table, they are its content.
    exceptional = len(others) >= sum(rows[key] for key in repeated)
    stock = set(duplicate_keys(_STOCK_ANSWERS.split(", ")))
    found: dict[str, str] = {}
    for key, text in {key: text for text, key in reversed(key_of.items()) if key in repeated}.items():
        if key.count(" ") >= _MOST_WORDS:
            continue
        common = exceptional and rows[key] >= _LEAST_PART * len(texts)
        bracketed = text[0] + text[-1] in ("[]", "<>", "()")
        if key in stock or bracketed or (common and _stands_apart(key.split(), rows[key], others)):
            found[key] = text
    chosen = np.array([key_of[text] in found for text in short], bool)
    if not found:
        return chosen, None
    named = listing(found[key] for key in sorted(found, key=lambda key: -rows[key])[:5])
    return chosen, (
        f"Set aside as placeholders, such as {named}: {chosen.sum():,} of the {len(texts):,} rows. "
        "keep_placeholders keeps them."
    )


def _stands_apart(words: list[str], rows: int, others: list[str]) -> bool:
    """Whether a short text that many rows hold is unlike the others, by its length or by its words."""
    sample = others[:: max(len(others) // 5_000, 1)]
    if np.median(list(map(len, sample))) >= _LONG_TEXT:
        return True
    content = set(words) - stop_words_of("en")
    if len(words) < 3 or not content:
        return False
    sharing = sum(not content.isdisjoint(key.split()) for key in duplicate_keys(sample))
    return sharing * len(others) / len(sample) < rows / 5
