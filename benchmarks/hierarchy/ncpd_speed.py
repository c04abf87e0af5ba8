"""The time of a whole hierarchy, against TensorLy's HALS at the same three ranks, on one thread.

python benchmarks/hierarchy/ncpd_speed.py [tweets.csv] [--device cpu] [--trials 3]
"""

import argparse

import numpy as np
from ncpd_common import TWEETS_HELP, fit, print_header, print_row, tensorly_fits

import lightning_topics as lt


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets", nargs="?", help=TWEETS_HELP)
    parser.add_argument(
        "--device", default="cpu", help="the Trainer's accelerator; TensorLy stays on the CPU"
    )
    parser.add_argument("--trials", type=int, default=3)
    options = parser.parse_args()
    cases = [
        ((7, 4, 2), {f"synthetic, noise {noise}": lt.SyntheticTensorDataModule(noise)})
        for noise in (0.1, 0.4)
    ]
    if options.tweets:
        tweets = lt.TwitterTensorDataModule(options.tweets)
        dense = lt.TensorDataModule(tweets.tensor.values.to_dense())
        cases.append(((8, 4, 2), {"tweets, sparse": tweets, "tweets, dense": dense}))

    fit(lt.NeuralNCPD(), lt.SyntheticTensorDataModule(), steps=1, device=options.device)  # lazy imports
    print_header("tensor", "Neural NCPD, s", "TensorLy, s", "ratio")
    for ranks, forms in cases:
        ours, peer = {name: [] for name in forms}, []
        for seed in range(options.trials):  # in turns, so that a change in the machine's load hits both
            for name, data in forms.items():
                ours[name].append(fit(lt.NeuralNCPD(ranks), data, seed, device=options.device))
            peer.append(tensorly_fits(data, ranks, seed)[1])
        for name, seconds in ours.items():
            own, other = np.mean(seconds), np.mean(peer)
            print_row(name, f"{own:.2f}", f"{other:.2f}", f"{own / other:.2f}")


if __name__ == "__main__":
    main()
