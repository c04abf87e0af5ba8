"""What phrases do to the shares: `overlap` with people's codes, with and without them.

    python benchmarks/phrases.py FOLDER bills:30 banking:80

FOLDER holds a Parquet file for each name, with `text` and `label`, or with each category's part of
the text. The number after a name is its number of topics.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_topics import TopicModel


def overlap(shares: np.ndarray, truth: np.ndarray) -> float:
    """The part of a document that lands in its own categories, once each topic is named after one."""
    names = np.eye(truth.shape[1])[(truth.T @ shares).argmax(0)]
    return float(np.minimum(shares @ names, truth).sum(1).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("corpora", nargs="+", metavar="NAME:TOPICS")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    for name, topics in (corpus.split(":") for corpus in options.corpora):
        table = pd.read_parquet(options.folder / f"{name}.parquet")
        truth = pd.get_dummies(table["label"]) if "label" in table else table.drop(columns="text")
        for phrases in False, True:
            models = (
                TopicModel(int(topics), random_state=seed, text_args={"phrases": phrases})
                for seed in range(options.seeds)
            )
            scores = [overlap(model.fit_transform(table["text"]), truth.to_numpy(float)) for model in models]
            print(f"{name}, {phrases=}: {np.mean(scores):.3f}", np.round(scores, 3), flush=True)


if __name__ == "__main__":
    main()
