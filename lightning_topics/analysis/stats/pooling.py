"""The levels of a category that a report compares, and their order."""

import re

import numpy as np
import pandas as pd

from lightning_topics.notes import Note
from lightning_topics.tables.columns import listing

MAX_LEVELS = 50
OTHER = "(all others)"


def pooled(labels: pd.Series, name: str, keep: str | None = None) -> tuple[pd.Series | None, list[Note]]:
    """The labels with at most MAX_LEVELS levels, or None where they compare nothing; and notes."""
    sizes = labels.astype(object).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if len(sizes) < 2:
        held = f"only one value, {listing(sizes.index)}" if len(sizes) else "no value"
        return None, [Note(f"{name!r} is left out: it has {held}, so there is nothing to compare.")]
    if len(sizes) > sizes.sum() / 2:
        held = f"{len(sizes):,} different values in {sizes.sum():,} documents"
        return None, [Note(f"{name!r} is left out: it has {held}, too few for each.")]
    if len(sizes) <= MAX_LEVELS:
        return labels, []
    kept = labels.isin([*sizes.index[: MAX_LEVELS - 1], keep]) | labels.isna()
    fact = (
        f"{name!r} has {len(sizes):,} values. The {MAX_LEVELS - 1} most frequent are shown, and the other "
        f"{(~kept).sum():,} documents are pooled as {OTHER!r}."
    )
    if has_order(labels):
        labels = labels.cat.set_categories(labels.cat.categories.append(pd.Index([OTHER])).unique())
    return labels.where(kept, OTHER), [Note(fact)]


def has_order(labels: pd.Series | None) -> bool:
    return labels is not None and isinstance(labels.dtype, pd.CategoricalDtype) and bool(labels.dtype.ordered)


def in_order(labels: pd.Series) -> list[str]:
    """The distinct labels in their own order; or else numbers by size, words from A to Z, the pool last."""
    if has_order(labels):
        return labels.cat.remove_unused_categories().cat.categories.tolist()

    def key(label: str) -> tuple[bool, float, str]:
        return (
            label == OTHER,
            float(label) if re.fullmatch(r"-?\d+(\.\d+)?", label) else np.inf,
            label.casefold(),
        )

    return sorted(labels.dropna().unique(), key=key)
