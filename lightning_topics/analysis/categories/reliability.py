"""How far people who coded the same rows agree with each other."""

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import code_table

ALL = "(all)"


def between_people(rows: pd.Series, codes: pd.Series) -> pd.DataFrame:
    """From one line for each row and person: the `agreement` and Krippendorff's nominal `alpha`.

    The first `category` is ALL, for which two people agree where they gave the very same codes. For each
    of the others, they agree where both gave it or neither did. `rows` counts those that anyone gave it.
    """
    shared = rows.duplicated(keep=False).to_numpy()
    units, given = pd.factorize(rows[shared])[0], code_table(codes[shared])
    if not len(units):
        return pd.DataFrame(columns=["category", "rows", "agreement", "alpha"])
    cells = np.unique(given.to_numpy(), axis=0, return_inverse=True)[1].ravel()
    lines = [(ALL, units.max() + 1, *_alpha(units, cells))]
    for name, own in given.items():
        lines.append((name, len(set(units[own])), *_alpha(units, own.to_numpy(int))))
    return pd.DataFrame(lines, columns=["category", "rows", "agreement", "alpha"])


def _alpha(units: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """The part of the pairs within a row that agree, and α = 1 − observed / expected disagreement."""
    width = values.max() + 1
    pairs, same = np.unique(units * width + values, return_counts=True)
    observed = (same * (same - 1) / (np.bincount(units)[pairs // width] - 1)).sum() / len(units)
    totals = np.bincount(values)
    expected = totals @ (totals - 1) / len(units) / (len(units) - 1)
    return observed, 1 - (1 - observed) / (1 - expected) if expected < 1 else np.nan
