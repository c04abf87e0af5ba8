"""The benchmark corpora, from the folder that benchmarks/README.md describes."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer

from lightning_topics import TextDataModule

DATA = Path(os.environ.get("LIGHTNING_TOPICS_DATA") or Path(__file__).resolve().parents[3] / "shared/data")
TOPICS = {"20ng-counts": 50, "20ng": 50, "dblp": 20, "tweets-2016": 20, "wikitext-2": 20, "imdb": 50}
# People gave each of these texts a category. A whole corpus is fitted, and the categories only score it.
CODED = {"bills": 30, "banking": 80, "questions": 25, "questions-400": 10, "posts": 25, "joined": 25}

if not DATA.is_dir():
    raise SystemExit(
        "Set LIGHTNING_TOPICS_DATA to the folder of corpora. benchmarks/README.md lists its files."
    )


@dataclass
class Split:
    counts: sp.csr_matrix
    texts: list[str]
    labels: np.ndarray | None


@dataclass
class Benchmark:
    name: str
    train: Split
    test: Split
    vocabulary: list[str]
    topics: int


def coded(name: str) -> tuple[list[str], np.ndarray]:
    """The texts, with a label for each or its part in each category."""
    table = pd.read_parquet(DATA / "coded" / f"{name}.parquet")
    truth = table["label"] if "label" in table else table.drop(columns="text")
    return table["text"].tolist(), truth.to_numpy()


def load(name: str) -> Benchmark:
    if name in CODED:
        texts, truth = coded(name)
        data = TextDataModule(texts, val_fraction=0)
        whole = Split(data.counts(), texts, truth)
        return Benchmark(name, whole, whole, data.vocabulary, CODED[name])
    if name == "20ng-counts":
        words = (DATA / name / "vocabulary.txt").read_text("utf-8").split()
        counts = [sp.load_npz(DATA / name / f"{split}.npz").tocsr() for split in ("train", "test")]
        # There is no raw text, so a method that embeds text gets each document's words.
        splits = [
            Split(part, [" ".join(tokens) for tokens in as_tokens(part, words)], None) for part in counts
        ]
        return Benchmark(name, splits[0], splits[1], words, TOPICS[name])
    tables = _tables(name)
    vectorizer = CountVectorizer(
        stop_words="english",
        min_df=5,
        max_df=0.3,
        token_pattern=r"(?u)\b[^\W\d_]{2,}\b",
        max_features=2_000 if name == "20ng" else 5_000,
    ).fit(tables[0]["text"])
    labelled = name in ("20ng", "dblp")
    train, test = (
        Split(
            vectorizer.transform(part["text"]),
            list(part["text"]),
            part["label"].to_numpy() if labelled else None,
        )
        for part in tables
    )
    return Benchmark(name, train, test, list(vectorizer.get_feature_names_out()), TOPICS[name])


def as_tokens(counts: sp.csr_matrix, vocabulary: list[str]) -> list[list[str]]:
    words = np.array(vocabulary, dtype=object)
    return [list(np.repeat(words[row.indices], row.data.astype(int))) for row in counts]


def _tables(name: str) -> list[pd.DataFrame]:
    if name == "tweets-2016":
        tweets = pd.read_csv(DATA / name / "tweets.csv")
        order = np.random.default_rng(0).permutation(len(tweets))
        return [tweets.iloc[order[len(order) // 5 :]], tweets.iloc[order[: len(order) // 5]]]
    tables = [pd.read_parquet(DATA / name / f"{split}.parquet") for split in ("train", "test")]
    if name == "wikitext-2":
        return [_articles(list(table["text"])) for table in tables]
    if name == "20ng":
        return [table.assign(text=table["text"].str.split("\n\n", n=1).str[-1]) for table in tables]
    return [table.assign(text=table["text"].str.replace("<br />", " ")) for table in tables]


def _articles(lines: list[str]) -> pd.DataFrame:
    text = "\n" + "\n".join(line.strip() for line in lines)
    return pd.DataFrame({"text": re.split(r"\n\n(?== [^=\n].* =\n\n)", text)[1:]})
