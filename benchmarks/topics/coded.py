"""The network's ablations, passages, codebooks and new documents, on the coded corpora. Each is a table."""

import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product

import methods
import numpy as np
import pandas as pd
import reference
import torch
import yaml
from command import Row, chosen_tables
from reference import CODED
from sklearn.metrics import f1_score

from lightning_topics import (
    CentreShares,
    ContrastiveClusters,
    ContrastiveNTM,
    PairContrast,
    RandomStart,
    TopicModel,
    WordSampler,
)
from lightning_topics.analysis.evaluation import document_scores, share_scores

FOUR = ["bills", "banking", "questions", "posts"]
SEEDS = range(3)
load = cache(reference.coded)


class WithPapersTerm(ContrastiveClusters):
    """The default loss, and beside it the paper's Eq. 6 on its tf-idf views."""

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.reads_beta = True

    def loss_terms(self, documents, generator):
        terms = super().loss_terms(documents, generator)
        with torch.no_grad():
            views = WordSampler()(self.bag.view_inputs(documents, generator, topics=True))
        paper = PairContrast()(*self.bag.of_views(documents, *views), self.beta).mean()
        return terms | {"loss": terms["loss"] + paper}


ABLATIONS = {
    "the default": {},
    "untrained: contrastive_weight=0": {"contrastive_weight": 0},
    "untrained: learning_rate=1e-12": {"model_args": {"learning_rate": 1e-12}},
    "a random start": {"model_args": {"initialiser": RandomStart()}},
    "with the paper's term added": {"model": WithPapersTerm},
    "the paper's views and term alone": {
        "model_args": {"sampler": WordSampler(), "contrast": PairContrast()}
    },
    "the autoencoder": {"model": ContrastiveNTM},
    "with phrases": {"text_args": {"phrases": True}},
    "whole texts": {"passage_words": 0},
    "nearest centres, and no mixture": {"model_args": {"shares": CentreShares()}},
}
EMBEDDED = {"with embeddings": {"embeddings": methods.EMBEDDER}}


def ours(name: str, seed: int, **arguments: object) -> Row:
    texts, truth = load(name)
    model = TopicModel(CODED[name], random_state=seed, **arguments)
    return {"overlap": share_scores(model.fit_transform(texts), truth)["overlap"], "npmi": model.score(texts)}


def compared(variants: dict[str, dict]) -> Iterator[Row]:
    for method, arguments in variants.items():
        for seed in SEEDS:
            runs = pd.DataFrame({name: ours(name, seed, **arguments) for name in FOUR})
            overlap, npmi = runs.mean(axis=1)
            yield {
                "corpus": "overlap",
                "method": method,
                **runs.loc["overlap"],
                "mean": overlap,
                "NPMI": npmi,
            }


def ablation() -> Iterator[Row]:
    return compared(ABLATIONS)


def embeddings() -> Iterator[Row]:
    return compared(
        EMBEDDED | {"the same, untrained": {"embeddings": methods.EMBEDDER, "contrastive_weight": 0}}
    )


def two_subjects(intents: int, seed: int, **arguments: object) -> Row:
    """Half of the questions stay single, and the rest are joined in pairs of different intents.

    "If never joined" is what perfect borders would give: both questions are right when each is its own text.
    """
    (texts, labels), rng = load("banking"), np.random.default_rng(seed)
    rows = rng.permutation(np.flatnonzero(np.isin(labels, rng.permutation(np.unique(labels))[:intents])))
    singles, rest = np.array_split(rows, 2)
    pairs = [(a, b) for a, b in zip(rest[::2], rest[1::2], strict=False) if labels[a] != labels[b]]
    answers = [texts[row] for row in singles] + [f"{texts[a]} {texts[b]}" for a, b in pairs]
    tagged = TopicModel(intents + 3, random_state=seed, **arguments).fit(answers).tag(answers)
    names = pd.crosstab(tagged.shares[: len(singles)].argmax(1), labels[singles]).idxmax(axis=1)
    found = [{names.get(topic) for topic in np.flatnonzero(row)} for row in tagged.mentions[len(singles) :]]
    alone = [texts[row] for row in (*singles, *np.ravel(pairs))]
    topics = TopicModel(intents + 3, random_state=seed, **arguments).fit_transform(alone).argmax(1)
    names = pd.crosstab(topics[: len(singles)], labels[singles]).idxmax(axis=1)
    right = names.reindex(topics[len(singles) :]).to_numpy() == labels[np.ravel(pairs)]
    return {
        "if never joined": right.reshape(-1, 2).all(1).mean(),
        "both found": np.mean(
            [set(labels[list(pair)]) <= own for pair, own in zip(pairs, found, strict=True)]
        ),
        "second subject": np.mean(tagged.mentions[: len(singles)].sum(1) > 1),
    }


def passages() -> Iterator[Row]:
    variants = {"words alone": {}, "whole texts": {"passage_words": 0}} | EMBEDDED
    for (method, arguments), seed in product(variants.items(), SEEDS):
        yield {"corpus": "joined", "method": method, "overlap": ours("joined", seed, **arguments)["overlap"]}
        for intents in 77, 10:
            row = two_subjects(intents, seed, **arguments)
            yield {"corpus": f"pairs of {intents} intents", "method": method, **row}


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
                "accuracy": np.mean(pd.Series(list(entries)).reindex(shares[0].argmax(1)) == truth),
                "in free topics": np.mean(shares[0].argmax(1) >= len(entries)),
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
        counts, start = model.model_.schema.count(banking * 10), time.process_time()
        model.transform(counts)
        yield {
            "corpus": "posts, banking",
            "method": "TopicModel",
            **row,
            "a second": counts.shape[0] / (time.process_time() - start),
        }


TABLES: list[Callable[[], Iterator[Row]]] = [ablation, embeddings, passages, codebook, new]

if __name__ == "__main__":
    for rows in chosen_tables(__doc__, TABLES):
        means = rows.groupby(["corpus", "method"], sort=False).mean()
        print(means.round(3).to_string(), flush=True)
