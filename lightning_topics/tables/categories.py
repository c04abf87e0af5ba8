"""A column of labels, as people type them."""

import re
import unicodedata

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.tables.columns import listing
from lightning_topics.tables.missing import NO_CODE

_NEEDLESS_END = re.compile(r"(?<=\d)\.0$|(?<=[^.])\.$| 00:00:00$")


def as_categories(column: pd.Series) -> tuple[pd.Series, list[Note]]:
    """One label a row, missing for a blank; and notes. Spellings of one `label_key` become the commonest."""
    labels = tidy_cells(column)
    spellings: dict[str, list[str]] = {}
    for label in labels.value_counts().index:
        spellings.setdefault(label_key(label), []).append(label)
    usual = {label: same[0] for same in spellings.values() for label in same}
    notes = []
    if varied := [same[0] for same in spellings.values() if len(same) > 1]:
        notes.append(
            Note(
                f"In {column.name!r}, spellings that differ only in case or a final full stop are read as "
                f"one: {listing(varied[:5])}."
            )
        )
    return labels.map(usual).astype(object), notes


def as_codes(column: pd.Series) -> tuple[pd.Series, list[Note]]:
    """`as_categories` for people's codes, where NA and its like mark a row that nobody coded."""
    cells = tidy_cells(column)
    blanks = [cell for cell in cells.dropna().unique() if NO_CODE.fullmatch(cell)]
    labels, notes = as_categories(cells.mask(cells.isin(blanks), None))
    if blanks:
        notes.append(
            Note(f"In {column.name!r}, these are read as blanks, and not as codes: {listing(blanks)}.")
        )
    return labels, notes


def label_key(label: str) -> str:
    """What is left of a label without its case, spacing, character widths and a final ".", ".0" or 00:00."""
    # Turkish pairs I with ı and İ with i, and other languages I with i, so all four are one letter.
    folded = unicodedata.normalize("NFKC", label).casefold().replace("i\u0307", "i").replace("ı", "i")
    return _NEEDLESS_END.sub("", " ".join(folded.split()))


def level_codes(cells: pd.Series, levels: list[str]) -> np.ndarray:
    """The place in `levels` of each of `tidy_cells`: by spelling, or else by `label_key`; otherwise −1."""
    exact = {level: place for place, level in enumerate(levels)}
    loose = {label_key(level): place for level, place in reversed(exact.items())}
    codes, distinct = pd.factorize(cells)
    places = [exact[cell] if cell in exact else loose.get(label_key(cell), -1) for cell in distinct]
    return np.array([*places, -1])[codes]


def tidy_cells(column: pd.Series) -> pd.Series:
    """Each cell as text in NFC with single spaces, or None for a blank."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        raise InputError(f"Column {column.name!r} must hold one value a row, not lists or records.") from None
    texts = np.array([*map(_tidy, distinct), None], dtype=object)
    return pd.Series(texts[codes], column.index, dtype=object, name=column.name)


def cell_text(value: object) -> str:
    """Without spaces around it. A whole number that a blank beside it has made a float is whole again."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _tidy(value: object) -> str | None:
    text = cell_text(value).encode(errors="replace").decode()  # JSON can hold lone surrogates
    return " ".join(unicodedata.normalize("NFC", text).split()) or None
