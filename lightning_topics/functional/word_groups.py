"""Groups of words that go together: a quick NMF of their associations."""

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

# Added to observed and expected pair counts, so that a chance meeting of rare words is no association.
_PAIR_SMOOTHING = 1.0
# A small fit can afford more sweeps. They are held to about this many multiplications, within these bounds.
_WORK, _SWEEPS = 5e9, (20, 60)
_BLOCK = 32


def word_associations(present: sp.csr_matrix) -> np.ndarray:
    """Smoothed positive PMI of words in documents: 0/1 (documents, words) → (words, words).

    A document of n words has n² pairs. Each is weighted 1/n, so that long documents do not drown the rest.
    """
    sizes = np.diff(present.indptr).astype(np.float64)
    pairs = sizes * (sizes - 1)
    weights = 1 / np.maximum(sizes, 1)
    weights *= pairs.sum() / max((weights * pairs).sum(), 1)
    present = present.astype(np.float32)  # the NMF keeps this type, and takes twice as long in float64
    observed = (present.T @ sp.diags(weights.astype(np.float32)) @ present).toarray()
    np.fill_diagonal(observed, 0)
    margins = observed.sum(1)
    expected = np.outer(margins, margins / max(margins.sum(), 1))
    return np.log((observed + _PAIR_SMOOTHING) / (expected + _PAIR_SMOOTHING)).clip(min=0)


def word_groups(associations: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """(n, words) unit rows of H, in a nonnegative fit Wᵀ H of symmetric (words, words) associations.

    It starts from the larger half, by sign, of each singular vector (NNDSVD), and goes on by HALS.
    """
    # A faint diagonal keeps the matrix at full rank where no words are associated.
    np.fill_diagonal(associations, 1e-3)
    seed = int(rng.integers(2**31))
    _, values, vectors = randomized_svd(associations, min(n, len(associations)), n_iter=3, random_state=seed)
    flip = np.linalg.norm(vectors.clip(min=0), axis=1) < np.linalg.norm(vectors.clip(max=0), axis=1)
    halves = (vectors * np.where(flip, -1, 1)[:, None]).clip(min=0) * np.sqrt(values)[:, None]
    spare = rng.random((n - len(halves), len(associations))) * associations.mean()
    groups = np.vstack([np.where(halves > 0, halves, associations.mean()), spare]).astype(associations.dtype)
    others = groups.copy()
    for _ in range(int(np.clip(_WORK / (n * associations.size), *_SWEEPS))):
        _sweep(others, groups @ associations, groups @ groups.T)
        _sweep(groups, others @ associations, others @ others.T)
    return normalize(groups)


def _sweep(rows: np.ndarray, targets: np.ndarray, gram: np.ndarray) -> None:
    """Give each row in turn its best nonnegative value. A block of rows shares one matrix product."""
    for start in range(0, len(rows), _BLOCK):
        block = slice(start, start + _BLOCK)
        own, inner = rows[block], gram[block, block]
        rest = targets[block] - gram[block] @ rows + inner @ own
        for k in range(len(own)):
            if inner[k, k] > 0:
                own[k] = np.maximum(own[k] + (rest[k] - inner[k] @ own) / inner[k, k], 0)
