"""The seconds of a small fit, a large fit and the start, on one thread, beside another checkout's.

    python benchmarks/topics/fit_speed.py [OTHER_CHECKOUT]

Each checkout runs in a process of its own. A time is the median of three seeds, after one unmeasured fit.
"""

import argparse
import json
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import reference
import scipy.sparse as sp

from lightning_topics import AssociationStart, TopicModel


def median_seconds(work):
    seconds = []
    for seed in range(3):
        start = time.perf_counter()
        work(seed)
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds))


def measure(large_start):
    warnings.simplefilter("ignore")
    questions, posts = reference.coded("questions-400")[0], reference.load("20ng-counts").train.counts
    reviews = sp.csr_matrix(reference.load("imdb").train.counts[::5], dtype=np.float32)
    idf = np.log(reviews.shape[0] / (1 + reviews.getnnz(axis=0))).astype(np.float32)
    TopicModel(2).fit(questions)
    jobs = {
        "TopicModel(10) on questions-400": lambda seed: TopicModel(10, random_state=seed).fit(questions),
        "TopicModel(50) on 20ng-counts": lambda seed: TopicModel(50, random_state=seed).fit(posts),
        "the start on 5,000 reviews, 50 topics": lambda seed: AssociationStart()(reviews, idf, 50, seed),
    }
    if large_start:
        jobs["the same, 500 topics"] = lambda seed: AssociationStart()(reviews, idf, 500, seed)
    print(json.dumps({name: median_seconds(work) for name, work in jobs.items()}))


def measured(checkout, large_start):
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    printed = subprocess.check_output(
        [sys.executable, "-c", f"import fit_speed; fit_speed.measure({large_start})"],
        cwd=Path(__file__).parent,
        env=os.environ | threads | {"PYTHONPATH": str(checkout.resolve())},
    )
    return json.loads(printed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", nargs="?", type=Path)
    other = parser.parse_args().other
    table = pd.DataFrame({"seconds": measured(Path(__file__).parents[2], large_start=True)})
    if other:  # the first release takes many minutes to start 500 topics
        table["other"] = pd.Series(measured(other, large_start=False))
        table["ratio"] = table["seconds"] / table["other"]
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
