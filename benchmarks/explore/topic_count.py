"""Whether `explore --compare_topics` recommends the count nearest to a planted one.

    python benchmarks/explore/topic_count.py

The n-th topic has 1/n^0.7 of the first one's size. A short text has one topic, and a mixed text a Dirichlet
mix of them. The candidates are a factor of 1.5 apart, and the five nearest the truth are compared.
"""

import argparse
from tempfile import TemporaryDirectory

import numpy as np
from planted import planted_texts, planted_topics

from lightning_topics import explore

CANDIDATES = np.array([2, 3, 5, 8, 12, 18, 27, 40, 60])
LENGTHS = {"short": 12, "mixed": 60}


def recommended(truth, kind, seed, documents):
    rng = np.random.default_rng([seed, truth])
    sizes = np.arange(1, truth + 1) ** -0.7
    sizes /= sizes.sum()
    shares = rng.multinomial(1, sizes, documents) if kind == "short" else rng.dirichlet(sizes, documents)
    texts = planted_texts(rng, shares, *planted_topics(rng, truth), LENGTHS[kind])
    nearest, *others = CANDIDATES[np.argsort(np.abs(np.log(CANDIDATES / truth)))[:5]].tolist()
    with TemporaryDirectory() as out:
        arguments = {"num_topics": others[0], "compare_topics": [nearest, *others], "refits": 0, "seed": seed}
        counts = explore(texts, out=out, embeddings="none", progress=False, **arguments).counts
    fits = ", ".join(
        f"{row.num_topics}: {row.held_out:.3f} ± {row.held_out_error:.3f}" for row in counts.itertuples()
    )
    chosen = counts["num_topics"][counts["recommended"]].item()
    print(
        f"{truth} topics, {kind}, seed {seed}: {chosen} recommended, {nearest} nearest ({fits})", flush=True
    )
    return chosen == nearest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, nargs="+", default=[5, 12, 30])
    parser.add_argument("--kinds", nargs="+", choices=list(LENGTHS), default=list(LENGTHS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--documents", type=int, default=2_000)
    given = parser.parse_args()
    hits = [
        recommended(truth, kind, seed, given.documents)
        for seed in given.seeds
        for kind in given.kinds
        for truth in given.topics
    ]
    print(f"{sum(hits)} of {len(hits)} are the nearest.")


if __name__ == "__main__":
    main()
