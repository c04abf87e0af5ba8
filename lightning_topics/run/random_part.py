"""Which coded rows are the random sample. The others teach the model, and speak only for themselves."""

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.corrected import FEWEST_CODES
from lightning_topics.run.parts import Codes

_AROUND = 21  # rows of the draws


def first_codes(codes: Codes, rows: np.ndarray, waves: np.ndarray) -> list[int]:
    """Those of the `rows` that are the first codes of a wave in which `sample` has asked for none."""
    begun = waves[[*codes.drawn, *codes.chosen, *codes.entered["document"]]]
    return np.unique(rows[~np.isin(waves[rows], begun)]).tolist()


def in_sample(codes: Codes, coded: pd.Index, waves: np.ndarray) -> np.ndarray:
    """(coded,) a wave's drawn rows; or its first codes, until enough of the drawn ones are coded.

    A sample is coded from the top down. A code far down, among blanks, is on a row that someone picked.
    """
    filled = pd.Series(np.isin(codes.drawn, coded), codes.drawn, float)
    reached = filled.rolling(_AROUND, center=True, min_periods=1).mean() >= 1 / 4
    drawn, own = coded.isin(filled.index[reached]), waves[coded]
    first = coded.isin(codes.first)
    by_draws = (np.bincount(own, drawn) >= FEWEST_CODES) | (np.bincount(own, first) == 0)
    return np.where(by_draws[own], drawn, first)


def known_parts(codes: Codes, rows: pd.Index, sampled: np.ndarray, waves: np.ndarray) -> np.ndarray:
    """(rows,) `CodedSample.known`. It is 1 for a row that was chosen to teach, or coded before the draws.

    A row that someone picked later is one that the sample stands for already. People pick the model's
    mistakes, so to count its code in full would correct those twice. It counts as far as the rest of its
    wave has been picked too.
    """
    after = codes.given["after"].reindex(rows).to_numpy(float)
    turns, known = pd.Index(codes.drawn).get_indexer(rows), np.zeros(len(rows))
    for wave in np.unique(waves):
        others = (waves == wave) & ~sampled
        apart, own = others & ~np.isnan(after), np.sort(turns[(waves == wave) & sampled])
        before = 1 - np.searchsorted(own, after[apart]) / max(len(own), 1)
        before[rows[apart].isin(codes.chosen)] = 1
        known[apart] = before + (1 - before) * apart.sum() / max(others.sum(), 1)
    return known
