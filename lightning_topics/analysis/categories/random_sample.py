"""Whether the coded rows can pass for a random sample.

Each test asks for odds of ten thousand to one, so a sample that was truly drawn at random is all but never
refused. Passing proves nothing: rows may have been picked for something that no column shows.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr, bdtrc, chdtrc

from lightning_topics.analysis.stats.means import sums

_ALARM = 1e-4
_MATERIAL = 0.05  # the part of the codes that would have to move, which also bounds the harm to any share
_BANDS = 5
_STRETCHES = 20


def coding_rates(coded: np.ndarray, waves: Any = None, counted: np.ndarray | None = None) -> np.ndarray:
    """Each row's chance of being coded: the part of its wave's `counted` rows that were."""
    waves = np.zeros(len(coded), int) if waves is None else pd.factorize(np.asarray(waves))[0]
    return (np.bincount(waves, coded) / np.maximum(np.bincount(waves, counted), 1))[waves]


def why_not_random(
    coded: np.ndarray,
    shares: Any,
    columns: Mapping[str, pd.Series],
    lengths: np.ndarray | None = None,
    waves: Any = None,
) -> str:
    """A sentence on how the coded rows plainly differ from the others of their wave, or "".

    Each argument has a row for each document, in the file's order: (rows, topics) `shares`, columns of
    labels such as the group and the period, and the texts' `lengths`. The sentence holds no label.
    """
    coded = np.asarray(coded, bool)
    rates = coding_rates(coded, waves)
    traits = {
        f"in {name!r}": pd.factorize(labels, use_na_sentinel=False)[0] for name, labels in columns.items()
    }
    traits["in their topics"] = np.asarray(shares).argmax(1)
    if lengths is not None:
        traits["in their length"] = _bands(pd.Series(lengths).rank().to_numpy(), _BANDS)
    found = [f"differ from the others {name}" for name, own in traits.items() if _uneven(own, coded, rates)]
    # The first rows of a shuffled file are a random sample. Those of a file in any order are not.
    for wave in (
        pd.Series(coded)
        .groupby(np.zeros(len(coded)) if waves is None else np.asarray(waves))
        .indices.values()
    ):
        stretches = _bands(np.arange(len(wave)), _STRETCHES)
        if _uneven(stretches, coded[wave], rates[wave]) and any(
            _related(stretches, own[wave]) for own in traits.values()
        ):
            found.append("lie together in a file whose order is not random")
    if not found:
        return ""
    return (
        f"The coded rows are no random sample: they {found[0]}. They teach the model, but cannot correct its "
        "counts, so the categories have no share or interval."
    )


def _bands(ranks: np.ndarray, count: int) -> np.ndarray:
    return (ranks * count // (len(ranks) + 1)).astype(int)


def _uneven(levels: np.ndarray, coded: np.ndarray, rates: np.ndarray) -> bool:
    """Whether the codes fall on the levels far from as the rates expect: on any one, or on all together.

    Binomial tails allow more than drawing without replacement does, so they err towards no alarm.
    """
    seen, due = np.bincount(levels, coded).astype(int), np.bincount(levels, rates)
    if not (total := int(seen.sum())) or np.abs(seen - due).sum() / 2 < _MATERIAL * total:
        return False
    chances = np.minimum(due / total, 1)
    single = (
        2 * np.count_nonzero(due) * np.minimum(bdtr(seen, total, chances), bdtrc(seen - 1, total, chances))
    )
    large = due >= 5
    misfit = (np.square(seen - due)[large] / due[large]).sum()
    return bool(single.min() < _ALARM or (large.any() and chdtrc(large.sum(), misfit) < _ALARM))


def _related(stretches: np.ndarray, levels: np.ndarray) -> bool:
    """Pearson's test of whether the levels lie unevenly along the file, leaving the rare ones out."""
    table = sums(np.eye(_STRETCHES)[stretches], levels, levels.max() + 1, np.ones(len(levels)))
    table = table[table.sum(1) >= _STRETCHES]
    table = table[:, table.any(0)]
    if min(table.shape) < 2:
        return False
    due = np.outer(table.sum(1), table.sum(0)) / table.sum()
    return bool(chdtrc(np.prod(np.subtract(table.shape, 1)), (np.square(table - due) / due).sum()) < _ALARM)
