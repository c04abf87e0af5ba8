"""Shares against the categories that people assigned. Each argument prints one table of docs/measuring.md."""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from functools import cache

import methods
import numpy as np
import pandas as pd
import reference
import torch
import yaml
from scipy.stats import ttest_rel
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from lightning_topics import BatchContrast, NeighbourSampler, TextDataModule, TopicModel
from lightning_topics.analysis.evaluation import document_scores, share_scores

CODED = reference.DATA / "coded"
TOPICS = {"bills": 30, "banking": 80, "questions": 25, "questions-400": 10, "posts": 25, "joined": 25}
EMBEDDED = [name for name in TOPICS if name != "joined"]
SEEDS = range(3)
Row = dict[str, object]


@cache
def load(name: str) -> tuple[list[str], np.ndarray]:
    table = pd.read_parquet(CODED / f"{name}.parquet")
    truth = table["label"] if "label" in table else table.drop(columns="text")
    return table["text"].tolist(), truth.to_numpy()


@cache
def vectors(name: str) -> np.ndarray:
    return np.array(TextDataModule(load(name)[0], embeddings=methods.EMBEDDER).vectors())


def ours(name: str, seed: int, **arguments: object) -> Row:
    (texts, truth), start = load(name), time.process_time()
    model = TopicModel(TOPICS[name], random_state=seed, **arguments)
    shares = model.fit_transform(texts)
    seconds = time.process_time() - start
    return {**share_scores(shares, truth), "npmi": model.score(texts), "seconds": seconds}


def words() -> Iterator[Row]:
    """The defaults, with phrases, and LDA and NMF on the same counts."""
    for name in TOPICS:
        texts, truth = load(name)
        data = TextDataModule(texts, val_fraction=0)
        split = reference.Split(data.counts(), texts, None)
        corpus = reference.Benchmark(name, split, split, data.vocabulary, TOPICS[name])
        for seed in SEEDS:
            yield {"corpus": name, "method": "TopicModel", **ours(name, seed)}
            yield {"corpus": name, "method": "with phrases", **ours(name, seed, text_args={"phrases": True})}
            for method, fit in ("LDA", methods.lda), ("NMF", methods.nmf):
                fitted = fit(corpus, seed)
                scores = share_scores(fitted.proportions(split), truth)
                yield {"corpus": name, "method": method, **scores, "seconds": fitted.seconds}


def embeddings() -> Iterator[Row]:
    """With and without the vectors, which are made before the clock starts."""
    for name in EMBEDDED:
        for seed in SEEDS:
            yield {"corpus": name, "method": "words alone", **ours(name, seed)}
            yield {"corpus": name, "method": "with embeddings", **ours(name, seed, embeddings=vectors(name))}


def bertopic() -> Iterator[Row]:
    """BERTopic's own UMAP and HDBSCAN on the same vectors. Its outliers count as one more topic."""
    from bertopic import BERTopic
    from umap import UMAP

    for name in EMBEDDED:
        (texts, truth), given = load(name), vectors(name)
        for seed in SEEDS:
            start = time.process_time()
            reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
            topics = np.array(BERTopic(umap_model=reducer).fit_transform(texts, given)[0])
            found = {
                "topics": topics.max() + 1,
                "outliers": np.mean(topics < 0),
                "seconds": time.process_time() - start,
            }
            yield {
                "corpus": name,
                "method": "BERTopic",
                **share_scores(pd.get_dummies(topics), truth),
                **found,
            }


def contrast() -> Iterator[Row]:
    """Five paired seeds: each contrastive term against none. A seed's score is its mean over the corpora."""
    neighbours = {"sampler": NeighbourSampler(), "contrast": BatchContrast()}
    terms = {
        "none": {},
        "the paper's": {"contrastive_weight": 1.0},
        "neighbours": {"contrastive_weight": 5.0, "model_args": neighbours},
    }
    for kind in "words alone", "with embeddings":
        for term, arguments in terms.items():
            runs = pd.DataFrame(
                {
                    "seed": seed,
                    **ours(
                        name, seed, embeddings=None if kind == "words alone" else vectors(name), **arguments
                    ),
                }
                for seed in range(5)
                for name in EMBEDDED
            )
            seeds = runs.groupby("seed")[["overlap", "nmi", "npmi", "seconds"]].mean()
            if term == "none":
                plain = seeds
            tests = {
                f"p, {score}": ttest_rel(seeds[score], plain[score]).pvalue for score in ("overlap", "nmi")
            }
            yield {"corpus": kind, "method": term, **seeds.mean(), **tests}


def codebook() -> Iterator[Row]:
    """The policy areas' codebook on the bills outside Other, and two entries on the questions to a bank."""
    entries = yaml.safe_load((CODED / "codebook.yaml").read_text("utf-8"))
    texts, truth = load("bills")
    texts, truth = np.array(texts, object)[truth != "Other"], truth[truth != "Other"]
    five = {
        name: entries[name] for name in ("Health", "Defense", "Foreign trade", "Education", "Public lands")
    }
    questions, intents = load("banking")
    two = {
        "Lost": ["lost", "stolen", "theft"],
        "Football": ["football", "soccer", "goal", "match", "league", "team"],
    }
    for method, encoder in ("words alone", None), ("with embeddings", methods.EMBEDDER):
        for seed in SEEDS:
            shares = [
                TopicModel(topics, random_state=seed, embeddings=encoder, codebook=book).fit_transform(
                    documents
                )
                for topics, book, documents in (
                    (len(entries), entries, texts),
                    (20, five, texts),
                    (20, two, questions),
                )
            ]
            yield {
                "corpus": "bills, banking",
                "method": method,
                "accuracy": np.mean(np.array(list(entries))[shares[0].argmax(1)] == truth),
                **{name: shares[1][:, k].mean() - np.mean(truth == name) for k, name in enumerate(five)},
                "lost F1": f1_score(
                    np.isin(intents, ["lost_or_stolen_card", "lost_or_stolen_phone"]),
                    shares[2].argmax(1) == 0,
                ),
                "football": np.mean(shares[2].argmax(1) == 1),
            }


def new() -> Iterator[Row]:
    """Documents that were not fitted: other posts, and another corpus."""
    (posts, labels), banking, questions = load("posts"), load("banking")[0], load("questions")[0]
    for seed in SEEDS:
        model = TopicModel(20, random_state=seed)
        old, others = model.fit_transform(posts[:600]), model.transform(posts[600:])
        row = {
            "largest share, new / old": others.max(1).mean() / old.max(1).mean(),
            "f1": document_scores(old, labels[:600], others, labels[600:])["f1"],
        }
        for topics in 20, 80:
            model = TopicModel(topics, random_state=seed).fit(banking)
            for name, texts in ("own", banking), ("questions", questions):
                row[f"none, {topics} topics, {name}"] = np.mean(model.main_topics(texts) < 0)
        counts, start = model.model_.count(banking * 10), time.process_time()
        model.transform(counts)
        yield {
            "corpus": "posts, banking",
            "method": "TopicModel",
            **row,
            "a second": counts.shape[0] / (time.process_time() - start),
        }


TABLES: list[Callable[[], Iterator[Row]]] = [words, embeddings, bertopic, contrast, codebook, new]

if __name__ == "__main__":
    tables = {table.__name__: table for table in TABLES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=tables)
    torch.set_num_threads(1)
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    for chosen in parser.parse_args().tables:
        means = pd.DataFrame(tables[chosen]()).groupby(["corpus", "method"], sort=False).mean()
        print(means.round(3).to_string(), flush=True)
