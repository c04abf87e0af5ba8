"""How near projected rows come to the true ones.

python benchmarks/hierarchy/ncpd_projection.py [tweets.csv]
"""

import argparse

import torch
from ncpd_common import TWEETS_HELP, fit, listed, print_header, print_row
from torch.nn.functional import cosine_similarity

import lightning_topics as lt
from lightning_topics.hierarchy.functional.topic_loss import matched_topics

HELD_OUT = 5


def planted(seed):
    """Poisson counts, of mean 4, from six components. The first slices are held out of the fit."""
    torch.manual_seed(seed)
    first, *others = (torch.rand(size, 6) ** 3 for size in (30, 20, 100))
    rates = torch.einsum("ir,jr,kr->ijk", first, *others)
    counts = torch.poisson(4 * rates / rates.mean())
    fit(model := lt.NeuralNCPD((6, 3)), lt.TensorDataModule(counts[HELD_OUT:]), seed)
    order = matched_topics(model.factors(0), [first[HELD_OUT:], *others])
    # A fitted factor has columns of unit norm, so the truth is scaled likewise.
    truth = first[:HELD_OUT] / first[HELD_OUT:].norm(dim=0)
    return cosine_similarity(model.project(counts[:HELD_OUT])[:, order], truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets", nargs="?", help=TWEETS_HELP)
    options = parser.parse_args()
    cases = {"25 slices held out of five planted tensors": torch.cat([planted(seed) for seed in range(5)])}
    if options.tweets:
        fit(model := lt.NeuralNCPD(), lt.TwitterTensorDataModule(options.tweets))
        own = model.tables().factor(0, "group")
        rows = model.project_table(options.tweets).loc[own.index]
        cases["each fitted candidate's own tweets"] = cosine_similarity(
            *(torch.tensor(table.to_numpy()) for table in (rows, own))
        )
    print_header("projected", "least and mean cosine")
    for name, cosines in cases.items():
        print_row(name, listed([cosines.min(), cosines.mean()], 4))


if __name__ == "__main__":
    main()
