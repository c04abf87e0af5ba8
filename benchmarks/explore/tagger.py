"""The size of a run's `Tagger`, and the rows that it tags in a second of one core's time.

    OMP_NUM_THREADS=1 python benchmarks/explore/tagger.py [--embeddings none]

The run is fitted on the bills' titles but for the last rows, which are tagged in four partitions.
"""

import argparse
import os
import pickle
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from lightning_topics import Tagger, explore

BILLS = Path(__file__).resolve().parents[3] / "shared/data/coded/bills.parquet"
NEW_ROWS, PARTITIONS = 2_000, 4


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embeddings", help="as for `explore`")
    table = pd.read_parquet(BILLS, columns=["text"]).drop_duplicates().sample(frac=1, random_state=0)
    old, new = table[:-NEW_ROWS], table[-NEW_ROWS:]
    found = explore(old, num_topics=30, refits=0, progress=False, **vars(parser.parse_args()))
    sent = pickle.dumps(Tagger(found))
    pickle.loads(sent)(old[:10])  # a worker's first partition loads the model
    start = time.process_time()
    for part in range(PARTITIONS):
        pickle.loads(sent)(new[part::PARTITIONS])
    rate, words = NEW_ROWS / (time.process_time() - start), len(found.run.words.vocabulary)
    print(f"{rate:,.0f} rows a second of CPU time; {len(sent) / 1e6:.1f} MB are sent, for {words:,} words")


if __name__ == "__main__":
    with TemporaryDirectory() as cache:  # so that no vectors are found from an earlier time
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        os.environ["XDG_CACHE_HOME"] = cache
        main()
