"""Table I of Vendrow, Haddock and Needell (2021): every method on the synthetic tensor.

python benchmarks/hierarchy/ncpd_table1.py [--trials 10] [--noise 0.4] [--methods "Neural NCPD" …]
"""

import argparse
from functools import partial

import numpy as np
from ncpd_common import fit, listed, print_header, print_row
from topic_loss import matched_topics, topic_loss

import lightning_topics as lt

RANKS = (7, 4, 2)
NOISES = (0.1, 0.4)
PAIRS = ((0, 2), (0, 1), (1, 2))
METHODS = {
    "Neural NCPD": lt.NeuralNCPD,
    "Standard NCPD": lt.StandardNCPD,
    "Standard HNCPD": lt.StandardHNCPD,
    **{
        f"{name}-{mode + 1}": partial(kind, mode=mode)
        for name, kind in (
            ("HNTF", lt.HNTF),
            ("Neural NMF", lt.NeuralNMF),
            ("Standard HNMF", lt.StandardHNMF),
        )
        for mode in range(3)
    },
}
# The mean topic loss and the errors against the clean tensor, at noise 0.1 and at 0.4.
PUBLISHED = {
    "Neural NCPD": ((0.042, 0.119, 0.252, 0.563), (0.085, 0.454, 0.508, 0.714)),
    "Standard HNCPD": ((0.132, 0.119, 0.494, 0.828), (0.181, 0.454, 0.612, 0.892)),
    "HNTF-1": ((0.194, 0.119, 0.502, 0.795), (0.162, 0.454, 0.576, 0.781)),
    "HNTF-2": ((0.076, 0.119, 0.309, 0.665), (0.116, 0.454, 0.587, 0.765)),
    "HNTF-3": ((0.102, 0.119, 0.417, 0.713), (0.120, 0.454, 0.560, 0.747)),
    "Neural NMF-1": ((0.150, 0.146, 0.268, 0.593), (0.172, 0.478, 0.521, 0.705)),
    "Neural NMF-2": ((0.155, 0.141, 0.289, 0.585), (0.168, 0.475, 0.513, 0.710)),
    "Neural NMF-3": ((0.131, 0.151, 0.236, 0.576), (0.165, 0.477, 0.512, 0.693)),
    "Standard HNMF-1": ((0.111, 0.118, 0.235, 0.558), (0.174, 0.472, 0.524, 0.707)),
    "Standard HNMF-2": ((0.123, 0.118, 0.245, 0.566), (0.151, 0.472, 0.505, 0.709)),
    "Standard HNMF-3": ((0.103, 0.118, 0.233, 0.563), (0.148, 0.472, 0.503, 0.717)),
}


def scores(model, data):
    """Topic losses with free and with matched children, and errors against the clean and noisy tensors."""
    free, matched = [], []
    for level, ancestor in PAIRS:
        children = matched_topics(model.factors(level), data.true_factors(level))
        parents, weights = data.true_parents(level, ancestor), model.parent_weights(level, ancestor)
        free.append(np.mean([topic_loss(mode, parents) for mode in weights]))
        matched.append(np.mean([topic_loss(mode, parents, children) for mode in weights]))
    clean = data.clean()
    errors = [float((clean - model.reconstruct(level)).norm() / clean.norm()) for level in range(len(RANKS))]
    return free, matched, errors, model.relative_errors()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--noise", nargs="+", type=float, choices=NOISES, default=NOISES)
    options = parser.parse_args()
    for noise in options.noise:
        print(f"\nNoise {noise}, means of {options.trials} trials")
        print_header("method", "topic loss", "published", "matched", "error", "published", "error, noisy")
        for name in options.methods:
            trials = []
            for seed in range(options.trials):
                model, data = METHODS[name](RANKS), lt.SyntheticTensorDataModule(noise, seed)
                fit(model, data, seed)
                trials.append(scores(model, data))
            free, matched, clean, noisy = np.mean(trials, 0)
            theirs = PUBLISHED[name][NOISES.index(noise)] if name in PUBLISHED else ()
            losses = listed([free.mean()]), listed(theirs[:1]), listed([matched.mean()])
            print_row(name, *losses, listed(clean), listed(theirs[1:]), listed(noisy, 4))


if __name__ == "__main__":
    main()
