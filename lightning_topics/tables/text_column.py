"""Which column holds the texts, where the user has named none."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import regex

from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.tables.columns import find_column, listing, names_found
from lightning_topics.tables.headers import FIGURE
from lightning_topics.tables.options import Request
from lightning_topics.tables.token_lists import is_token_list

# A word between spaces, so that links and ids have none; or about a word of a script that has no spaces.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{1,5}"
    r"|(?<!\S)\p{P}?\p{L}[\p{L}\p{M}'’-]*\p{P}*(?!\S)"
)
_SAMPLED_CELLS, _SAMPLED_CHARACTERS = 500, 1_000
_FEWEST_WORDS = 3  # in a text, on average: people's names have two
_LEAD = 5  # how many times the words of any other column the plain one holds


def choose_text_column(table: pd.DataFrame, request: Request) -> str:
    """From the first rows. It is `text` if there is one, and otherwise the user is told."""
    if names_found(table.columns, ["text"]):
        return find_column(table.columns, "text")
    name = _of_references(table) or _plainly_prose(table, request.columns)
    request.notify(
        Note(f"The texts are read from the column {listing([name])}.", "text_column names another.")
    )
    return name


def _of_references(table: pd.DataFrame) -> str | None:
    """Bibliographic records also have long lists of authors, addresses and citations."""
    for abstract, title, kinds in ("abstract", "title", ["TY", "PT", "PMID"]), ("AB", "TI", ["PT"]):
        if abstract in table and title in table and any(kind in table for kind in kinds):
            return abstract if any(table[abstract]) else title
    return None


def _plainly_prose(table: pd.DataFrame, others: Sequence[str]) -> str:
    cells = {name: column.dropna() for name, column in table.items() if not names_found([name], others)}
    words = _words_by_column(cells) or _words_by_column(_nested(cells))
    ranked = sorted(words, key=words.__getitem__, reverse=True) or list(cells)[: len(cells) == 1]
    if not ranked:
        raise InputError(
            f"There is no column 'text', and none plainly holds texts. The columns are "
            f"{listing(table.columns)}. Name one in text_column."
        )
    if rivals := [name for name in ranked[1:] if _LEAD * words[name] > words[ranked[0]]]:
        raise InputError(
            f"There is no column 'text', and several could hold the texts: {listing([ranked[0], *rivals])}. "
            "Name one in text_column, or several to join them."
        )
    if _header_is_data(table, ranked[0]):
        raise InputError(
            f"There is no column 'text', and the first row looks like data: {listing(table.columns)}. "
            "Name the column in text_column or, if these are data, add a header row."
        )
    return ranked[0]


def _words_by_column(cells: dict[Any, pd.Series]) -> dict[Any, float]:
    """Of the columns that hold prose: about how many words their different texts have."""
    totals = {}
    for name, column in cells.items():
        values = (" ".join(value) if is_token_list(value) else value for value in column.tolist())
        texts = [value for value in values if isinstance(value, str) and value.strip()]
        distinct = list(dict.fromkeys(texts))
        if len(distinct) < min(len(texts) / 4, 20) or not texts:  # answers to a closed question
            continue
        sample = [text[:_SAMPLED_CHARACTERS] for text in distinct[:: len(distinct) // _SAMPLED_CELLS + 1]]
        words = sum(len(_WORD.findall(text)) for text in sample)
        if words >= _FEWEST_WORDS * len(sample):
            totals[name] = words / sum(map(len, sample)) * sum(map(len, distinct))
    return totals


def _nested(cells: dict[Any, pd.Series]) -> dict[Any, pd.Series]:
    fields: dict[Any, pd.Series] = {}
    for name, column in cells.items():
        inner = pd.json_normalize([value for value in column if isinstance(value, dict)])
        fields |= {f"{name}.{field}": values for field, values in inner.items()}
    return fields


def _header_is_data(table: pd.DataFrame, name: Any) -> bool:
    """A survey's heading may be a whole question, so the other headings decide."""
    if not isinstance(name, str) or len(_WORD.findall(name)) <= _FEWEST_WORDS:
        return False
    others = [(str(other), column) for other, column in table.items() if other != name]
    return not others or any(
        FIGURE.fullmatch(other) or other in set(map(str, column)) for other, column in others
    )
