"""Figures 2 to 5 of Vendrow, Haddock and Needell (2021).

python benchmarks/hierarchy/ncpd_figures.py [tweets.csv] [--out docs/images] [--format svg]
"""

import argparse
from pathlib import Path

import numpy as np
from ncpd_common import TWEETS_HELP, fit
from topic_loss import matched_topics

import lightning_topics as lt
from lightning_topics.figures.printing import comparison_figure, profile_figure, save_figure

RANKS = (7, 4, 2)
METHODS = {"Neural NCPD": lt.NeuralNCPD, "Standard HNCPD": lt.StandardHNCPD, "HNTF-1": lt.HNTF}


def synthetic(noise):
    """The approximations, and the modes' mean parent weights in the order of the true blocks."""
    data = lt.SyntheticTensorDataModule(noise)
    pairs = {f"{RANKS[level]} → {RANKS[level + 1]}": level for level in range(2)}
    truth = {
        title: np.eye(RANKS[level + 1])[data.true_parents(level, level + 1)] for title, level in pairs.items()
    }
    rows = {}
    for name, kind in METHODS.items():
        fit(model := kind(RANKS), data)
        orders = [matched_topics(model.factors(level), data.true_factors(level)) for level in range(3)]
        rows[name] = {f"rank {rank}": model.reconstruct(level) for level, rank in enumerate(RANKS)}
        for title, level in pairs.items():
            rows[name][title] = (sum(model.parent_weights(level)) / 3)[orders[level]][:, orders[level + 1]]
    return comparison_figure(rows | {"data and truth": {"rank 7": data.tensor.values} | truth})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets", nargs="?", help=TWEETS_HELP)
    parser.add_argument("--out", type=Path, default=Path("docs/images"))
    parser.add_argument("--format", choices=["svg", "pdf", "png"], default="svg")
    options = parser.parse_args()
    figures = {"synthetic": synthetic(0.4)}
    if options.tweets:
        data = lt.TwitterTensorDataModule(options.tweets)
        for name, model in {
            "tweets": lt.NeuralNCPD((8, 4, 2)),
            "tweets-greedy": lt.StandardHNCPD((8, 4, 2)),
            "tweets-standard": lt.StandardNCPD((4, 2)),
        }.items():
            fit(model, data)
            figures[name] = profile_figure(model.tables())
    options.out.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        save_figure(figure, options.out / f"ncpd-{name}.{options.format}")


if __name__ == "__main__":
    main()
