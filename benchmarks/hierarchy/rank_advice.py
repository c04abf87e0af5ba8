"""How often `advise_ranks` finds a planted rank.

python benchmarks/hierarchy/rank_advice.py [--trials 10] [--first_seed 100]
"""

import argparse

import numpy as np
from ncpd_common import print_header, print_row

import lightning_topics as lt

NOISES = {
    "Gaussian, 0.3 of the signal's spread": lambda x, rng: np.maximum(rng.normal(x, 0.3 * x.std()), 0),
    "Gaussian, equal to the signal's spread": lambda x, rng: np.maximum(rng.normal(x, x.std()), 0),
    "Poisson of mean 2, with 30% missing": lambda x, rng: np.where(
        rng.random(x.shape) < 0.3, np.nan, rng.poisson(2 * x / x.mean())
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--first_seed", type=int, default=100, help="seeds below 100 served for tuning")
    options = parser.parse_args()
    print_header("noise", "exact", "within one", "planted → advised")
    for name, noisy in NOISES.items():
        pairs = []
        for seed in range(options.first_seed, options.first_seed + options.trials):
            rng = np.random.default_rng(seed)
            rank = int(rng.integers(2, 10))
            factors = [rng.random((size, rank)) ** 3 for size in rng.integers(15, 40, 3)]
            pairs.append((rank, lt.advise_ranks(noisy(np.einsum("ir,jr,kr->ijk", *factors), rng)).ranks[0]))
        gaps = np.abs(np.diff(pairs))
        print_row(name, (gaps == 0).sum(), (gaps <= 1).sum(), ", ".join(f"{a} → {b}" for a, b in pairs))


if __name__ == "__main__":
    main()
