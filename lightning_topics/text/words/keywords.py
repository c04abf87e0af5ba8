"""Keywords as people type them: several in a cell, and stars for word endings."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from lightning_topics.tables.token_lists import tokens_in
from lightning_topics.text.regexes import UNSPACED_RUN

if TYPE_CHECKING:
    from lightning_topics.text.words.tokenizer import Tokenizer

LONGEST_KEYWORD = 4  # words. Anything longer describes the entry, and only an encoder reads it.
_LETTERS_A_WORD = 3  # of Chinese or Japanese

_BETWEEN = re.compile(
    r"""[;|\n\t•，、；｜،؛] | (?<!\d), | ,(?!\d{3}\b)      # but 1,000 is one keyword
      | \ OR\ | \ /\  | (?<=[^\W\d]{3})\ ?/(?=[^\W\d]{3}) | (?<=\*)/  # and so are 9/11 and I/O""",
    re.VERBOSE,
)
_MARKS = re.compile(r"^(?:[-–]\s*|\*\s+|\d+[.)]\s+)|[\"“”„«»「」]|^['‘\[]+|['’\]]+$|(?<=[\w*]{3})[.。]$")


def is_description(item: str) -> bool:
    return _length(item) > LONGEST_KEYWORD


def split_keywords(cell: str) -> list[str]:
    """The keywords of a cell, without bullets and quotation marks. A sentence stays whole, commas and all."""
    parts = [" ".join(_MARKS.sub("", part.strip()).split()) for part in _BETWEEN.split(cell)]
    parts = [part.replace("＊", "*") for part in parts if part]
    mean, stopped = sum(map(_length, parts)) / max(len(parts), 1), cell.rstrip().endswith((".", "。"))
    if (mean > 2 and stopped and is_description(cell)) or (mean > 3 and any(map(is_description, parts))):
        return [" ".join(cell.split())]
    return parts


def star_pattern(keyword: str) -> re.Pattern[str]:
    """Matches the words of a keyword, in any case. A star stands for any letters, or none, within a word."""
    pieces = re.split(r"\*+", unicodedata.normalize("NFKC", keyword).lstrip("#"))
    return re.compile(r"\S*".join(re.sub(r"\\[ -]", "[ -]", re.escape(piece)) for piece in pieces), re.I)


def starred_forms(keywords: Iterable[str], texts: Sequence[str], tokenizer: "Tokenizer") -> list[str]:
    """The words and phrases of `texts` that keywords with a star match. `ther*` revives no "there"."""
    starred = [keyword for keyword in keywords if "*" in keyword]
    if not starred:
        return []
    documents = [tokens_in(text) or tokenizer._read(text)[1] for text in texts]
    terms = {term for document in documents for term in document}
    forms: set[str] = set()
    for keyword in starred:
        pattern = star_pattern(keyword)
        forms.update(term for term in filter(pattern.fullmatch, terms) if not tokenizer._judged(term)[1])
        if len(parts := re.split("[ -]", keyword)) > 1:
            openers = set(filter(star_pattern(parts[0]).fullmatch, terms))
            runs = (
                document[start : start + len(parts)]
                for document in documents
                if not openers.isdisjoint(document)
                for start, term in enumerate(document)
                if term in openers
            )
            forms.update(filter(pattern.fullmatch, (" ".join(filter(None, run)) for run in runs)))
    return sorted(forms)


def _length(item: str) -> float:
    """In words. Thai words are too long to be told by their letters."""
    runs = [run for run in UNSPACED_RUN.findall(item) if run[0] >= "\u3000"]
    return max(len(item.split()), sum(map(len, runs)) / _LETTERS_A_WORD)
