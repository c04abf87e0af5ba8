"""The wall time of `explore` with embeddings on short texts, against BERTopic's from the same raw texts.

    .venv-peers/bin/python benchmarks/explore/against_bertopic.py TITLES.parquet

Both are whole processes with their defaults and the same encoder, and neither has cached vectors. A first,
untimed round on a few texts downloads the encoder and lets each side compile what it keeps on disk.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from huggingface_hub.constants import HF_HOME

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
OURS = ["-m", "lightning_topics", "explore", "texts.csv", "--embeddings", ENCODER, "--out", "run"]
THEIRS = [
    "-c",
    "import pandas, bertopic\n"
    f"bertopic.BERTopic(embedding_model={ENCODER!r}).fit(list(pandas.read_csv('texts.csv')['text']))",
]
COMMANDS = {"explore": OURS, "explore --refits 0": [*OURS, "--refits", "0"], "BERTopic": THEIRS}


def seconds(command, texts, cache):
    environment = os.environ | {"XDG_CACHE_HOME": cache, "HF_HOME": HF_HOME}
    with TemporaryDirectory() as folder:
        texts.to_csv(Path(folder, "texts.csv"), index=False)
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, *command], cwd=folder, env=environment, check=True, capture_output=True
        )
        return time.perf_counter() - start


def seconds_when_warm(command, texts):
    with TemporaryDirectory() as cache:
        seconds(command, texts[:500], cache)
        return seconds(command, texts, cache)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("--texts", type=int, default=20_000)
    given = parser.parse_args()
    texts = pd.read_parquet(given.source, columns=["text"]).sample(given.texts, random_state=0)
    times = pd.Series({name: seconds_when_warm(command, texts) for name, command in COMMANDS.items()})
    print(pd.DataFrame({"seconds": times, "ratio": times / times["BERTopic"]}).round(2))


if __name__ == "__main__":
    main()
