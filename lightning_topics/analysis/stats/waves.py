"""Trends of a run that was updated."""

from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.intervals import Intervals
from lightning_topics.analysis.stats.trends import shares_over_time
from lightning_topics.tables.time_bins import TimeBins

_KEYS = ["topic", "period", "group"]


def trends_by_wave(
    shares: pd.DataFrame, waves: np.ndarray, bins: TimeBins, intervals: Intervals, **by_row: Any
) -> pd.DataFrame:
    """`shares_over_time`, in which a period keeps the figures that it had when its last row came.

    An interval borrows from the other periods, so later rows would otherwise move it a little.
    """
    table = shares_over_time(shares, bins, intervals=intervals, **by_row)
    closed = pd.Series(waves).groupby(bins.codes).max().drop(-1, errors="ignore")
    for wave, periods in closed[closed < waves.max()].groupby(closed):
        rows = slice(np.searchsorted(waves, wave, "right"))
        then: dict[str, Any] = {
            name: None if value is None else value[rows] for name, value in by_row.items()
        }
        earlier = bins._replace(codes=bins.codes[rows])
        kept = shares_over_time(shares.iloc[rows], earlier, intervals=intervals, **then)
        kept = kept[kept["period"].isin([bins.labels[code] for code in periods.index])]
        places = _cells(table).get_indexer(_cells(kept))
        figures = kept.filter(regex="low$|high$|^clustered$").set_axis(places)
        table.loc[places, figures.columns] = figures
    return table


def _cells(table: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[_KEYS].fillna({"group": ""}))
