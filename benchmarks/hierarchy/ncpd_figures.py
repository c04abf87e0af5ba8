"""Figures 2 to 5 of Vendrow, Haddock and Needell (2021), and the tweets' tree under the Poisson loss.

python benchmarks/hierarchy/ncpd_figures.py [tweets.csv] [--out docs/images] [--format svg]
"""

import argparse
from pathlib import Path

import numpy as np
from ncpd_common import TWEETS_HELP, fit
from topic_loss import matched_topics

import lightning_topics as lt
from lightning_topics.figures.printing import comparison_figure, profile_figure, save_figure, tree_figure

# The slides draw approximations at the first ranks, and compare the parents with the truth at the second.
DRAWN_RANKS, RANKS = (7, 5, 3), (7, 4, 2)
METHODS = {"Neural NCPD": lt.NeuralNCPD, "Standard HNCPD": lt.StandardHNCPD, "HNTF-1": lt.HNTF}


def synthetic():
    """At noise 0.4: the approximations, and the modes' mean parent weights in the true blocks' order."""
    quiet, data = lt.SyntheticTensorDataModule(0.1), lt.SyntheticTensorDataModule(0.4)
    pairs = {f"{RANKS[fine]} → {RANKS[coarse]}": (fine, coarse) for fine, coarse in ((0, 1), (0, 2), (1, 2))}
    truth = {title: np.eye(RANKS[pair[1]])[data.true_parents(*pair)] for title, pair in pairs.items()}
    rows = {}
    for name, kind in METHODS.items():
        fit(model := kind(DRAWN_RANKS), data)
        rows[name] = {f"rank {rank}": model.reconstruct(level) for level, rank in enumerate(DRAWN_RANKS)}
        fit(model := kind(RANKS), data)
        orders = [matched_topics(model.factors(level), data.true_factors(level)) for level in range(3)]
        for title, (fine, coarse) in pairs.items():
            rows[name][title] = (sum(model.parent_weights(fine, coarse)) / 3)[orders[fine]][:, orders[coarse]]
    rows["data, noise 0.4"] = {"rank 7": data.tensor.values} | truth
    return comparison_figure(rows | {"data, noise 0.1": {"rank 7": quiet.tensor.values}})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets", nargs="?", help=TWEETS_HELP)
    parser.add_argument("--out", type=Path, default=Path("docs/images"))
    parser.add_argument("--format", choices=["svg", "pdf", "png"], default="svg")
    options = parser.parse_args()
    figures = {"synthetic": synthetic()}
    if options.tweets:
        data = lt.TwitterTensorDataModule(options.tweets)
        for name, model in {
            "tweets": lt.NeuralNCPD((8, 4, 2)),
            "tweets-greedy": lt.StandardHNCPD((8, 4, 2)),
            "tweets-standard": lt.StandardNCPD((4, 2)),
        }.items():
            fit(model, data)
            figures[name] = profile_figure(model.tables())
        counts = lt.TwitterTensorDataModule(options.tweets, weighting="counts")
        fit(model := lt.NeuralNCPD((8, 4, 2), loss="poisson"), counts)
        figures["tweets-poisson"] = tree_figure(model.tables())
    options.out.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        save_figure(figure, options.out / f"ncpd-{name}.{options.format}")


if __name__ == "__main__":
    main()
