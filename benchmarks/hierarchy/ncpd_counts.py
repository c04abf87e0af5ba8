"""Sparse counts, planted or tweeted: the Poisson loss against least squares.

python benchmarks/hierarchy/ncpd_counts.py [--trials 20] [--first_seed 100] [--missing 0.3] [--advice]
    [--ablate] [--tweets tweets.csv]
"""

import argparse
from unittest import mock

import numpy as np
import torch
from ncpd_common import TWEETS_HELP, fit, listed, print_header, print_row
from scipy.special import kl_div

import lightning_topics as lt
from lightning_topics.hierarchy.functional import poisson
from lightning_topics.hierarchy.functional.agreement import agreement
from lightning_topics.hierarchy.functional.observed import Observed

SHAPE = (30, 24, 200)
WEIGHTS = np.array([1, 0.5, 0.25, 0.7, 0.35, 0.12])
PARENTS = np.array([0, 0, 0, 1, 1, 1])
LOSSES = ("least_squares", "poisson")
ABLATIONS = {
    "no spare components": {"_MOST_SPARES": 0, "_FIRST_SWEEPS": 60},
    "no overshoot": {"_OVERSHOOT": 1.0},
    "no smoothing": {"_MOST_SMOOTHING": 0.0},
}
DEMOCRATS = ("Hillary Clinton", "Tim Kaine", "Martin O'Malley", "Bernie Sanders")


def planted(seed, events=5000, missing=0.0):
    """The counts, and the true factors of the topics and of their parents.

    In each mode a topic is 0.35 of its parent's Dirichlet draw and 0.65 of its own. Whole fibres go missing.
    """
    rng = np.random.default_rng(seed)
    topics = [
        0.35 * rng.dirichlet([0.3] * size, 2).T[:, PARENTS] + 0.65 * rng.dirichlet([own] * size, 6).T
        for size, own in zip(SHAPE, (0.3, 0.3, 0.1), strict=True)
    ]
    values = rng.poisson(np.einsum("r,ir,jr,kr->ijk", events * WEIGHTS / WEIGHTS.sum(), *topics))
    values = np.where(rng.random((*SHAPE[:2], 1)) < missing, np.nan, values)
    topics = [torch.from_numpy(factor) for factor in topics]
    return values, topics, [factor @ torch.tensor(np.eye(2)[PARENTS] * WEIGHTS[:, None]) for factor in topics]


def on_planted(seeds, missing, advice, ablate):
    variants = {loss: (loss, {}) for loss in LOSSES}
    variants |= {f"poisson, {name}": ("poisson", changes) for name, changes in ABLATIONS.items() if ablate}
    results, advised = {name: [] for name in variants}, {name: [] for name in variants}
    for seed in seeds:
        values, *truth = planted(seed, missing=missing)
        data = lt.TensorDataModule(values)
        for name, (loss, changes) in variants.items():  # in turns, so that a change in load hits all
            with mock.patch.dict(vars(poisson), changes):
                seconds = fit(model := lt.NeuralNCPD((6, 2), loss=loss), data, seed)
            results[name].append([*(agreement(model.factors(n), truth[n]) for n in range(2)), seconds])
            if advice and not changes:
                advised[name].append(lt.advise_ranks(data, loss=loss).ranks[0])
    print_header("loss", "topics' match", "lowest, highest", "parents' match", "seconds", "advised ranks")
    for name, trials in results.items():
        topics, parents, seconds = np.transpose(trials)
        cells = [topics.mean()], [topics.min(), topics.max()], [parents.mean()], [seconds.mean()]
        print_row(name, *map(listed, cells), listed(advised[name], 0))


def tweet_scores(model, data):
    """Held-out error and deviance at rank 8, the candidates who lead a topic, and the parties' separation."""
    values = data.tensor.values.to_dense()
    held = Observed.of(torch.ones_like(values)).split(data.val_fraction, data.seed)[1].values > 0
    values, rates = values[held].numpy(), model.reconstruct(0)[held].double().numpy()
    error = np.linalg.norm(values - rates) / np.linalg.norm(values)
    rates = np.where(values > 0, np.maximum(rates, 0.01 * values.mean()), rates)
    deviance = kl_div(values, rates).sum() / kl_div(values, values.mean()).sum()
    tables = model.tables()
    top = tables.profile(2, "group") * tables.topics(2)["share"]
    sides = np.where(top.index.isin(DEMOCRATS), top[0], top[1]) / top.sum(axis=1)
    return error, deviance, tables.profile(0, "group").idxmax().nunique(), max(sides.mean(), 1 - sides.mean())


def on_tweets(path, seeds):
    print_header(
        "entries", "loss", "held-out error", "held-out deviance", "leaders", "in own party", "seconds"
    )
    for weighting in ("counts", "tfidf"):
        data = lt.TwitterTensorDataModule(path, val_fraction=0.1, weighting=weighting)
        for loss in LOSSES:
            trials = []
            for seed in seeds:
                seconds = fit(model := lt.NeuralNCPD((8, 4, 2), loss=loss), data, seed)
                trials.append([*tweet_scores(model, data), seconds])
            print_row(weighting, loss, *(listed([mean]) for mean in np.mean(trials, 0)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--first_seed", type=int, default=100, help="seeds below 100 served for tuning")
    parser.add_argument("--missing", type=float, default=0.0, help="the part of the fibres that is hidden")
    parser.add_argument("--advice", action="store_true", help="also ask `advise_ranks`, which takes longer")
    parser.add_argument("--ablate", action="store_true", help="also leave out each part of the Poisson fit")
    parser.add_argument("--tweets", help=f"in place of the planted tensors: {TWEETS_HELP}")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.trials)
    fit(lt.NeuralNCPD(), lt.SyntheticTensorDataModule(), steps=1)  # lazy imports
    if options.tweets:
        on_tweets(options.tweets, seeds)
    else:
        on_planted(seeds, options.missing, options.advice, options.ablate)


if __name__ == "__main__":
    main()
