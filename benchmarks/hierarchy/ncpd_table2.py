"""Table II of Vendrow, Haddock and Needell (2021): relative errors on the campaign tweets.

python benchmarks/hierarchy/ncpd_table2.py tweets.csv [--trials 3]
"""

import argparse
from functools import partial

import numpy as np
from ncpd_common import TWEETS_HELP, fit, listed, print_header, print_row, tensorly_fits

import lightning_topics as lt

RANKS = (8, 4, 2)
METHODS = {
    "Neural NCPD": (lt.NeuralNCPD, (0.834, 0.883, 0.918)),
    "Standard NCPD": (lt.StandardNCPD, (0.834, 0.889, 0.919)),
    "Standard HNCPD": (lt.StandardHNCPD, (0.834, 0.931, 0.950)),
    "HNTF-1": (partial(lt.HNTF, mode=0), (0.834, 0.890, 0.927)),
    "HNTF-2": (partial(lt.HNTF, mode=1), (0.834, 0.909, 0.956)),
    "HNTF-3": (partial(lt.HNTF, mode=2), (0.834, 0.895, 0.942)),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets", help=TWEETS_HELP)
    parser.add_argument("--trials", type=int, default=3)
    options = parser.parse_args()
    data = lt.TwitterTensorDataModule(options.tweets)
    print(f"Shape {tuple(data.tensor.values.shape)}, {len(data.tensor.values.values()):,} non-zeros")
    print(f"Rows set aside: {data.set_aside}")
    peer = np.array([tensorly_fits(data, RANKS, seed)[0] for seed in range(options.trials)])
    print_header("method", "mean error at ranks 8, 4, 2", "worst trial above TensorLy's best", "published")
    print_row(
        "TensorLy, best of three starts", listed(peer.mean(0), 4), listed(peer.max(0) - peer.min(0), 4), ""
    )
    for name, (make, published) in METHODS.items():
        errors = []
        for seed in range(options.trials):
            fit(model := make(RANKS), data, seed)
            errors.append(model.relative_errors())
        gap = (np.max(errors, 0) - peer.min(0)).round(4) + 0.0
        print_row(name, listed(np.mean(errors, 0), 4), listed(gap, 4), listed(published))


if __name__ == "__main__":
    main()
