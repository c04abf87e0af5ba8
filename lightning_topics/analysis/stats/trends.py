"""Mean shares overall, by group and by calendar bin, with 95% intervals.

Each table has a row for each topic and cell: its `documents`, their `effective` number under the weights,
the `share`, `low`, `high`, and whether the interval is `clustered`. With (rows, topics) `mentions`, it also
has the part of the documents that raise the topic: `mentions`, `mentions_low` and `mentions_high`.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.intervals import USUAL, Intervals
from lightning_topics.analysis.stats.means import (
    as_weights,
    cell_means,
)
from lightning_topics.analysis.stats.pooling import in_order
from lightning_topics.tables.time_bins import TimeBins

# With fewer clusters in a period, its band would span the scale and say nothing about the trend.
_CLUSTERS_A_PERIOD = 5
_CLUSTERS_A_GROUP = 2
_ALWAYS_ENOUGH = 20
_SELDOM_ENOUGH = 3


class Cells(NamedTuple):
    codes: np.ndarray  # (rows,) each one's row of `labels`, or −1
    labels: pd.DataFrame
    fewest: int  # clusters that a usual cell needs for the intervals to be clustered


def one_cell(rows: int) -> Cells:
    return Cells(np.zeros(rows, int), pd.DataFrame(index=[0]), _CLUSTERS_A_GROUP)


def group_cells(groups: pd.Series) -> Cells:
    levels = in_order(groups)
    return Cells(pd.Index(levels).get_indexer(groups), pd.DataFrame({"group": levels}), _CLUSTERS_A_GROUP)


def period_cells(bins: TimeBins) -> Cells:
    labels = pd.DataFrame({"period": bins.labels, "start": bins.starts, "group": None})
    return Cells(bins.codes, labels, _CLUSTERS_A_PERIOD)


def shares_overall(
    shares: pd.DataFrame,
    clusters: pd.Series | None = None,
    weights: Any = None,
    mentions: Any = None,
    intervals: Intervals = USUAL,
) -> pd.DataFrame:
    return _mean_shares(shares, one_cell(len(shares)), clusters, weights, mentions, intervals)


def shares_by_group(
    shares: pd.DataFrame,
    groups: pd.Series,
    clusters: pd.Series | None = None,
    weights: Any = None,
    mentions: Any = None,
    intervals: Intervals = USUAL,
) -> pd.DataFrame:
    return _mean_shares(shares, group_cells(groups), clusters, weights, mentions, intervals)


def shares_over_time(
    shares: pd.DataFrame,
    bins: TimeBins,
    groups: pd.Series | None = None,
    clusters: pd.Series | None = None,
    weights: Any = None,
    mentions: Any = None,
    intervals: Intervals = USUAL,
) -> pd.DataFrame:
    """For each `period`, empty ones included: overall (`group` is missing), then by group."""
    layouts = [periods := period_cells(bins)]
    if groups is not None:
        codes, labels, _ = group_cells(groups)
        codes = np.where((codes < 0) | (bins.codes < 0), -1, codes * len(bins.labels) + bins.codes)
        labels = labels.merge(periods.labels.drop(columns="group"), how="cross")
        layouts.append(Cells(codes, labels, periods.fewest))
    tables = [_mean_shares(shares, cells, clusters, weights, mentions, intervals) for cells in layouts]
    return pd.concat(tables, ignore_index=True)


def fewest_documents(sizes: np.ndarray, overall: np.ndarray) -> int:
    """How many documents a period needs before its mean may pass for a peak, or colour a figure.

    `sizes` counts one line's documents by period, and `overall` all documents. A period needs half as many as
    the line's median period, kept between 3 and 20. It never needs more than the median period of all
    documents has, so a corpus of one speech a year still has peaks.
    """
    own, usual = (np.median(counts[counts > 0]) if counts.any() else 1 for counts in (sizes, overall))
    return int(min(np.clip(np.ceil(own / 2), _SELDOM_ENOUGH, _ALWAYS_ENOUGH), usual))


def _mean_shares(
    shares: pd.DataFrame,
    cells: Cells,
    clusters: pd.Series | None,
    weights: Any,
    mentions: Any,
    intervals: Intervals,
) -> pd.DataFrame:
    weights, columns = as_weights(weights, len(shares)), dict[str, np.ndarray]()
    for name, prefix, given in ("share", "", shares), ("mentions", "mentions_", mentions):
        if given is None:
            continue
        values = np.ascontiguousarray(given, np.float64)
        found = cell_means(values, cells.codes, len(cells.labels), weights, clusters, cells.fewest)
        low, high = intervals.of_means(found, values, weights)
        columns |= {name: found.means, f"{prefix}low": low, f"{prefix}high": high}
    labels = cells.labels.assign(documents=found.documents)
    table = pd.DataFrame({"topic": shares.columns}).merge(labels, how="cross")
    table = table.assign(**{name: values.T.ravel() for name, values in columns.items()})
    return table.assign(clustered=found.clustered, effective=np.tile(found.effective, shares.shape[1]))
