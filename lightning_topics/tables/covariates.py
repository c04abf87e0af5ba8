"""A column that describes documents, as numbers or as categories."""

import pandas as pd

from lightning_topics.notes import Note
from lightning_topics.tables.categories import as_categories
from lightning_topics.tables.missing import Missing, refuse_missing_codes, without_missing
from lightning_topics.tables.numbers import holds_numbers, read_numbers


def read_covariate(
    column: pd.Series,
    decimal: str | None = None,
    advice: str = "",
    categories: bool = False,
    missing: Missing = (),
) -> tuple[pd.Series, list[Note]]:
    """Floats where the column holds numbers, and otherwise labels; and notes for the user.

    Args:
        decimal: the decimal mark; None takes the one that the column proves.
        advice: ends the message about a stray cell among numbers.
        categories: read labels, whatever the column holds.
        missing: the user's codes for a blank. Among numbers, one like -99 that is not listed is refused.
    """
    column = without_missing(column, missing)
    if not categories and holds_numbers(column):
        numbers = read_numbers(column, decimal, advice)
        refuse_missing_codes(numbers, missing)
        return numbers, []
    labels, notes = as_categories(column)
    if not categories and column.astype(str).str.match(r"\s*[+-]?\d").mean() > 0.5:
        notes.insert(
            0, Note(f"{column.name!r} is read as categories, as not all of its values are plain numbers.")
        )
    return labels, notes
