"""Fit topic models on the corpora, score them on the test splits, and add each run to a results file.

Runs that the file already holds are skipped. `make peers` runs everything, then peers_report.py.
"""

import argparse
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import reference
from methods import METHODS
from threadpoolctl import threadpool_limits

from lightning_topics.analysis.evaluation import document_scores, share_scores, topic_scores

RESULTS = Path(__file__).resolve().parents[2] / "out" / "peers.jsonl"


def run(corpus: reference.Benchmark, method: str, seed: int) -> dict[str, object]:
    fit = METHODS[method](corpus, seed)
    top = np.argsort(-fit.scores, axis=1, kind="stable")[:, :10]
    scores = topic_scores(top, corpus.test.counts)
    if corpus.name in reference.CODED:
        shares = fit.proportions(corpus.train) if fit.clusters is None else pd.get_dummies(fit.clusters)
        scores |= share_scores(shares, corpus.train.labels) | {"topics": len(top)}
    elif corpus.train.labels is not None:
        train, test = corpus.train, corpus.test
        scores |= document_scores(fit.proportions(train), train.labels, fit.proportions(test), test.labels)
    words = [" ".join(corpus.vocabulary[word] for word in topic) for topic in top]
    return {
        "corpus": corpus.name,
        "method": method,
        "seed": seed,
        **scores,
        "seconds": fit.seconds,
        "embedding": fit.embedding,
        "words": words,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["lightning-topics", "lda", "nmf"])
    corpora = [*reference.CODED, *reference.TOPICS]
    parser.add_argument("--corpora", nargs="+", choices=corpora, default=corpora)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()

    import torch

    torch.set_num_threads(1)
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    RESULTS.parent.mkdir(exist_ok=True)
    RESULTS.touch()
    for name in args.corpora:
        corpus = reference.load(name)
        for seed in range(args.seeds):
            for method in args.methods:
                done = map(json.loads, RESULTS.read_text().splitlines())
                if (name, method, seed) not in {(row["corpus"], row["method"], row["seed"]) for row in done}:
                    row = run(corpus, method, seed)
                    with RESULTS.open("a") as results:
                        results.write(json.dumps(row) + "\n")
                    print({key: value for key, value in row.items() if key != "words"}, flush=True)


if __name__ == "__main__":
    main()
