"""A column of numbers, as people type them."""

import re
import unicodedata

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.categories import tidy_cells
from lightning_topics.tables.columns import listing
from lightning_topics.tables.missing import NO_VALUE

_ORNAMENTS = re.compile(r"[\s'’%$€£¥]")
_SPELLINGS = {
    ".": re.compile(r"[+-]?(?:(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?"),
    ",": re.compile(r"[+-]?(?:(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?"),
}


def check_decimal(decimal: str | None) -> None:
    if decimal not in (None, *_SPELLINGS):
        raise InputError(f"decimal={decimal!r} must be '.' or ','.")


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column is meant as numbers, and not as categories or as codes like 007."""
    if pd.api.types.is_bool_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return False
    if _is_typed(column):
        return True
    cells = tidy_cells(column)
    bare = _bare_texts(cells)
    numeric = set.union(*_fitting(bare).values())
    share = cells.isin(numeric).sum() / max(cells.isin(bare).sum(), 1)
    if share < 0.9 or any(re.fullmatch(r"0\d+", text) for text in bare.values()):
        return False
    return len(numeric) == len(bare) or len(numeric) > 10  # 1, 2, 3 and "4+" are categories


def as_numbers(labels: pd.Series) -> pd.Series | None:
    """The labels as floats, to sort them by, if every one is a plain number."""
    numbers = pd.to_numeric(labels, errors="coerce")
    return None if numbers.isna().any() else numbers.astype(float)


def proven_mark(column: pd.Series) -> str | None:
    """The decimal mark of a column of numbers, if only one reads all of its cells."""
    if _is_typed(column):
        return None
    fitting = _fitting(_bare_texts(tidy_cells(column)))
    return None if fitting["."] == fitting[","] else max(fitting, key=lambda mark: len(fitting[mark]))


def read_numbers(
    column: pd.Series, decimal: str | None = None, advice: str = "", usual: str | None = None
) -> pd.Series:
    """One float a row, and NaN for a blank, NA or infinity.

    Args:
        decimal: the decimal mark; None takes the one that the column proves.
        advice: ends the message about a cell that is no number.
        usual: the mark to take where the column proves none.
    """
    if _is_typed(column):
        return _finite(pd.to_numeric(column))
    cells = tidy_cells(column)
    # The quick way, for plain numbers of which one proves that a point does not mark thousands.
    plain = pd.to_numeric(cells, errors="coerce")
    proved = (plain.abs() >= 1000) | (plain.round(3) != plain)
    if (decimal or usual) != "," and plain.notna().all() and proved.any():
        return _finite(plain)

    bare = _bare_texts(cells)
    fitting = _fitting(bare)
    decimal = decimal or (usual if fitting["."] == fitting[","] else None)
    mark = decimal or max(fitting, key=lambda mark: len(fitting[mark]))
    if unread := [cell for cell in bare if cell not in fitting[mark]]:
        other = any(unread[0] in read for read in fitting.values())
        raise InputError(
            f"Row {int((cells == unread[0]).argmax()) + 1} holds {listing(unread[:1])} in column "
            f"{column.name!r}, which is not a number{f' with the decimal mark {mark!r}' * other}. "
            f"Correct it{advice}."
        )
    if decimal is None and fitting["."] == fitting[","]:
        _refuse_either(list(bare.values()), column.name)
    thousands = "," if mark == "." else "."
    return _finite(
        cells.map({c: float(t.replace(thousands, "").replace(mark, ".")) for c, t in bare.items()})
    )


def _refuse_either(texts: list[str], name: object) -> None:
    """Both marks fit. A point is taken for a decimal one, unless 1.250 stands beside a number like 850."""
    hundreds = any(re.fullmatch(r"[+-]?\d{3}", text) for text in texts)
    if either := [text for text in texts if "," in text or ("." in text and hundreds)]:
        mark, other = ",." if "," in either[0] else ".,"
        raise InputError(
            f"In column {name!r}, the {mark!r} of {listing(either[:1])} could mark decimals or thousands. "
            f"Set `decimal` to {mark!r} for decimals, or to {other!r} for thousands."
        )


def _is_typed(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal")


def _finite(values: pd.Series) -> pd.Series:
    return values.astype(float).replace([np.inf, -np.inf], np.nan)


def _bare_texts(cells: pd.Series) -> dict[str, str]:
    return {cell: _bare(cell) for cell in cells.dropna().unique() if not NO_VALUE.fullmatch(cell)}


def _fitting(bare: dict[str, str]) -> dict[str, set[str]]:
    return {mark: {cell for cell in bare if rule.fullmatch(bare[cell])} for mark, rule in _SPELLINGS.items()}


def _bare(cell: str) -> str:
    """Without spaces and currency signs, and with a minus in front where accounts write (5) or 5-."""
    text = _ORNAMENTS.sub("", unicodedata.normalize("NFKC", cell)).replace("−", "-").lower()
    return re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)
