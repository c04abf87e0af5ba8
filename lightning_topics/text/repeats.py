"""Texts that repeat one another, and placeholders that stand where a text should be."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lightning_topics.tables.columns import listing
from lightning_topics.tables.token_lists import tokens_in
from lightning_topics.text.terms import Terms

_FEWEST_ROWS = 5
_LEAST_PART = 0.01
_MOST_WORDS = 6
_LONG_TEXT = 200  # characters
PLACEHOLDER_RULE = (
    f"A placeholder is a text of at most {_MOST_WORDS} words that at least {_FEWEST_ROWS} rows hold, and "
    "that is wholly in brackets or is a stock answer such as 'No comment'. Where most texts have "
    f"{_LONG_TEXT} characters or more, so is any such short text that {_LEAST_PART:.0%} of the rows hold."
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
    lengths = [
        len(text)
        for text, cut in zip(texts, short, strict=True)
        if text.strip() and not (cut and rows[key_of[cut]] >= _FEWEST_ROWS)
    ]
    # Where repeats are most of the table, they are its content.
    usual = np.median(lengths) if 2 * len(lengths) >= sum(bool(text.strip()) for text in texts) > 0 else 0
    stock = set(duplicate_keys(_STOCK_ANSWERS.split(", ")))
    found: dict[str, str] = {}
    for text, key in key_of.items():
        if key and rows[key] >= _FEWEST_ROWS and key.count(" ") < _MOST_WORDS:
            out_of_place = rows[key] >= _LEAST_PART * len(texts) and usual >= _LONG_TEXT
            if key in stock or out_of_place or text[0] + text[-1] in ("[]", "<>", "()"):
                found.setdefault(key, text)
    chosen = np.array([key_of[text] in found for text in short], bool)
    if not found:
        return chosen, None
    named = listing(found[key] for key in sorted(found, key=lambda key: -rows[key])[:5])
    return chosen, (
        f"Set aside as placeholders, such as {named}: {chosen.sum():,} of the {len(texts):,} rows. "
        "keep_placeholders keeps them."
    )
