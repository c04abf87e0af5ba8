"""Which topics are raised in one text more often than chance would have it."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import gammainc

from lightning_topics.analysis.stats.holm import CLEAR, holm
from lightning_topics.analysis.stats.means import as_weights, sums

_ROUNDS = 100


def raised_together(
    mentions: pd.DataFrame, clusters: pd.Series | None = None, weights: Any = None
) -> pd.DataFrame:
    """From rows × topics booleans: the pairs of `topic` and `other` beyond chance, strongest first.

    `documents` raise both, and `lift` is their weight over what chance gives. Chance keeps how often each
    topic is raised and how many topics each text raises, or else long texts would tie every topic to every
    other. The test is Poisson's, widened for unequal weights and for a pair that few clusters repeat.
    `p_adjusted` is Holm's correction over all pairs.
    """
    raised, weights = mentions.to_numpy(bool), as_weights(weights, len(mentions))
    rows = (raised.sum(1) > 1) & (weights > 0)
    raised, weights = raised[rows], weights[rows]
    first, second = np.triu_indices(raised.shape[1], 1)

    def pairs(row_weights: np.ndarray) -> np.ndarray:
        matrix = sp.csr_matrix(raised, dtype=float)
        return (matrix.T @ matrix.multiply(row_weights[:, None])).toarray()[first, second]

    seen, due = pairs(weights), _by_chance(raised, weights)[first, second]
    variance = pairs(weights**2)
    if clusters is not None and len(raised):
        units = pd.factorize(clusters[rows], use_na_sentinel=False)[0]
        variance = np.maximum(variance, _between_clusters(raised, weights, units)[first, second])
    with np.errstate(invalid="ignore", divide="ignore"):
        lift, clump = seen / due, variance / seen
        adjusted = holm(np.where(seen > 0, gammainc(seen / clump, due / clump), 1))
    table = pd.DataFrame(
        {
            "topic": mentions.columns[first],
            "other": mentions.columns[second],
            "documents": pairs(np.ones(len(raised))).astype(int),
            "lift": lift,
            "p_adjusted": adjusted,
        }
    )[adjusted < CLEAR]
    both = pd.concat([table, table.rename(columns={"topic": "other", "other": "topic"})])
    return both.sort_values(["lift", "topic"], ascending=[False, True], ignore_index=True)


def _by_chance(raised: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(topics, topics) the weight of the texts that would raise each pair by chance.

    Among the texts that raise k topics, a pair's weight is u_a · u_b. The `pulls` u are iterated until each
    topic has its true number of partners, which is k − 1 for each text that raises it.
    """
    sizes, strata = np.unique(raised.sum(1), return_inverse=True)
    partners = sums(raised, strata, len(sizes), weights) * (sizes[:, None] - 1)
    pulls = partners / np.sqrt(partners.sum(1, keepdims=True))
    for _ in range(_ROUNDS):
        pulls = np.sqrt(pulls * partners / (pulls.sum(1, keepdims=True) - pulls))
    return pulls.T @ pulls


def _between_clusters(raised: np.ndarray, weights: np.ndarray, units: np.ndarray) -> np.ndarray:
    """(topics, topics) Σ_g (O_g − s_g O)²: cluster g has O_g of a pair's weight O, and s_g of all pairs'."""
    rows, topics = np.nonzero(raised)
    size = raised.shape[1]
    # A row for each cluster and topic, so that one product gives every O_g.
    keys, places = np.unique(units[rows] * size + topics, return_inverse=True)
    held = sp.csr_matrix((weights[rows], (places, rows))) @ sp.csr_matrix(raised, dtype=float)
    gather = sp.csr_matrix((np.ones(len(keys)), (keys % size, np.arange(len(keys)))), (size, len(keys)))
    parts = np.bincount(units, weights * raised.sum(1) * (raised.sum(1) - 1))
    parts = parts / parts.sum()
    total, squares, crossed = (
        (gather @ own).toarray() for own in (held, held.power(2), held.multiply(parts[keys // size, None]))
    )
    return squares - 2 * total * crossed + total**2 * (parts @ parts)
