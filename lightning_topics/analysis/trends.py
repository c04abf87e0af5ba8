"""Mean shares by calendar bin and by group, with 95% bands."""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import stdtrit

from lightning_topics.analysis.pooling import in_order
from lightning_topics.tables.time_bins import TimeBins

# With fewer clusters in a period, its band would span the scale and say nothing about the trend.
_CLUSTERS_A_PERIOD = 5
_CLUSTERS_A_GROUP = 2
_ALWAYS_ENOUGH = 20
_SELDOM_ENOUGH = 3


def shares_over_time(
    shares: pd.DataFrame, bins: TimeBins, groups: pd.Series | None = None, clusters: pd.Series | None = None
) -> pd.DataFrame:
    """`_mean_shares` for each `period`, empty ones included: overall (`group` is missing), then by group."""
    periods = pd.DataFrame({"period": bins.labels, "start": bins.starts})
    tables = [_mean_shares(shares, bins.codes, periods.assign(group=None), clusters, _CLUSTERS_A_PERIOD)]
    if groups is not None:
        levels = in_order(groups)
        codes = pd.Index(levels).get_indexer(groups)
        cells = np.where((codes < 0) | (bins.codes < 0), -1, codes * len(periods) + bins.codes)
        labels = pd.DataFrame({"group": levels}).merge(periods, how="cross")
        tables.append(_mean_shares(shares, cells, labels, clusters, _CLUSTERS_A_PERIOD))
    return pd.concat(tables, ignore_index=True)


def shares_by_group(
    shares: pd.DataFrame, groups: pd.Series, clusters: pd.Series | None = None
) -> pd.DataFrame:
    """`_mean_shares` for each `group`."""
    levels = in_order(groups)
    return _mean_shares(
        shares,
        pd.Index(levels).get_indexer(groups),
        pd.DataFrame({"group": levels}),
        clusters,
        _CLUSTERS_A_GROUP,
    )


def fewest_documents(sizes: np.ndarray, overall: np.ndarray) -> int:
    """How many documents a period needs before its mean may pass for a peak, or colour a figure.

    `sizes` counts one series' documents by period, and `overall` all documents. It is half of the series'
    middle period, from 3 to 20; but no more than the middle period of all, as with one speech a year.
    """
    own, usual = (np.median(counts[counts > 0]) if counts.any() else 1 for counts in (sizes, overall))
    return int(min(np.clip(np.ceil(own / 2), _SELDOM_ENOUGH, _ALWAYS_ENOUGH), usual))


def _mean_shares(
    shares: pd.DataFrame, cells: np.ndarray, labels: pd.DataFrame, clusters: pd.Series | None, fewest: int
) -> pd.DataFrame:
    """For each topic and each row of `labels`: `documents`, the mean `share`, `low`, `high` and `clustered`.

    `cells` gives each document's row of `labels`, or −1. With G clusters in a cell of n documents, the band
    is ± t(G − 1) · √(Σ_g (Σ residuals of g)² / (1 − n_g / n)) / n. It is clustered where most documents'
    cell has `fewest` clusters or more. Otherwise each document is its own, which is the usual t interval.
    """
    inside = cells >= 0
    values, cells = shares.to_numpy(np.float64)[inside], cells[inside].astype(np.int64)
    sizes = np.bincount(cells, minlength=len(labels))
    units = _units(cells, None if clusters is None else pd.factorize(clusters)[0][inside], fewest)
    clustered = units is not None
    units = np.arange(len(cells)) if units is None else units
    homes = cells[np.unique(units, return_index=True)[1]]
    with np.errstate(invalid="ignore", divide="ignore"):
        means = _sums(values, cells, len(labels)) / sizes[:, None]
        squares = _sums(values - means[cells], units, len(homes)) ** 2
        variances = _sums(squares / (1 - np.bincount(units) / sizes[homes])[:, None], homes, len(labels))
        quantiles = stdtrit(np.bincount(homes, minlength=len(labels)) - 1, 0.975)
        reach = (quantiles / sizes)[:, None] * np.sqrt(variances)
    table = pd.DataFrame({"topic": shares.columns}).merge(labels.assign(documents=sizes), how="cross")
    return table.assign(
        share=means.T.ravel(),
        low=np.maximum(means - reach, 0).T.ravel(),
        high=np.minimum(means + reach, 1).T.ravel(),
        clustered=clustered,
    )


def _units(cells: np.ndarray, clusters: np.ndarray | None, fewest: int) -> np.ndarray | None:
    """A code for each pair of a cell and a cluster, or None where cells have too few clusters."""
    if clusters is None or not len(cells):
        return None
    width = clusters.max() + 2  # documents without a cluster, at −1, form one more
    pairs, units = np.unique(cells * width + clusters + 1, return_inverse=True)
    return units if np.median(np.bincount(pairs // width)[cells]) >= fewest else None


def _sums(values: np.ndarray, codes: np.ndarray, size: int) -> np.ndarray:
    return sp.csr_matrix((np.ones(len(codes)), (codes, np.arange(len(codes)))), (size, len(codes))) @ values
