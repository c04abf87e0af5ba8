"""Sparse counts with six planted topics: the Poisson loss against least squares.

python benchmarks/hierarchy/ncpd_counts.py [--trials 20] [--first_seed 100] [--missing 0.3] [--advice]
"""

import argparse

import numpy as np
import torch
from ncpd_common import fit, listed, print_header, print_row

import lightning_topics as lt
from lightning_topics.hierarchy.functional.agreement import agreement

SHAPE = (30, 24, 200)
WEIGHTS = np.array([1, 0.5, 0.25, 0.7, 0.35, 0.12])
PARENTS = np.array([0, 0, 0, 1, 1, 1])
LOSSES = ("least_squares", "poisson")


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--first_seed", type=int, default=100, help="seeds below 100 served for tuning")
    parser.add_argument("--missing", type=float, default=0.0, help="the part of the fibres that is hidden")
    parser.add_argument("--advice", action="store_true", help="also ask `advise_ranks`, which takes longer")
    options = parser.parse_args()
    fit(lt.NeuralNCPD(), lt.SyntheticTensorDataModule(), steps=1)  # lazy imports
    results, advice = {loss: [] for loss in LOSSES}, {loss: [] for loss in LOSSES}
    for seed in range(options.first_seed, options.first_seed + options.trials):
        values, *truth = planted(seed, missing=options.missing)
        data = lt.TensorDataModule(values)
        for loss in LOSSES:  # in turns, so that a change in the machine's load hits both
            seconds = fit(model := lt.NeuralNCPD((6, 2), loss=loss), data, seed)
            results[loss].append([*(agreement(model.factors(n), truth[n]) for n in range(2)), seconds])
            if options.advice:
                advice[loss].append(lt.advise_ranks(data, loss=loss).ranks[0])
    print_header("loss", "topics' match", "lowest, highest", "parents' match", "seconds", "advised ranks")
    for loss, trials in results.items():
        topics, parents, seconds = np.transpose(trials)
        cells = [topics.mean()], [topics.min(), topics.max()], [parents.mean()], [seconds.mean()]
        print_row(loss, *map(listed, cells), listed(advice[loss], 0))


if __name__ == "__main__":
    main()
