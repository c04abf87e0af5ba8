"""`20ng-counts`, 50 topics, one thread: the defaults beside tomotopy's LDA, in wall-clock time."""

import argparse
import time

import methods
import numpy as np
import pandas as pd
import reference
import torch
from threadpoolctl import threadpool_limits

from lightning_topics import BagOfWordsDataModule, ContrastiveClusters
from lightning_topics.analysis.evaluation import topic_scores
from lightning_topics.training import fit_quietly


def contrastive(corpus: reference.Benchmark, seed: int, **flags: object) -> np.ndarray:
    model, data = (
        ContrastiveClusters(corpus.topics, seed=seed),
        BagOfWordsDataModule(corpus.train.counts, corpus.vocabulary),
    )
    fit_quietly(model, data, accelerator="cpu", **flags)
    model.transform(data.rows())
    return model.word_scores().numpy()


RUNS = {
    "TopicModel": lambda corpus, seed: methods.lightning_topics(corpus, seed).scores,
    "ContrastiveClusters, automatic budget": contrastive,
    "tomotopy LDA, 500 iterations": lambda corpus, seed: methods.lda(corpus, seed).scores,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = parser.parse_args().seeds
    torch.set_num_threads(1)
    threadpool_limits(1)
    corpus, rows = reference.load("20ng-counts"), []
    for seed in range(seeds):
        for name, fit in RUNS.items():
            start = time.perf_counter()
            top = np.argsort(-fit(corpus, seed), axis=1, kind="stable")
            seconds = time.perf_counter() - start
            rows.append({"run": name, **topic_scores(top, corpus.test.counts), "seconds": seconds})
    runs = pd.DataFrame(rows).groupby("run", sort=False)
    means, deviations = runs.mean(), runs.std()
    print("| run | NPMI | strict | diversity | seconds | of LDA's time |\n|---|---|---|---|---|---|")
    for name, mean in means.iterrows():
        print(
            f"| {name} | {mean.npmi:.3f} ± {deviations.npmi[name]:.3f} | {mean.strict:.3f} "
            f"| {mean.diversity:.2f} | {mean.seconds:.1f} | {mean.seconds / means.seconds.iloc[-1]:.2f} |"
        )


if __name__ == "__main__":
    main()
