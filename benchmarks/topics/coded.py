"""Phrases, contrastive terms, codebooks and new documents, on the coded corpora. Each prints one table."""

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
from reference import CODED
from scipy.stats import ttest_rel
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from lightning_topics import BatchContrast, NeighbourSampler, TextDataModule, TopicModel
from lightning_topics.analysis.evaluation import document_scores, share_scores

EMBEDDED = [name for name in CODED if name != "joined"]
SEEDS = range(3)
Row = dict[str, object]
load = cache(reference.coded)


@cache
def vectors(name: str) -> np.ndarray:
    return np.array(TextDataModule(load(name)[0], embeddings=methods.EMBEDDER).vectors())


def ours(name: str, seed: int, **arguments: object) -> Row:
    (texts, truth), start = load(name), time.process_time()
    model = TopicModel(CODED[name], random_state=seed, **arguments)
    shares = model.fit_transform(texts)
    seconds = time.process_time() - start
    return {**share_scores(shares, truth), "npmi": model.score(texts), "seconds": seconds}


def phrases() -> Iterator[Row]:
    for name in CODED:
        for seed in SEEDS:
            yield {"corpus": name, "method": "words", **ours(name, seed)}
            yield {"corpus": name, "method": "with phrases", **ours(name, seed, text_args={"phrases": True})}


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
    entries = yaml.safe_load((reference.DATA / "coded/codebook.yaml").read_text("utf-8"))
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


TABLES: list[Callable[[], Iterator[Row]]] = [phrases, contrast, codebook, new]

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
