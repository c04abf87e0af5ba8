"""Columns of categories and of numbers, as people type them."""

import re
import unicodedata

import numpy as np
import pandas as pd

from lightning_topics.text.columns import listing

MAX_LEVELS = 50
OTHER = "(all others)"

# What programs write for a missing number, a spreadsheet's errors among them.
_NO_NUMBER = re.compile(r"n/?a|nan|null|none|[+-]?inf(?:inity)?|[-–—.]|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_ORNAMENTS = re.compile(r"[\s'’%$€£¥]")
_SPELLINGS = {
    ".": re.compile(r"[+-]?(?:(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?"),
    ",": re.compile(r"[+-]?(?:(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?"),
}


def as_categories(column: pd.Series) -> tuple[pd.Series, list[str]]:
    """One label a row, missing for a blank; and notes. Labels that differ only in case or spaces are one."""
    labels = _labels(column)
    spellings: dict[str, list[str]] = {}
    for label in labels.value_counts().index:
        spellings.setdefault(unicodedata.normalize("NFKC", label).casefold(), []).append(label)
    usual = {label: same[0] for same in spellings.values() for label in same}
    notes = []
    if varied := [same[0] for same in spellings.values() if len(same) > 1]:
        notes.append(
            f"In {column.name!r}, spellings that differ only in case are read as one: {listing(varied[:5])}."
        )
    return labels.map(usual).astype(object), notes


def as_numbers(column: pd.Series, decimal: str | None = None) -> pd.Series | None:
    """One float a row, NaN for a blank or NA; or None where the column holds categories or codes like 007."""
    if pd.api.types.is_bool_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float).replace([np.inf, -np.inf], np.nan)
    labels = _labels(column)
    bare = {label: _bare(label) for label in labels.dropna().unique() if not _NO_NUMBER.fullmatch(label)}
    fitting = {
        mark: {label for label in bare if rule.fullmatch(bare[label])} for mark, rule in _SPELLINGS.items()
    }
    numeric = fitting["."] | fitting[","]
    share = labels.isin(numeric).sum() / max(labels.isin(bare).sum(), 1)
    if share < 0.9 or any(re.fullmatch(r"0\d+", text) for text in bare.values()):
        return None
    if len(numeric) < len(bare) and len(numeric) <= 10:
        return None  # such as 1, 2, 3 and "4+"
    mark = decimal or max(fitting, key=lambda mark: len(fitting[mark]))
    if unread := [label for label in bare if label not in fitting[mark]]:
        raise ValueError(
            f"Column {column.name!r} holds numbers, but row {int((labels == unread[0]).argmax()) + 1} "
            f"holds {listing(unread[:1])}, which is not one with the decimal mark {mark!r}. Correct it or "
            "leave it blank. To read the column as categories, name one in `reference`."
        )
    if decimal is None and fitting["."] == fitting[","] and (either := [t for t in bare if "," in t]):
        raise ValueError(
            f"In column {column.name!r}, the comma of {listing(either[:1])} could mark decimals or "
            "thousands. Set `decimal` to ',' for decimals, or to '.' for thousands."
        )
    thousands = "," if mark == "." else "."
    values = {label: float(text.replace(thousands, "").replace(mark, ".")) for label, text in bare.items()}
    return labels.map(values).astype(float).replace([np.inf, -np.inf], np.nan)


def pooled(labels: pd.Series, name: str, keep: str | None = None) -> tuple[pd.Series | None, list[str]]:
    """The labels with at most MAX_LEVELS levels, or None where they compare nothing; and notes."""
    sizes = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if len(sizes) < 2:
        held = f"only one value, {listing(sizes.index)}" if len(sizes) else "no value"
        return None, [f"{name!r} is left out: it has {held}, so there is nothing to compare."]
    if len(sizes) > sizes.sum() / 2:
        return None, [
            f"{name!r} is left out: it has {len(sizes):,} different values in {sizes.sum():,} documents, "
            "too few for each."
        ]
    if len(sizes) <= MAX_LEVELS:
        return labels, []
    kept = labels.isin([*sizes.index[: MAX_LEVELS - 1], keep]) | labels.isna()
    return labels.where(kept, OTHER), [
        f"{name!r} has {len(sizes):,} values. The {MAX_LEVELS - 1} most frequent are shown, and the other "
        f"{(~kept).sum():,} documents are pooled as {OTHER!r}."
    ]


def in_order(labels: pd.Series) -> list[str]:
    """The distinct labels: numbers by size, words alphabetically, and the pooled level last."""

    def key(label: str) -> tuple[bool, float, str]:
        return (
            label == OTHER,
            float(label) if re.fullmatch(r"-?\d+(\.\d+)?", label) else np.inf,
            label.casefold(),
        )

    return sorted(labels.dropna().unique(), key=key)


def _bare(label: str) -> str:
    """Without spaces and currency signs, and with a minus in front where accounts write (5) or 5-."""
    text = _ORNAMENTS.sub("", unicodedata.normalize("NFKC", label)).replace("−", "-").lower()
    return re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)


def _labels(column: pd.Series) -> pd.Series:
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        raise ValueError(f"Column {column.name!r} must hold one value a row, not lists or records.") from None
    texts = [
        str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in distinct
    ]
    texts = [text.encode(errors="replace").decode() for text in texts]  # JSON can hold lone surrogates
    tidy = [" ".join(unicodedata.normalize("NFC", text).split()) or None for text in texts]
    return pd.Series(
        np.array([*tidy, None], dtype=object)[codes], column.index, dtype=object, name=column.name
    )
