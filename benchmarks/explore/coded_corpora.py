"""The corpora that people coded, as the coder sees them, for the benchmarks of the statistics."""

import os
from pathlib import Path

import pandas as pd

from lightning_topics import explore
from lightning_topics.analysis.categories.ridge import Features

DATA = Path(os.environ.get("LIGHTNING_TOPICS_DATA") or Path(__file__).resolve().parents[3] / "shared/data")
TOPICS = {"bills": 30, "banking": 80, "questions": 25, "posts": 25}
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"


def tagged(name, embedded=False, seed=0):
    """The corpus's table, and what a run keeps of a model that never saw its labels."""
    table = pd.read_parquet(DATA / "coded" / f"{name}.parquet")
    options = {"num_topics": TOPICS[name], "embeddings": EMBEDDER if embedded else "none", "seed": seed}
    return table, explore(table[["text"]], refits=0, progress=False, **options).run.tags


def features(tags, rows=slice(None)):
    parts = tags.counts, tags.vectors, tags.embeddings, tags.shares
    return Features(*(None if part is None else part[rows] for part in parts))
